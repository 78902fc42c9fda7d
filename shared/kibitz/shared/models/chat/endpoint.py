"""One request to one server. The only module that needs the `openai` SDK loaded."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import aiohttp
import httpx2
import openai
from pydantic_core import to_json

from kibitz.shared.models.chat import chat_api, failures, responses_api
from kibitz.shared.models.chat.choice import ServerConfig
from kibitz.shared.models.chat.chunks import Chunk, joined
from kibitz.shared.models.chat.events import event_batches
from kibitz.shared.models.chat.failures import AttemptError, Refusal
from kibitz.shared.models.chat.messages import ModelRequest
from kibitz.shared.models.chat.timeouts import AttemptTimeouts
from kibitz.shared.web.fetch import tls_context
from kibitz.shared.web.retry_after import retry_after

_CONNECT_SECONDS = 5
_CONNECTIONS = httpx2.Limits(max_connections=10_000, keepalive_expiry=5)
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
            http_client=openai.DefaultAioHttpClient(verify=tls_context(), limits=_CONNECTIONS, auth=login),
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

    async def chunks(self, request: ModelRequest, timeouts: AttemptTimeouts) -> AsyncGenerator[Chunk, None]:
        """Raises `AttemptError`. The caller reports each chunk to `timeouts`."""
        api = responses_api if request.profile.api == "responses" else chat_api
        omitted = request.profile.omitted
        body = {name: value for name, value in api.body(request).items() if value is not None and name not in omitted}
        try:
            async with timeouts.waiting():
                response = await self._sdk.post(api.PATH, cast_to=httpx2.Response, content=to_json(body), stream=True)
            async with aclosing(response):
                await self._check_is_stream(response, timeouts)
                async with (
                    aclosing(event_batches(response, timeouts)) as batches,
                    aclosing(joined(batches, api.plain_text, api.read_event)) as chunks,
                ):
                    async for chunk in chunks:
                        if chunk.error:
                            raise openai.APIError("", response.request, body=chunk.error)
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

    async def _check_is_stream(self, response: httpx2.Response, timeouts: AttemptTimeouts) -> None:
        """Some proxies report an error with status 200."""
        if response.headers.get("content-type", "").startswith(("application/json", "text/html")):
            async with timeouts.waiting():
                error = Chunk.model_validate_json(await response.aread()).error
            raise openai.APIError("", response.request, body=error) if error else failures.unreadable(self._server)


def _refusal(error: openai.APIError) -> Refusal:
    if not isinstance(error, openai.APIStatusError):
        return Refusal.read(None, error.body)
    return Refusal.read(error.status_code, error.body, retry_after(error.response.headers))
