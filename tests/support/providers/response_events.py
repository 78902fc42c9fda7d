"""What OpenAI's Responses API sends: a response, whole or as events."""

import secrets

from tests.support.providers.base import event, words_of


def response_to(request):
    output, read = request.output, request.tokens
    usage = {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": output.tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + output.tokens,
    }
    ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    ending = ending if output.is_cut else {"status": "completed"}
    return _begun(request) | ending | {"output": list(_items(output)), "usage": usage}


def streamed(response):
    begun = response | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    events = [("response.created", {"response": begun}), ("response.in_progress", {"response": begun})]
    for index, item in enumerate(response["output"]):
        events += [(f"response.{name}", {"output_index": index, **fields}) for name, fields in _item_events(item)]
    return _numbered([*events, (f"response.{response['status']}", {"response": response})])


def failed(request, error):
    begun = _begun(request)
    ended = begun | {"status": "failed", "error": {"code": error["code"], "message": error["message"]}}
    return _numbered(
        [
            ("response.created", {"response": begun}),
            ("error", {"error": error}),
            ("response.failed", {"response": ended}),
        ]
    )


def _numbered(events):
    return [event({"type": name, "sequence_number": at, **fields}, name) for at, (name, fields) in enumerate(events)]


def _begun(request):
    return {
        "id": _id("resp"),
        "object": "response",
        "created_at": 0,
        "model": request.body["model"],
        "status": "in_progress",
        "error": None,
        "incomplete_details": None,
        "output": [],
        "parallel_tool_calls": True,
        "tool_choice": request.body.get("tool_choice", "auto"),
        "tools": request.body.get("tools", []),
    }


def _id(prefix):
    return f"{prefix}_{secrets.token_hex(12)}"


def _items(output):
    if output.thought:
        yield {"id": _id("rs"), "type": "reasoning", "summary": [], "encrypted_content": output.signature}
    if output.text:
        part = {"type": "output_text", "text": output.text, "annotations": [], "logprobs": []}
        yield {"id": _id("msg"), "type": "message", "role": "assistant", "status": "completed", "content": [part]}
    for call in output.calls:
        fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
        yield {"id": _id("fc"), "type": "function_call", "status": "completed", **fields}


def _item_events(item):
    place = {"item_id": item["id"]}
    if item["type"] == "reasoning":
        # The SDK warns that it may be incomplete until the item is done.
        yield "output_item.added", {"item": item | {"encrypted_content": item["encrypted_content"][:16]}}
    elif item["type"] == "message":
        (part,), place = item["content"], place | {"content_index": 0}
        yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
        yield "content_part.added", place | {"part": part | {"text": ""}}
        for word in words_of(part["text"]):
            yield "output_text.delta", place | {"delta": word, "logprobs": []}
        yield "output_text.done", place | {"text": part["text"], "logprobs": []}
        yield "content_part.done", place | {"part": part}
    else:
        yield "output_item.added", {"item": item | {"status": "in_progress", "arguments": ""}}
        for piece in words_of(item["arguments"]):
            yield "function_call_arguments.delta", place | {"delta": piece}
        yield "function_call_arguments.done", place | {"name": item["name"], "arguments": item["arguments"]}
    yield "output_item.done", {"item": item}
