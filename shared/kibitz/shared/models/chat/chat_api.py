"""The chat completions API: its requests, and its events as chunks."""

import json
from typing import Any

from kibitz.shared.models.chat.chunks import Chunk
from kibitz.shared.models.chat.json_output import strict_schema
from kibitz.shared.models.chat.messages import TOOL_MODES, Message, ModelRequest, Tool, ToolCall
from kibitz.shared.models.chat.reasoning import Reasoning

PATH = "/chat/completions"
read_event = Chunk.model_validate


def plain_text(event: Any) -> str:
    """The event's text, if it says nothing else. Most do, and this is quicker than validating them."""
    try:
        choice = event["choices"][0]
        delta = choice["delta"]
        text = delta["content"]
    except (LookupError, TypeError):
        return ""
    says_more = len(delta) > 1 and any(value for name, value in delta.items() if name not in ("content", "role"))
    is_last = choice.get("finish_reason") or event.get("usage") or event.get("error")
    return "" if says_more or is_last or type(text) is not str else text


def body(request: ModelRequest) -> dict[str, Any]:
    profile, choice = request.profile, request.tool_choice
    messages = list(map(message_json, request.messages))
    for message in messages:
        if profile.needs_reasoning_content and message["role"] == "assistant":
            message.setdefault("reasoning_content", "")
    sent: dict[str, Any] = {
        "model": request.model,
        "messages": messages,
        "tools": list(map(tool_json, request.tools)) or None,
        "tool_choice": choice if choice in (None, *TOOL_MODES) else {"type": "function", "function": {"name": choice}},
        "stream": True,
        "stream_options": {"include_usage": True},
        profile.length_parameter: request.output_tokens,
        "temperature": request.temperature,
        "reasoning_effort": profile.reasoning_effort,
    }
    if request.shape and profile.json_mode == "schema":
        sent["response_format"] = {"type": "json_schema", "json_schema": strict_schema(request.shape)}
    elif request.shape and profile.json_mode == "object":
        sent["response_format"] = {"type": "json_object"}
    if profile.prefills and request.messages[-1].role == "assistant":
        sent |= {"continue_final_message": True, "add_generation_prompt": False}
    return sent


def message_json(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    text = [{"type": "text", "text": message.content}] if message.content else []
    if message.tool_call_id:
        sent["tool_call_id"] = message.tool_call_id
    elif message.role == "tool":
        sent["role"] = "user"
    if message.images:
        sent["content"] = [*text, *({"type": "image_url", "image_url": {"url": it.data_url}} for it in message.images)]
    if message.tool_calls:
        reasoning = Reasoning.from_json(message.reasoning)
        sent["tool_calls"] = [_call_json(call, reasoning) for call in message.tool_calls]
        sent["content"] = message.content or None
        sent |= reasoning.message_fields
        if reasoning.thinking_parts:
            thinking = [{"type": "text", "text": reasoning.thinking_parts}]
            sent["content"] = [{"type": "thinking", "thinking": thinking}, *text]
    return sent


def tool_json(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool.definition}


def _call_json(call: ToolCall, reasoning: Reasoning) -> dict[str, Any]:
    sent = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _readable(call.arguments)}}
    return sent | {"extra_content": reasoning.signatures[call.id]} if call.id in reasoning.signatures else sent


def _readable(arguments: str) -> str:
    """Many servers parse the calls in a prompt, and would refuse it before the model could mend a broken one."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
