"""An MCP server's tools, which may change while it runs, and their results as text, data and files."""

import base64
import json
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcp import Client, types

from kibitz.plugin_host.images import image_file_name
from kibitz.plugin_host.protocol import RelistRequest, ToolRequest, ToolSpec, WorkerReply
from kibitz.plugin_host.worker.execution import as_text, resolved
from kibitz.plugin_host.worker.host import HostConnection
from kibitz.plugin_host.worker.mcp.connection import McpConnection
from kibitz.shared.agents.tools import McpServer
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.plugins import ToolError

MAX_PAGES = 20
_Binary = types.ImageContent | types.AudioContent | types.BlobResourceContents
_TEXT_TYPE = re.compile(r"text/.*|application/(?:.*\+)?(?:json|xml|yaml)(?:;.*)?")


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


def reply_for(result: types.CallToolResult, tool: str, host: HostConnection) -> WorkerReply:
    parts = [each.resource if isinstance(each, types.EmbeddedResource) else each for each in result.content]
    stem, lines, data = re.sub(r"[^\w-]", "_", tool), [], _unrepeated_data(result.structured_content, parts)
    for number, part in enumerate(parts, 1):
        if isinstance(part, types.TextContent):
            lines.append(part.text)
        elif isinstance(part, types.TextResourceContents):
            lines.append(f"{part.uri}:\n{part.text}")
        elif isinstance(part, types.ResourceLink):
            description = f" ({part.description})" if part.description else ""
            lines.append(f"{part.title or part.name}: {part.uri}{description}")
        elif not result.is_error:
            lines.append(_attached(part, f"{stem}-{number}", host))
    if result.is_error:
        raise ToolError("\n".join(filter(None, [*lines, data])))
    reply = host.reply(as_text("\n".join(lines)))
    return reply.model_copy(update={"data": as_text(data), "shows_images": True})


def _attached(part: _Binary, stem: str, host: HostConnection) -> str:
    """The tool has already run, so a file that cannot be kept does not fail the rest of its result."""
    try:
        content = base64.b64decode(_encoded(part))
        name = image_file_name(stem, content) or stem + (mimetypes.guess_extension(part.mime_type or "") or ".bin")
        host.attach(name, content)
    except (ToolError, ValueError) as error:
        return f"A file is left out. {error}"
    text = f" It reads:\n{content.decode(errors='replace')}" if _TEXT_TYPE.fullmatch(part.mime_type or "") else ""
    return f"The person is given the file {name}.{text}"


def _encoded(part: _Binary) -> str:
    return part.blob if isinstance(part, types.BlobResourceContents) else part.data


def _unrepeated_data(data: object, parts: Sequence[object]) -> str:
    """`structuredContent` as JSON, unless the text already says it all."""
    texts = [each.text for each in parts if isinstance(each, types.TextContent)]
    if data is None or _is_among(data, texts):
        return ""
    # SDKs wrap a result that is no object under one key, and write a list as one text for each member.
    if isinstance(data, dict) and len(data) == 1 and texts:
        (inner,) = data.values()
        is_listed = isinstance(inner, list) and len(inner) == len(texts) and all(map(_says, texts, inner))
        if is_listed or _is_among(inner, texts):
            return ""
    written = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    for part in parts:
        if isinstance(part, _Binary):
            written = written.replace(json.dumps(_encoded(part)), '"(the file)"')
    return written


def _is_among(value: object, texts: Sequence[str]) -> bool:
    return any(_says(text, value) for text in texts)


def _says(text: str, value: object) -> bool:
    with suppress(ValueError, RecursionError):
        return text == value or bool(json.loads(text) == value)
    return False
