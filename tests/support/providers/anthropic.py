"""Anthropic's OpenAI-compatible endpoint. Its model thinks, and shows none of it."""

from tests.support.providers.base import Provider
from tests.support.providers.exchange import parts_of
from tests.support.providers.schemas import nodes_of, strictness_fault

_MOST_UNIONS = 16
_UNSUPPORTED_KEYWORDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxItems"}


class Anthropic(Provider):
    model = "claude-sonnet-5"
    window = 1_000_000
    thinking_tokens = 3000

    def error(self, message, status=400, param=None, code=None):
        return super().error(message, status, code="invalid_request_error")

    def thinking(self, request):
        """It ignores `reasoning_effort`."""
        return self.thinking_tokens

    def check(self, request):
        if "temperature" in request.body:
            raise self.error("`temperature` is deprecated for this model.")
        if request.format == "json_object":
            raise self.error("response_format.type: Input should be 'json_schema'")
        if request.schema:
            self._check_schema(request.schema)
        for message in request.messages:
            is_empty = not (parts_of(message) or message.get("tool_calls") or message["role"] == "tool")
            if is_empty or any(part.get("text") == "" for part in parts_of(message)):
                raise self.error("messages: text content blocks must be non-empty")
        if request.messages[-1]["role"] == "assistant":
            raise self.error(
                "This model does not support assistant message prefill. The conversation must end with a user message."
            )
        super().check(request)

    def _check_schema(self, wanted):
        if not wanted.get("strict"):
            raise self.error("response_format.json_schema.strict: Input should be True")
        # These are the limits of the native API. That they hold here too is unconfirmed.
        nodes = list(nodes_of(wanted["schema"]))
        if fault := strictness_fault(wanted["schema"]):
            raise self.error(f"response_format.json_schema.schema: {fault}")
        for keyword in _UNSUPPORTED_KEYWORDS & {keyword for node in nodes for keyword in node}:
            raise self.error(f"response_format.json_schema.schema: property '{keyword}' is not supported")
        if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > _MOST_UNIONS:
            raise self.error("Schema is too complex for compilation.")

    def overflow(self, request):
        return self.error(f"prompt is too long: {request.tokens} tokens > {self.window} maximum")
