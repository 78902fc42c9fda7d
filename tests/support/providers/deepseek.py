"""DeepSeek. Its model thinks aloud by default, wants that back beside tools, and has neither schemas nor sight."""

from tests.support.providers.base import Provider, words_of
from tests.support.providers.exchange import parts_of

_EFFORTS = (None, "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
_UNREADABLE = "Failed to deserialize the JSON body into the target type:"


class DeepSeek(Provider):
    model = "deepseek-v4-pro"
    window = 1_048_576
    window_holds_the_limit = True
    limit_names = ("max_tokens",)
    thinking_tokens = 3000
    wants_reasoning_back = True
    sees = False

    def error(self, message, status=400, param=None, code=None):
        return super().error(message, status, code="invalid_request_error")

    def thinking(self, request):
        return 0 if request.body.get("thinking") == {"type": "disabled"} else super().thinking(request)

    def check(self, request):
        for at, message in enumerate(request.messages):
            if any(part["type"] == "image_url" for part in parts_of(message)):
                raise self.error(
                    f"{_UNREADABLE} messages[{at}]: unknown variant `image_url`, expected `text` at line 1 column 312"
                )
        if request.effort not in _EFFORTS:
            # The wording is unconfirmed.
            raise self.error(f"{_UNREADABLE} reasoning_effort: unknown variant `{request.effort}`")
        if request.schema:
            raise self.error("This response_format type is unavailable now")
        if request.format == "json_object" and "json" not in request.prompt.lower():
            raise self.error(
                "Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'."
            )
        if self.thinking(request):
            self._check_thinking(request)
        super().check(request)

    def _check_thinking(self, request):
        if request.tool_choice not in ("auto", "none"):
            raise self.error("Thinking mode does not support this tool_choice")
        # Its guide asks for the field on every earlier reply. Reports differ on one that called no tool.
        replies = [message for message in request.messages if message["role"] == "assistant"]
        if any("reasoning_content" not in each and (request.tools or each.get("tool_calls")) for each in replies):
            raise self.error("The `reasoning_content` in the thinking mode must be passed back to the API.")
        for _, message in request.steps():
            output = self.output_with(message["tool_calls"][0]["id"])
            if output and output.thought == message["reasoning_content"]:
                request.returned.append(output)

    def overflow(self, request):
        read, limit = request.tokens, self.limit(request) or 0
        return self.error(
            f"This model's maximum context length is {self.window} tokens. However, you requested {read + limit} "
            f"tokens ({read} in the messages, {limit} in the completion). Please reduce the length of the messages "
            "or completion."
        )

    def thought_deltas(self, output):
        return [{"content": None, "reasoning_content": word} for word in words_of(output.thought)]

    def message(self, output):
        return super().message(output) | {"reasoning_content": output.thought}

    def events(self, request):
        return [b": keep-alive\n\n", *super().events(request)]

    def last_chunks(self, request):
        return [self.chunk({"content": ""}, self.finish_reason(request.output), usage=self.usage(request))]
