"""Gemini's OpenAI-compatible endpoint. Its model always thinks, and signs the first call of each step."""

import secrets

from tests.support.providers.base import Provider
from tests.support.providers.exchange import RefusalError

# This list, and the wording of the refusal, are unconfirmed.
_FIELDS = {
    *("model", "messages", "stream", "stream_options", "max_tokens", "max_completion_tokens", "temperature", "top_p"),
    *("n", "stop", "tools", "tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort", "extra_body"),
}


def missing_signature(name, position):
    return (
        "Function call is missing a thought_signature in functionCall parts. This is required for tools to work "
        "correctly, and missing thought_signature may lead to degraded model performance. Additional data, function "
        f"call `default_api:{name}` , position {position}."
    )


class Gemini(Provider):
    path = "/v1beta/openai"
    model = "gemini-3.1-pro-preview"
    window = 1_048_576
    thinking_tokens = 3000
    wants_reasoning_back = True

    def listing(self):
        return {"id": f"models/{self.model}", "object": "model", "owned_by": "google"}

    def error(self, message, status=400, param=None, code=None):
        name = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND"}[status]
        return RefusalError(status, [{"error": {"code": status, "message": message, "status": name}}])

    def check(self, request):
        for name in request.body.keys() - _FIELDS:
            raise self.error(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
        if request.effort == "none":
            raise self.error("Budget 0 is invalid. This model only works in thinking mode.")
        for at, message in request.steps():
            call = message["tool_calls"][0]
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            output = self.output_with(call["id"])
            if not signature:
                raise self.error(missing_signature(call["function"]["name"], at))
            if not output or signature != output.signature:
                raise self.error("Corrupted thought signature.")
            request.returned.append(output)
        super().check(request)

    def overflow(self, request):
        return self.error(
            f"The input token count ({request.tokens}) exceeds the maximum number of tokens allowed ({self.window})."
        )

    def call_id(self):
        return secrets.token_hex(4)

    def message(self, output):
        message = super().message(output)
        if output.calls:
            message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": output.signature}}
        return message

    def call_deltas(self, output):
        """Each call comes whole, with no index."""
        return [{"role": "assistant", "tool_calls": [call]} for call in self.message(output).get("tool_calls", [])]

    def last_chunks(self, request):
        reason = "length" if request.output.is_cut else "stop"
        usage = {"usage": self.usage(request)} if request.body.get("stream_options") else {}
        return [self.chunk({"role": "assistant"}, reason, **usage)]
