"""OpenAI: chat completions and Responses, for four generations of models."""

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from tests.support.providers.base import Provider
from tests.support.providers.responses import Responses
from tests.support.providers.schemas import strictness_fault

_EFFORTS = ("low", "medium", "high", "xhigh")
_GPT_5 = {"window": 272_000, "thinking_tokens": 3000, "efforts": ("none", *_EFFORTS)}
GENERATIONS = {
    "gpt-4.1": {"window": 1_047_576, "window_holds_the_limit": True, "longest_reply": 32_768},
    "gpt-5.4-mini": _GPT_5 | {"default_effort": "none"},
    "gpt-5.6-terra": _GPT_5 | {"window": 922_000, "default_effort": "medium"},
    "gpt-6-astra": _GPT_5 | {"window": 922_000, "default_effort": "medium", "efforts": _EFFORTS},
}


class OpenAI(Provider):
    efforts = ()
    default_effort = "none"
    longest_reply = 128_000

    def __init__(self, generation, **differences):
        super().__init__(**{"generation": generation, "model": generation} | GENERATIONS[generation] | differences)
        self.wants_reasoning_back = bool(self.efforts) and "none" not in self.efforts

    def routes(self):
        self._responses = Responses(self)
        return super().routes() | {"responses": self._responses.create}

    def thinking(self, request):
        return super().thinking(request) if (request.effort or self.default_effort) != "none" else 0

    def check(self, request):
        if request.api == "responses":
            self._responses.check(request)
        else:
            self._check_chat(request)
            super().check(request)
        if (limit := self.limit(request) or 0) > self.longest_reply:
            raise self.error(
                f"max_tokens is too large: {limit}. This model supports at most {self.longest_reply} completion "
                f"tokens, whereas you provided {limit}.",
                param="max_tokens",
                code="invalid_value",
            )
        if request.format == "json_object" and "json" not in request.prompt.lower():
            raise self.error(
                "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.",
                param="messages",
            )
        if request.schema and request.schema.get("strict") and (fault := strictness_fault(request.schema["schema"])):
            message = f"Invalid schema for response_format '{request.schema['name']}': In context=(), {fault}"
            raise self.error(message, param="response_format")

    def _check_chat(self, request):
        body = request.body
        for name in body.keys() - CompletionCreateParamsStreaming.__annotations__.keys():
            raise self.error(f"Unknown parameter: '{name}'.", param=name, code="unknown_parameter")
        if "tool_choice" in body and not request.tools:
            message = "Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified."
            raise self.error(message, param="tool_choice")
        if self.efforts:
            self._check_reasoning(request)
        elif request.effort:
            raise self.error("Unrecognized request argument supplied: reasoning_effort")

    def _check_reasoning(self, request):
        if "max_tokens" in request.body:
            raise self.error(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
                param="max_tokens",
                code="unsupported_parameter",
            )
        if request.effort not in (None, *self.efforts):
            raise self.error(
                f"Unsupported value: 'reasoning_effort' does not support '{request.effort}' with this model. "
                + self.supported_efforts(),
                param="reasoning_effort",
                code="unsupported_value",
            )
        if self.thinking(request) and request.body.get("temperature", 1) != 1:
            raise self.error(
                f"Unsupported value: 'temperature' does not support {request.body['temperature']} with this model. "
                "Only the default (1) value is supported.",
                param="temperature",
                code="unsupported_value",
            )
        if self.thinking(request) and request.tools:
            # A model that has no effort `none` gives this advice too.
            advice = "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            advice = "Please use /v1/responses instead." if self.default_effort == "none" else advice
            raise self.error(
                f"Function tools with reasoning_effort are not supported for {self.generation} in "
                f"/v1/chat/completions. {advice}",
                param="reasoning_effort",
            )

    def supported_efforts(self):
        *others, last = map(repr, self.efforts)
        return f"Supported values are: {', '.join(others)}, and {last}."

    def overflow(self, request):
        read, limit, param = request.tokens, self.limit(request) or 0, "messages"
        if request.api == "responses":
            param = "input"
            message = "Your input exceeds the context window of this model. Please adjust your input and try again."
        elif self.window_holds_the_limit:
            message = (
                f"This model's maximum context length is {self.window} tokens. However, you requested {read + limit} "
                f"tokens ({read} in the messages, {limit} in the completion). Please reduce the length of the "
                "messages or completion."
            )
        else:
            message = (
                f"Input tokens exceed the configured limit of {self.window} tokens. Your messages resulted in {read} "
                "tokens. Please reduce the length of the messages."
            )
        return self.error(message, param=param, code="context_length_exceeded")
