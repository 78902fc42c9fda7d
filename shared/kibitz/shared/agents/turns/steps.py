"""Reads and writes the steps that hold tool results and uploads' passages. Erasure and export look through them."""

import re
from collections.abc import Sequence

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.stored.v1.steps_pb2 import ModelStep, TagResult, ToolResult
from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.shared.agents.turns.journal import Journal

_TOOL_CALL = re.compile(r"/call-\d+$")
_TAG = re.compile(r"/\d+/\d+-\w+$")
_MODEL_CALL = re.compile(r"/\d+$")
_UPLOAD = "/upload/"


def _type_of(name: str) -> type[Citation | ToolResult | TagResult] | None:
    if upload_in(name):
        return Citation
    if _TOOL_CALL.search(name):
        return ToolResult
    return TagResult if _TAG.search(name) else None


def result_in(name: str, recorded: bytes) -> str:
    """What a tool or a tag answered, or what was read of an upload. Empty for any other step."""
    return kind.FromString(recorded).text if (kind := _type_of(name)) else ""


def holds_reasoning(name: str, recorded: bytes) -> bool:
    """Reasoning may repeat anything in the prompt, and may be encrypted, so that no search would show it."""
    return bool(_MODEL_CALL.search(name) and not _type_of(name) and ModelStep.FromString(recorded).reasoning)


def step_with_result(name: str, result: str) -> bytes:
    """A step that holds nothing but what `result_in` reads."""
    return kind(text=result).SerializeToString() if (kind := _type_of(name)) else b""


async def record_upload_passages(
    journal: Journal, agent: str, uploads: Sequence[File], passages: Sequence[Citation]
) -> None:
    for file in uploads:
        if read := [each.text for each in passages if each.source == file.name]:
            await journal.record(f"{agent}{_UPLOAD}{file.id}", Citation(source=file.name, text="\n".join(read)))


def upload_in(name: str) -> str:
    """The id of the file whose passages the step holds, as a `Citation`. Empty for any other step."""
    _, is_upload, file_id = name.rpartition(_UPLOAD)
    return file_id if is_upload else ""
