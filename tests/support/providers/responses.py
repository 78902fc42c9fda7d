"""OpenAI's Responses API: its rules for input, and what that input says."""

from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from tests.support.providers import response_events
from tests.support.providers.base import event_stream
from tests.support.providers.exchange import RefusalError, Request
from tests.support.providers.schemas import strictness_fault

_ITEM_FIELDS = {
    "message": ({"role", "content"}, {"id", "status", "phase"}),
    "reasoning": ({"summary"}, {"id", "content", "encrypted_content"}),
    "function_call": ({"call_id", "name", "arguments"}, {"id", "status"}),
    "function_call_output": ({"call_id", "output"}, {"id", "status"}),
}
"""What each kind of item must have, and what else it may."""


def items_of(body):
    items = body.get("input", [])
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    return [{"type": "message"} | item for item in items]


def as_chat(body):
    messages = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    for item in items_of(body):
        if item["type"] == "message":
            messages.append({"role": item.get("role"), "content": _chat_content(item.get("content"))})
        elif item["type"] == "function_call_output":
            result = _chat_content(item.get("output"))
            messages.append({"role": "tool", "tool_call_id": item.get("call_id"), "content": result})
        elif item["type"] == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            function = {"name": item.get("name"), "arguments": item.get("arguments")}
            messages[-1].setdefault("tool_calls", []).append({"id": item.get("call_id"), "function": function})
    shape, choice = (body.get("text") or {}).get("format") or {"type": "text"}, body.get("tool_choice")
    return {
        "messages": messages,
        "tools": [{"function": {"name": None} | tool} for tool in body.get("tools", [])],
        "tool_choice": {"function": choice} if isinstance(choice, dict) else choice,
        "response_format": {"type": shape["type"], "json_schema": shape},
        "reasoning_effort": (body.get("reasoning") or {}).get("effort"),
        "max_completion_tokens": body.get("max_output_tokens"),
    }


def _chat_content(content):
    if not isinstance(content, list):
        return content
    return [
        {"type": "image_url", "image_url": {"url": part["image_url"]}} if part["type"] == "input_image" else part
        for part in content
    ]


class Responses:
    def __init__(self, provider):
        self._provider = provider
        self._outputs = {}
        """By the id of each of their items."""

    def create(self, visit):
        request = Request("responses", visit.json, as_chat(visit.json))
        is_streamed = request.body.get("stream")
        try:
            output = self._provider.respond(request)
        except RefusalError as refusal:
            # The input is counted only once the stream has begun.
            if is_streamed and refusal.body["error"]["code"] == "context_length_exceeded":
                return event_stream(response_events.failed(request, refusal.body["error"]))
            raise
        response = response_events.response_to(request)
        self._outputs |= {item["id"]: output for item in response["output"]}
        return event_stream(response_events.streamed(response)) if is_streamed else response

    def check(self, request):
        body, items = request.body, items_of(request.body)
        self._check_fields("", body, {"model", "input"}, ResponseCreateParamsStreaming.__annotations__.keys())
        self._check_fields("stream_options.", body.get("stream_options") or {}, set(), {"include_obfuscation"})
        if request.schema:
            self._check_fields("text.format.", request.schema, {"name", "schema"}, {"type", "strict", "description"})
        self._check_sampling(request)
        for at, tool in enumerate(body.get("tools", [])):
            self._check_fields(f"tools[{at}].", tool, {"type", "name"}, {"description", "parameters", "strict"})
            if tool.get("strict") and (fault := strictness_fault(tool["parameters"])):
                message = f"Invalid schema for function '{tool['name']}': In context=(), {fault}"
                raise self._provider.error(message, param=f"tools[{at}].parameters", code="invalid_function_parameters")
        for at, item in enumerate(items):
            required, optional = _ITEM_FIELDS[item["type"]]
            self._check_fields(f"input[{at}].", item, required, {"type", *optional})
            self._check_parts(at, item)
        self._check_reasoning_items(request, items)
        if stray := request.unanswered_calls():
            raise self._provider.error(f"No tool output found for function call {stray[0]}.", param="input")

    def _check_fields(self, prefix, fields, required, optional):
        for name in required - fields.keys():
            message = f"Missing required parameter: '{prefix}{name}'."
            raise self._provider.error(message, param=prefix + name, code="missing_required_parameter")
        for name in fields.keys() - required - set(optional):
            message = f"Unknown parameter: '{prefix}{name}'."
            raise self._provider.error(message, param=prefix + name, code="unknown_parameter")

    def _check_sampling(self, request):
        provider = self._provider
        if request.effort and not provider.efforts:
            message = "Unsupported parameter: 'reasoning.effort' is not supported with this model."
            raise provider.error(message, param="reasoning.effort", code="unsupported_parameter")
        if request.effort not in (None, *provider.efforts):
            message = f"Unsupported value: '{request.effort}' is not supported with the '{provider.generation}' model."
            raise provider.error(
                f"{message} {provider.supported_efforts()}", param="reasoning.effort", code="unsupported_value"
            )
        if provider.thinking(request) and request.body.get("temperature", 1) != 1:
            message = "Unsupported parameter: 'temperature' is not supported with this model."
            raise provider.error(message, param="temperature")
        if (limit := provider.limit(request) or 16) < 16:
            raise provider.error(
                "Invalid 'max_output_tokens': integer below minimum value. "
                f"Expected a value >= 16, but got {limit} instead.",
                param="max_output_tokens",
                code="integer_below_min_value",
            )

    def _check_parts(self, at, item):
        if item["type"] != "message" or isinstance(item["content"], str):
            return
        kinds = ("output_text", "refusal") if item["role"] == "assistant" else ("input_text", "input_image")
        for index, part in enumerate(item["content"]):
            if part["type"] not in kinds:
                message = f"Invalid value: '{part['type']}'. Supported values are: '{kinds[0]}' and '{kinds[1]}'."
                raise self._provider.error(message, param=f"input[{at}].content[{index}]", code="invalid_value")

    def _check_reasoning_items(self, request, items):
        error = self._provider.error
        for item, following in zip(items, [*items[1:], {"type": None}], strict=True):
            name, output = item.get("id"), self._outputs.get(item.get("id"))
            if item["type"] != "reasoning":
                if output and output.thought and output not in request.returned:
                    fault = "was provided without its required 'reasoning' item."
                    raise error(f"Item '{name}' of type '{item['type']}' {fault}", param="input")
                continue
            if sealed := item.get("encrypted_content"):
                output = next((each for each in self._outputs.values() if each.signature == sealed), None)
                if not output:
                    message = f"The encrypted content for item {name} could not be verified."
                    raise error(message, code="invalid_encrypted_content")
            elif request.body.get("store") is False or not output:
                message = f"Item with id '{name}' not found. Items are not persisted when `store` is set to false."
                raise error(message, 404, param="input")
            if following["type"] != "function_call" and following.get("role") != "assistant":
                message = f"Item '{name}' of type 'reasoning' was provided without its required following item."
                raise error(message, param="input")
            request.returned.append(output)
