"""Groq. A request is refused if its prompt and its limit together are more than the plan allows in a minute."""

from tests.support.providers.base import Provider, words_of
from tests.support.providers.exchange import RefusalError

_MESSAGE_FIELDS = {"assistant": {"tool_calls", "reasoning"}, "tool": {"tool_call_id"}}


class Groq(Provider):
    """Each request is weighed alone: the minute's earlier ones are not counted."""

    path = "/openai/v1"
    model = "openai/gpt-oss-120b"
    window = listed_window = 131_072
    window_holds_the_limit = True
    tokens_a_minute = 250_000
    thinking_tokens = 600
    has_schemas = True
    sees = False
    calls_in_parallel = False

    def listing(self):
        return super().listing() | {"active": True, "context_window": self.listed_window}

    def check(self, request):
        for at, message in enumerate(request.messages):
            role = message["role"]
            for name in message.keys() - {"role", "content", "name"} - _MESSAGE_FIELDS.get(role, set()):
                raise self.error(
                    f"'messages.{at}' : for 'role:{role}' the following must be satisfied"
                    f"[('messages.{at}' : property '{name}' is unsupported)]"
                )
            if isinstance(message.get("content"), list):
                raise self.error(f"messages[{at}].content must be a string", param=f"messages[{at}].content")
        self._check_options(request)
        super().check(request)
        if (wanted := request.tokens + (self.limit(request) or 0)) > self.tokens_a_minute:
            message = (
                f"Request too large for model `{self.model}` in organization `org_01` service tier `on_demand` on "
                f"tokens per minute (TPM): Limit {self.tokens_a_minute}, Requested {wanted}, please reduce your "
                "message size and try again."
            )
            raise RefusalError(413, {"error": {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}})

    def _check_options(self, request):
        if request.effort and not self.thinking_tokens:
            raise self.error("`reasoning_effort` is not supported with this model")
        if request.effort not in (None, "low", "medium", "high"):
            raise self.error("`reasoning_effort` must be one of `low`, `medium`, or `high`")
        if request.schema and not self.has_schemas:
            raise self.error("This model does not support response format `json_schema`.", param="response_format")
        # Its docs rule out a streamed schema. The wording is from an older report, about JSON mode.
        if request.schema and request.body.get("stream"):
            raise self.error("`response_format` does not support streaming")
        if request.format != "text" and request.tools:
            raise self.error("json mode cannot be combined with tool/function calling", param="response_format")
        if request.format == "json_object" and "json" not in request.prompt.lower():
            raise self.error(
                "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'."
            )

    def overflow(self, request):
        return self.error("Please reduce the length of the messages or completion.", param="messages")

    def thought_deltas(self, output):
        return [{"reasoning": word, "channel": "analysis"} for word in words_of(output.thought)]

    def call_deltas(self, output):
        calls = self.message(output).get("tool_calls", [])
        return [{"tool_calls": [call | {"index": at}]} for at, call in enumerate(calls)]

    def message(self, output):
        return super().message(output) | ({"reasoning": output.thought} if output.thought else {})
