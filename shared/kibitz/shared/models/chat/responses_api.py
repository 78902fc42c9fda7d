"""The Responses API: its requests, and its events as chunks."""

from typing import Any

from pydantic import BaseModel, JsonValue

from kibitz.shared.models.chat.chunks import (
    Chunk,
    ChunkChoice,
    ChunkDelta,
    FunctionFragment,
    ReportedTokens,
    ToolCallFragment,
)
from kibitz.shared.models.chat.json_output import strict_schema
from kibitz.shared.models.chat.messages import TOOL_MODES, Message, ModelRequest
from kibitz.shared.models.chat.reasoning import Reasoning

PATH = "/responses"


def body(request: ModelRequest) -> dict[str, Any]:
    profile, choice = request.profile, request.tool_choice
    # Strict is the default here, and would make every optional argument a required one.
    tools = [{"type": "function", **tool.definition, "strict": False} for tool in request.tools]
    sent: dict[str, Any] = {
        "model": request.model,
        "input": [item for message in request.messages for item in _items(message)],
        "tools": tools or None,
        "tool_choice": choice if choice in (None, *TOOL_MODES) else {"type": "function", "name": choice},
        "stream": True,
        # Erasure could not reach what the provider kept.
        "store": False,
        "include": ["reasoning.encrypted_content"] if tools else None,
        "max_output_tokens": max(request.output_tokens, 16),
        "temperature": request.temperature,
        "reasoning": profile.reasoning_effort and {"effort": profile.reasoning_effort},
    }
    if request.shape and profile.json_mode == "schema":
        sent["text"] = {"format": {"type": "json_schema", **strict_schema(request.shape)}}
    elif request.shape and profile.json_mode == "object":
        sent["text"] = {"format": {"type": "json_object"}}
    return sent


def _items(message: Message) -> list[Any]:
    if message.tool_call_id:
        return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": message.content}]
    if message.images:
        images = [{"type": "input_image", "image_url": it.data_url, "detail": "auto"} for it in message.images]
        return [{"role": message.role, "content": [{"type": "input_text", "text": message.content}, *images]}]
    # Reasoning is accepted only among the very items that it came with, and only whole, since none was stored.
    written = Reasoning.from_json(message.reasoning).output_items
    if written and all(item.get("encrypted_content") for item in written if item.get("type") == "reasoning"):
        return written
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    return [{"role": message.role, "content": message.content}, *calls] if message.content or not calls else calls


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Response(BaseModel):
    usage: _Usage | None = None
    error: JsonValue = None
    incomplete_details: dict[str, str | None] | None = None


class _Event(BaseModel):
    type: str = "error"
    delta: str | None = None
    output_index: int = 0
    item: dict[str, JsonValue] = {}
    response: _Response = _Response()
    error: JsonValue = None
    message: str | None = None
    code: JsonValue = None
    param: JsonValue = None


def plain_text(event: Any) -> str:
    match event:
        case {"type": "response.output_text.delta", "delta": str(text)}:
            return text
    return ""


def read_event(data: Any) -> Chunk:
    event = _Event.model_validate(data)
    match event.type.removeprefix("response."):
        case "output_text.delta":
            delta = ChunkDelta(content=event.delta)
        case "refusal.delta":
            delta = ChunkDelta(refusal=event.delta)
        case "output_item.done":
            delta = ChunkDelta(output_item=event.item, tool_calls=_calls(event))
        case "completed" | "incomplete":
            return _last_chunk(event.response)
        case "failed" | "error":
            return Chunk(
                error=event.response.error or event.error or event.model_dump(include={"message", "code", "param"})
            )
        case _:
            # Summaries and arguments come whole later. Until then they show that the model is at work.
            delta = ChunkDelta(reasoning=event.delta)
    return Chunk(choices=[ChunkChoice(delta=delta)])


def _calls(event: _Event) -> list[ToolCallFragment]:
    if event.item.get("type") != "function_call":
        return []
    call = {"index": event.output_index, "id": event.item.get("call_id")}
    return [ToolCallFragment.model_validate(call | {"function": FunctionFragment.model_validate(event.item)})]


def _last_chunk(response: _Response) -> Chunk:
    why = (response.incomplete_details or {}).get("reason")
    reason = "stop" if why is None else "content_filter" if why == "content_filter" else "length"
    usage = response.usage and ReportedTokens(
        prompt_tokens=response.usage.input_tokens, completion_tokens=response.usage.output_tokens
    )
    return Chunk(choices=[ChunkChoice(finish_reason=reason)], usage=usage)
