"""Turns an MCP tool's result into text, data and files."""

import base64
import json
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress

from mcp import types

from kibitz.plugin_host.images import image_file_name
from kibitz.plugin_host.protocol import WorkerReply
from kibitz.plugin_host.worker.execution import as_text
from kibitz.plugin_host.worker.host import HostConnection
from kibitz.shared.plugins import ToolError

_Binary = types.ImageContent | types.AudioContent | types.BlobResourceContents
_TEXT_TYPE = re.compile(r"text/.*|application/(?:.*\+)?(?:json|xml|yaml)(?:;.*)?")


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
