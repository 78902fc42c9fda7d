"""Serves an MCP server's tools. The client is in a worker too, so that a server cannot flood the host."""

import asyncio
import base64
import mimetypes
import os
import sys
from concurrent.futures import Future
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from kibitz.plugin_host.wire import Entry, Request
from kibitz.plugin_host.worker.link import Link
from kibitz.plugin_host.worker.running import Served, as_text, background_loop, finished
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.plugins import ToolError

MAX_PAGES = 20


def serve_mcp(server: McpServer, folder: Path, link: Link) -> list[Served]:
    connection = _Connection(server, folder)
    return [
        Served(
            Entry(name=tool.name, description=tool.description or "", parameters=tool.input_schema),
            partial(_call, connection, link),
        )
        for tool in finished(_tools(connection.client()))
    ]


class _Connection:
    """Made again after any failure of its own, so that a server that died costs one call."""

    def __init__(self, server: McpServer, folder: Path) -> None:
        self._server = server
        self._folder = folder
        self._opened: Future[Client] = Future()
        self._holding: Future[None] | None = None

    def client(self) -> Client:
        if self._holding is None or self._holding.done():
            self._opened = Future()
            self._holding = asyncio.run_coroutine_threadsafe(self._hold(self._opened), background_loop())
        return self._opened.result()

    def drop(self) -> None:
        if self._holding:
            self._holding.cancel()

    async def _hold(self, opened: Future[Client]) -> None:
        """The SDK's client must be entered and left in one task."""
        try:
            async with AsyncExitStack() as stack:
                if self._server.url:
                    http = await stack.enter_async_context(
                        httpx2.AsyncClient(headers=self._server.headers, timeout=None)
                    )
                    client = Client(streamable_http_client(self._server.url, http_client=http))
                else:
                    client = Client(self._command())
                opened.set_result(await stack.enter_async_context(client))
                await asyncio.Future()
        except Exception as error:  # The SDK passes on whatever its transports raise, in groups.
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if not opened.done():
                opened.set_exception(ToolError(f"The server cannot be reached: {error or type(error).__name__}"))

    def _command(self) -> StdioServerParameters:
        program, *words = [str(self._folder / w) if w in self._server.files else w for w in self._server.command]
        return StdioServerParameters(
            command=sys.executable if program == "python" else program, args=words, env=dict(os.environ)
        )


async def _tools(client: Client) -> list[types.Tool]:
    tools, cursor = [], None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return tools


def _call(connection: _Connection, link: Link, request: Request) -> str:
    try:
        result: types.CallToolResult = finished(connection.client().call_tool(request.entry, request.arguments))
    except MCPError as error:
        if error.code not in (types.INVALID_PARAMS, types.INTERNAL_ERROR):
            connection.drop()
        raise ToolError(f"The MCP server failed: {error}") from error
    parts = [_part(content, f"{request.entry}-{number}", link) for number, content in enumerate(result.content, 1)]
    text = "\n".join(parts) or as_text(result.structured_content)
    if result.is_error:
        raise ToolError(text)
    return text


def _part(content: types.ContentBlock, stem: str, link: Link) -> str:
    part = content.resource if isinstance(content, types.EmbeddedResource) else content
    if isinstance(part, types.TextContent | types.TextResourceContents):
        return part.text
    if isinstance(part, types.ResourceLink):
        return f"{part.name}: {part.uri}"
    name = stem + (mimetypes.guess_extension(part.mime_type or "") or ".bin")
    link.attach(name, base64.b64decode(part.blob if isinstance(part, types.BlobResourceContents) else part.data))
    return f"The person is given the file {name}."
