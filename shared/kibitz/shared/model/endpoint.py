"""One request to one server. The only module that needs the `openai` SDK loaded."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import openai

from kibitz.shared.model import failures
from kibitz.shared.model.choice import Server
from kibitz.shared.model.chunks import Chunk
from kibitz.shared.model.failures import AttemptError

_CONNECT_SECONDS = 5


class Endpoint:
    def __init__(self, server: Server, timeout: float) -> None:
        self._server = server
        self._timeout = timeout
        self._sdk = openai.AsyncOpenAI(
            base_url=server.url,
            api_key=server.key or "none",  # The SDK insists on a key, and a server that needs none ignores it.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def chunks(self, body: dict[str, Any]) -> AsyncGenerator[Chunk, None]:
        """Raises `AttemptError`. Silence is timed between events, so a server's keep-alive comments do not count."""
        try:
            async with asyncio.timeout(self._timeout):
                stream = await self._open(body)
            async with stream:
                while True:
                    async with asyncio.timeout(self._timeout):
                        event = await anext(stream, None)
                    if event is None:
                        return
                    yield Chunk.model_validate(event)
        except TimeoutError:
            raise failures.silent(self._server, self._timeout) from None
        except openai.APITimeoutError:
            raise AttemptError(failures.unreachable(self._server).error) from None
        except (openai.APIConnectionError, httpx2.TransportError):
            raise failures.unreachable(self._server) from None
        except openai.APIError as error:
            raise self._reported(error, body["model"]) from None
        except ValueError:
            raise failures.unreadable(self._server) from None

    async def _open(self, body: dict[str, Any]) -> openai.AsyncStream[object]:
        stream = await self._sdk.post(
            "/chat/completions", cast_to=object, body=body, stream=True, stream_cls=openai.AsyncStream[object]
        )
        if not stream.response.headers.get("content-type", "").startswith(("application/json", "text/html")):
            return stream
        # Some proxies report an error with status 200.
        async with stream:
            await stream.response.aread()
        match stream.response.json():
            case {"error": error}:
                raise openai.APIError("", stream.response.request, body=error)
        raise failures.unreadable(self._server)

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
