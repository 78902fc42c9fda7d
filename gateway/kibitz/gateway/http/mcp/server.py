"""Answers one MCP request with the SDK. Nothing outlives the request, so any replica can take the next."""

import inspect
import json
import logging
from importlib.metadata import version
from typing import Any

from fastapi import Request, Response
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError
from starlette.types import Message, Receive, Scope, Send

from kibitz.gateway.http.errors import describe_invalid
from kibitz.gateway.http.mcp import knowledge
from kibitz.gateway.http.mcp.tool import ServedAgent, Tool
from kibitz.gateway.http.mcp.ucp import tools as ucp
from kibitz.shared.platform.errors import InvalidInputError, KibitzError
from kibitz.shared.platform.storable import storable
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.spans import extract_context, span

TOOLS: list[Tool[Any]] = [*ucp.TOOLS, knowledge.TOOL]

_VERSION = version("kibitz")
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)

# It would log each request's start and end, and a stranger's malformed ones.
logging.getLogger("mcp.server").setLevel(logging.ERROR)


class McpResponse(Response):
    def __init__(self, served: ServedAgent, request_body: bytes) -> None:
        super().__init__()
        self._served = served
        self._unread: list[Message] = [{"type": "http.request", "body": request_body}]
        self._tools = {tool.name: tool for tool in TOOLS if tool.is_offered_by(served.agent)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return self._unread.pop() if self._unread else await receive()

        agent = self._served.agent
        server: Server[Any] = Server(
            agent.name,
            version=_VERSION,
            title=agent.title or None,
            description=agent.description or None,
            get_tool_input_schema=lambda name: self._tools[name].schema if name in self._tools else None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        with span("mcp", {names.GEN_AI_AGENT: agent.name}, parent=extract_context(Request(scope).headers)):
            async with sessions.run():
                await sessions.handle_request(scope, receive_again, send)

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name, description=inspect.getdoc(tool.run), input_schema=tool.schema, annotations=_READ_ONLY
                )
                for name, tool in self._tools.items()
            ]
        )

    async def _call_tool(self, _: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if (tool := self._tools.get(call.name)) is None:
            offered = ", ".join(self._tools) or "none"
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {call.name[:100]!r}. This agent has: {offered}.")
        try:
            result = await tool.run(self._served, tool.arguments.model_validate(call.arguments or {}))
        except ValidationError as error:
            first = error.errors()[0]
            raise MCPError(types.INVALID_PARAMS, storable(describe_invalid(first["loc"], first["msg"])[0])) from None
        except KibitzError as error:
            code = types.INVALID_PARAMS if isinstance(error, InvalidInputError) else types.INTERNAL_ERROR
            raise MCPError(code, storable(str(error)), {"code": error.code}) from None
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=result)
