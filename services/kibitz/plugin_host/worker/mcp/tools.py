"""An MCP server's tools, which may change while it runs."""

from pathlib import Path

from mcp import Client

from kibitz.plugin_host.protocol import RelistRequest, ToolRequest, ToolSpec, WorkerReply
from kibitz.plugin_host.worker.execution import resolved
from kibitz.plugin_host.worker.host import HostConnection
from kibitz.plugin_host.worker.mcp.connection import McpConnection
from kibitz.plugin_host.worker.mcp.results import reply_for
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.platform.bus.deadline import deadline

MAX_PAGES = 20


class McpTools:
    def __init__(self, server: McpServer, folder: Path, host: HostConnection) -> None:
        self._connection = McpConnection(server, folder)
        self._host = host

    def specs(self) -> list[ToolSpec]:
        specs: list[ToolSpec] = resolved(self._connection.request(self._listed))
        return specs

    def answer(self, request: ToolRequest | RelistRequest) -> WorkerReply:
        if isinstance(request, RelistRequest):
            is_due = request.always or self._connection.tools_may_have_changed
            return WorkerReply(specs=resolved(self._relisted(request.seconds)) if is_due else None)
        result = resolved(self._connection.request(lambda client: client.call_tool(request.tool, request.arguments)))
        # It may have been for a tool that is gone, or for arguments that are no longer the right ones.
        self._connection.tools_may_have_changed |= result.is_error
        return reply_for(result, request.tool, self._host)

    async def _relisted(self, seconds: float) -> list[ToolSpec]:
        # Before the host's limit, at which the server would be killed and lose its state.
        async with deadline(seconds, "Listing the tools"):
            return await self._connection.request(self._listed)

    async def _listed(self, client: Client) -> list[ToolSpec]:
        self._connection.tools_may_have_changed = False
        tools, cursor = [], None
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                break
        return [ToolSpec(name=it.name, description=it.description or "", parameters=it.input_schema) for it in tools]
