"""One request to one server. The only module that needs the `openai` SDK loaded."""

import asyncio
import re
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import cache
from typing import Any

import aiohttp
import httpx2
import openai

from kibitz.shared.model import failures
from kibitz.shared.model.choice import Server
from kibitz.shared.model.chunks import Chunk, joined
from kibitz.shared.model.failures import AttemptError
from kibitz.shared.model.patience import Patience

_CONNECT_SECONDS = 5
_GOODBYE_SECONDS = 0.1
_CONNECTIONS = httpx2.Limits(max_connections=10_000, keepalive_expiry=5)
_DONE = b"[DONE]"


class Endpoint:
    def __init__(self, server: Server) -> None:
        self._server = server
        url = httpx2.URL(server.url)
        login = (url.username, url.password) if url.userinfo else None
        self._sdk = openai.AsyncOpenAI(
            base_url=url.copy_with(userinfo=b""),
            api_key=server.key or "none",  # The SDK insists on a key, and a server that needs none ignores it.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            # The default transport takes twice the CPU, and more with every open stream.
            http_client=openai.DefaultAioHttpClient(verify=_certificates(), limits=_CONNECTIONS, auth=login),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def chunks(self, body: dict[str, Any], patience: Patience) -> AsyncGenerator[Chunk, None]:
        """Raises `AttemptError`. The caller tells the patience of each chunk."""
        try:
            async with patience.waiting():
                response = await self._sdk.post("/chat/completions", cast_to=httpx2.Response, body=body, stream=True)
            async with aclosing(response), aclosing(self._events(response, patience)) as batches:
                is_first = True
                async for events in batches:
                    for chunk in joined(map(Chunk.model_validate_json, events), is_first=is_first):
                        if chunk.error:
                            raise openai.APIError("", response.request, body=chunk.error)
                        is_first = is_first and not chunk.plain_text
                        yield chunk
        except TimeoutError:
            raise patience.failure() from None
        except openai.APITimeoutError:
            raise AttemptError(failures.unreachable(self._server).error) from None
        except (openai.APIConnectionError, httpx2.TransportError, aiohttp.ClientError):
            raise failures.unreachable(self._server) from None
        except openai.APIError as error:
            raise self._reported(error, body["model"]) from None
        except ValueError:
            raise failures.unreadable(self._server) from None

    async def _events(self, response: httpx2.Response, patience: Patience) -> AsyncGenerator[list[bytes], None]:
        """The data of the events that arrived together. The SDK's stream would hide which those are."""
        if response.headers.get("content-type", "").startswith(("application/json", "text/html")):
            # Some proxies report an error with status 200.
            async with patience.waiting():
                error = Chunk.model_validate_json(await response.aread()).error
            raise openai.APIError("", response.request, body=error) if error else failures.unreadable(self._server)
        reads, unfinished = response.aiter_bytes(), b""
        while True:
            async with patience.waiting():
                if (received := await anext(reads, None)) is None:
                    return
            *blocks, unfinished = (unfinished + received).replace(b"\r\n", b"\n").split(b"\n\n")
            events = [data for block in blocks if (data := _data_of(block))]
            if _DONE not in events:
                yield events
                continue
            yield events[: events.index(_DONE)]
            # Read to its end, the connection can be used again.
            with suppress(TimeoutError, httpx2.TransportError, aiohttp.ClientError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    await anext(reads, None)
            return

    def _reported(self, error: openai.APIError, model: str) -> AttemptError:
        detail = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        if self._server.key:
            detail = re.sub(rf"(?<!\w){re.escape(self._server.key)}(?!\w)", "[key]", detail)
        status, retry_after = None, 0.0
        if isinstance(error, openai.APIStatusError):
            status = error.status_code
            header = error.response.headers.get("retry-after", "")
            retry_after = float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else 0
        return failures.reported(self._server, model, status, error.code or error.type or "", detail, retry_after)


def _data_of(event: bytes) -> bytes:
    return b"\n".join([line[5:] for line in event.split(b"\n") if line.startswith(b"data:")]).strip()


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes 40 ms, so every client shares one set."""
    return httpx2.create_ssl_context()
