"""What `notebook: true` adds to the `code` tag."""

import ast
import json
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial

from pydantic import BaseModel, ValidationError

from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.contracts.v1.code_exec_pb2 import RUN_STATUS_OK, SandboxFile
from kibitz.shared.models.chat.messages import ToolCall
from kibitz.shared.models.markup.escaping import program
from kibitz.shared.models.markup.parser import Element
from kibitz.tag_interpreter.clients.sandbox import SandboxClient
from kibitz.tag_interpreter.reply_state import ReplyState, digest
from kibitz.tag_interpreter.scope import TagScope
from kibitz.tag_interpreter.tags import programs

# The function that SlashGPT's manifests declare for their notebook.
_CELL_FUNCTION = "run_python_code"


class _Cell(BaseModel):
    code: str | list[str]


def run_fence(scope: TagScope, fence: Element) -> None:
    """Runs a fenced block, which is already shown. One that repeats the last program is only quoted."""
    source, language = program(fence.body), fence.attributes["language"]
    if not scope.reply.agent.notebook or source in ("", scope.last_program):
        return
    if language in programs.PYTHON or (not language and _is_python(source)):
        scope.used_tags = True
        scope.stop_for_result(fence, partial(programs.execute, scope, replace(fence, name="code", attributes={})))


def _is_python(source: str) -> bool:
    """Output such as `[1, 2]` parses too, so a call or an import is required."""
    try:
        return any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def is_cell(reply: ReplyState, call: ToolCall) -> bool:
    return reply.agent.notebook and call.name == _CELL_FUNCTION


async def run_call(scope: TagScope, index: int, call: ToolCall) -> ToolResult:
    try:
        code = _Cell.model_validate_json(call.arguments).code
    except ValidationError:
        return ToolResult(text="The arguments must be JSON, with the program as `code`.", failed=True)
    source = code if isinstance(code, str) else "\n".join(line.removesuffix("\n") for line in code)
    element = Element("code", {"id": call.id}, f"\n{source}", index, index)
    programs.show(scope, element)
    return ToolResult(text=await programs.execute(scope, element))


async def keep_as_file(reply: ReplyState, tool: str, result: ToolResult) -> None:
    """Writes a tool's result to the sandbox, so that code can read all of it when the model sees only part."""
    suffix = "txt"
    with suppress(ValueError, RecursionError):
        json.loads(result.text)
        suffix = "json"
    name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', tool)}_{digest(result.text)}.{suffix}"
    context = deepcopy(reply.context)
    context.uploads.extend(result.files)
    written = await SandboxClient(reply.runtime, context).write([SandboxFile(name=name, content=result.text.encode())])
    if written.status == RUN_STATUS_OK and not result.is_reply:
        result.text += f"\n[In the working folder: {', '.join([name, *(file.name for file in result.files)])}]"
