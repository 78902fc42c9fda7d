"""One request to one server. The only module that needs the `openai` SDK loaded."""

import asyncio
import json
import re
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import cache
from typing import Any

import aiohttp
import httpx2
import openai

from kibitz.shared.models.chat import chat_api, failures, responses_api
from kibitz.shared.models.chat.choice import ServerConfig
from kibitz.shared.models.chat.chunks import Chunk, joined
from kibitz.shared.models.chat.failures import AttemptError, Refusal
from kibitz.shared.models.chat.request import Request
from kibitz.shared.models.chat.timeouts import AttemptTimeouts

_CONNECT_SECONDS = 5
_GOODBYE_SECONDS = 0.1
_CONNECTIONS = httpx2.Limits(max_connections=10_000, keepalive_expiry=5)
_DONE = b"[DONE]"
_LOOKUP_SECONDS = 5


class ChatEndpoint:
    def __init__(self, server: ServerConfig, loading_seconds: float) -> None:
        self._server = server
        self._loading_seconds = loading_seconds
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

    async def ask(self, path: str, body: dict[str, Any] | None) -> Any:
        """See `discovery.Ask`. Raises `AttemptError` if the server may answer later."""
        url = str(self._sdk.base_url.join(path))
        try:
            # A post may have to load the model.
            async with asyncio.timeout(self._loading_seconds if body else min(self._loading_seconds, _LOOKUP_SECONDS)):
                asking = self._sdk.post(url, cast_to=bytes, body=body) if body else self._sdk.get(url, cast_to=bytes)
                return json.loads(await asking)
        except openai.APIStatusError as error:
            if error.status_code not in (429, 502, 503, 504):
                return None
        except ValueError:
            return None
        except (TimeoutError, openai.APIError, httpx2.TransportError, aiohttp.ClientError):
            pass
        raise failures.unreachable(self._server)

    async def chunks(self, request: Request, timeouts: AttemptTimeouts) -> AsyncGenerator[Chunk, None]:
        """Raises `AttemptError`. The caller tells the timeouts of each chunk."""
        api = responses_api if request.profile.api == "responses" else chat_api
        omitted = request.profile.omitted
        body = {name: value for name, value in api.body(request).items() if value is not None and name not in omitted}
        try:
            async with timeouts.waiting():
                response = await self._sdk.post(api.PATH, cast_to=httpx2.Response, body=body, stream=True)
            async with aclosing(response), aclosing(self._events(response, timeouts)) as batches:
                is_first = True
                async for events in batches:
                    for chunk in joined(map(api.read_event, events), is_first=is_first):
                        if chunk.error:
                            raise openai.APIError("", response.request, body=chunk.error)
                        is_first = is_first and not chunk.plain_text
                        yield chunk
        except TimeoutError:
            raise timeouts.failure() from None
        except openai.APITimeoutError:
            raise AttemptError(failures.unreachable(self._server).error) from None
        except (openai.APIConnectionError, httpx2.TransportError, aiohttp.ClientError):
            raise failures.unreachable(self._server) from None
        except openai.APIError as error:
            raise failures.reported(self._server, request.model, _refusal(error)) from None
        except ValueError:
            raise failures.unreadable(self._server) from None

    async def _events(self, response: httpx2.Response, timeouts: AttemptTimeouts) -> AsyncGenerator[list[bytes], None]:
        """The data of the events that arrived together. The SDK's stream would hide which those are."""
        if response.headers.get("content-type", "").startswith(("application/json", "text/html")):
            # Some proxies report an error with status 200.
            async with timeouts.waiting():
                error = Chunk.model_validate_json(await response.aread()).error
            raise openai.APIError("", response.request, body=error) if error else failures.unreadable(self._server)
        reads, unfinished = response.aiter_bytes(), b""
        while True:
            async with timeouts.waiting():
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


def _refusal(error: openai.APIError) -> Refusal:
    if not isinstance(error, openai.APIStatusError):
        return Refusal.read(None, error.body)
    header = error.response.headers.get("retry-after", "")
    return Refusal.read(error.status_code, error.body, float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else 0)


def _data_of(event: bytes) -> bytes:
    return b"\n".join([line[5:] for line in event.split(b"\n") if line.startswith(b"data:")]).strip()


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes 40 ms, so every client shares one set."""
    return httpx2.create_ssl_context()
