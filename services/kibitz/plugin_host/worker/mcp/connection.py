"""The connection to one MCP server, which is opened again whenever it is found to be gone."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx2
import psutil
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from kibitz.plugin_host.protocol import MAX_LINE_BYTES
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.plugins import ToolError

Result = TypeVar("Result")

# The protocol asks for 404, and many servers answer 400.
_UNKNOWN_SESSION = (400, 404)


class McpConnection:
    """For one request at a time."""

    def __init__(self, server: McpServer, folder: Path) -> None:
        self.tools_may_have_changed = True
        self._server = server
        self._folder = folder
        self._opening: asyncio.Future[Client] | None = None
        self._holding: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._processes: list[psutil.Process] = []
        self._rejection: httpx2.Response | None = None

    async def request(self, send: Callable[[Client], Awaitable[Result]]) -> Result:
        """Retries only if the server refused the session, and so has not acted on the request."""
        try:
            try:
                return await self._send(send)
            except MCPError:
                if not self._session_was_refused():
                    raise
                self._drop()
                return await self._send(send)
        except MCPError as error:
            self.tools_may_have_changed = True
            message = self._explained(error, "The MCP server failed")
            if isinstance(error, ConnectionClosedError) or self._rejection:
                self._drop()
            raise ToolError(message) from error

    async def _send(self, send: Callable[[Client], Awaitable[Result]]) -> Result:
        self._rejection = None
        if not all(process.is_running() for process in self._processes) or (self._holding and self._holding.done()):
            self._drop()
        if self._opening is None:
            self._opening = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._hold(self._opening))
        try:
            client = await self._opening
        except BaseException:
            self._drop()
            raise
        if self._listening is None or self._listening.done():
            self._listening = asyncio.create_task(self._listen(client))
        return await send(client)

    def _drop(self) -> None:
        for task in filter(None, (self._listening, self._holding)):
            task.cancel()
        self._opening = self._holding = self._listening = None
        self._processes, self.tools_may_have_changed = [], True

    async def _hold(self, opening: asyncio.Future[Client]) -> None:
        """The SDK's client must be entered and left in one task."""
        try:
            async with AsyncExitStack() as stack:
                earlier = psutil.Process().children()
                client = await stack.enter_async_context(await self._new_client(stack))
                self._processes = [child for child in psutil.Process().children() if child not in earlier]
                opening.set_result(client)
                await asyncio.Future()
        except Exception as error:  # The SDK passes on whatever its transports raise, in groups.
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if not opening.done():
                opening.set_exception(ToolError(self._explained(error, "The server cannot be reached")))

    async def _new_client(self, stack: AsyncExitStack) -> Client:
        # To check a result, the SDK may list the tools. If that failed, a tool that has run would seem not to have.
        make = partial(Client, message_handler=self._on_message, cache=None, validate_tool_results=False)
        if not self._server.url:
            program, *words = [str(self._folder / w) if w in self._server.files else w for w in self._server.command]
            command = sys.executable if program == "python" else program
            return make(StdioServerParameters(command=command, args=words, env=dict(os.environ)))
        http = httpx2.AsyncClient(headers=self._server.headers, timeout=None)
        http.event_hooks["response"].append(self._record_rejection)
        transport = streamable_http_client(
            self._server.url,
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=MAX_LINE_BYTES,
            keep_open_on_network_error=True,
        )
        return make(transport)

    async def _on_message(self, message: object) -> None:
        """How a server announces a change in the protocol's versions before 2026-07-28."""
        if isinstance(message, types.ToolListChangedNotification):
            self.tools_may_have_changed = True

    async def _listen(self, client: Client) -> None:
        """Missed changes are not replayed, so the list may be stale whenever a subscription starts or ends."""
        tools = client.server_capabilities.tools
        if tools and tools.list_changed:
            with suppress(ListenNotSupportedError, MCPError, SubscriptionLost):
                async with client.listen(tools_list_changed=True) as changes:
                    self.tools_may_have_changed = True
                    with suppress(SubscriptionLost):
                        async for _ in changes:
                            self.tools_may_have_changed = True
                self.tools_may_have_changed = True
                return
        await asyncio.Future()  # This connection is not asked again.

    async def _record_rejection(self, response: httpx2.Response) -> None:
        """Keeps the answer to our own newest request if it is an error, for the SDK hides the status."""
        if response.request.method == "POST" and (response.is_error or self._rejection):
            message = json.loads(response.request.content)
            if "id" in message and message.get("method") not in (None, "subscriptions/listen"):
                self._rejection = response if response.is_error else None

    def _session_was_refused(self) -> bool:
        response = self._rejection
        return bool(
            response and response.status_code in _UNKNOWN_SESSION and MCP_SESSION_ID in response.request.headers
        )

    def _explained(self, error: Exception, summary: str) -> str:
        if isinstance(error.__cause__, httpx2.ConnectError):
            return f"The server cannot be reached: {error.__cause__}"
        if self._rejection is None:
            return f"{summary}: {str(error) or type(error).__name__}"
        if (status := self._rejection.status_code) not in (401, 403):
            return f"{summary} (HTTP {status}): {error}"
        if self._server.appkey:
            return f"The server refuses the key in {self._server.appkey} (HTTP {status})."
        return (
            f"The server wants a key (HTTP {status}). Name its variable as `appkey`, and use `{{appkey}}` in `headers`."
        )
