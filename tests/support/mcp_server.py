"""A real MCP server. Run as a program, it speaks over stdio."""

import asyncio
import base64
import json
import os
import socket
from contextlib import asynccontextmanager

import uvicorn
from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context

PNG = b"\x89PNG\r\n\x1a\n and pixels"


def image(content, mime_type="image/png"):
    return types.ImageContent(data=base64.b64encode(content).decode(), mime_type=mime_type)


def new_server(runs):
    server = MCPServer("shop")

    @server.tool()
    def pay() -> int:
        runs.append("pay")
        return os.getpid()

    @server.tool()
    def give(result: dict) -> types.CallToolResult:
        return types.CallToolResult.model_validate(result)

    @server.tool()
    def photos(sizes: list[int]) -> types.CallToolResult:
        return types.CallToolResult(content=[image(PNG + bytes(size), "image/jpeg") for size in sizes])

    @server.tool()
    async def add_tool(name: str, announced: bool, context: Context) -> str:
        server.add_tool(lambda: "Here.", name=name)
        if announced:
            await context.notify_tools_changed()
            await context.session.send_tool_list_changed()
        return "Added."

    return server


class HttpServer:
    """Unless it `is_modern`, it turns away the newest protocol, so that the client opens a session."""

    def __init__(self, *, is_modern=True):
        self.runs = []
        self.fault = lambda method, headers: None
        """Gives a status to answer with instead."""
        self.port = 0
        self._is_modern = is_modern

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    @asynccontextmanager
    async def running(self):
        self.server = new_server(self.runs)
        self._app = self.server.streamable_http_app()
        http = uvicorn.Server(
            uvicorn.Config(self._serve, interface="asgi3", log_config=None, timeout_graceful_shutdown=0)
        )
        with socket.create_server(("127.0.0.1", self.port)) as listener:
            self.port = listener.getsockname()[1]
            serving = asyncio.create_task(http.serve([listener]))
            try:
                yield self
            finally:
                http.should_exit = True
                await serving

    async def _serve(self, scope, receive, send):
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        unread = [await receive()]
        while unread[-1].get("more_body"):
            unread.append(await receive())
        method = json.loads(b"".join(each["body"] for each in unread)).get("method")
        status = self.fault(method, dict(scope["headers"]))
        if status or (method == "server/discover" and not self._is_modern):
            await send({"type": "http.response.start", "status": status or 400})
            return await send({"type": "http.response.body"})

        async def receive_again():
            return unread.pop(0) if unread else await receive()

        return await self._app(scope, receive_again, send)


if __name__ == "__main__":
    new_server([]).run()
