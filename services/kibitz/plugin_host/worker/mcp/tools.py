"""An MCP server's tools, which may change while it runs."""

from pathlib import Path

from mcp import Client

from kibitz.plugin_host.protocol import LISTING_SECONDS, Entry, Reply, Request
from kibitz.plugin_host.worker.execution import finished
from kibitz.plugin_host.worker.host import Link
from kibitz.plugin_host.worker.mcp.connection import Connection
from kibitz.plugin_host.worker.mcp.results import reply_for
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.platform.bus.deadline import deadline

MAX_PAGES = 20


class McpTools:
    def __init__(self, server: McpServer, folder: Path, link: Link) -> None:
        self._connection = Connection(server, folder)
        self._link = link

    def entries(self) -> list[Entry]:
        entries: list[Entry] = finished(self._connection.request(self._listed))
        return entries

    def relist(self, *, always: bool) -> list[Entry] | None:
        async def in_time() -> list[Entry]:
            # Before the host's limit, at which a server would be killed with all that it holds.
            async with deadline(LISTING_SECONDS, "Listing the tools"):
                return await self._connection.request(self._listed)

        return finished(in_time()) if always or self._connection.tools_may_have_changed else None

    def answer(self, request: Request) -> Reply:
        result = finished(self._connection.request(lambda client: client.call_tool(request.entry, request.arguments)))
        # It may have been for a tool that is gone, or for arguments that are no longer the right ones.
        self._connection.tools_may_have_changed |= result.is_error
        return reply_for(result, request.entry, self._link)

    async def _listed(self, client: Client) -> list[Entry]:
        self._connection.tools_may_have_changed = False
        tools, cursor = [], None
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                break
        return [
            Entry(name=tool.name, description=tool.description or "", parameters=tool.input_schema) for tool in tools
        ]
