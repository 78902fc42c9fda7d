"""OpenRouter. It lists what each model can do, ignores what one cannot take, and wraps its upstream's errors."""

import json

from tests.support.providers.base import Provider, event, words_of
from tests.support.providers.exchange import RefusalError
from tests.support.providers.gemini import missing_signature

_COMMENT = b": OPENROUTER PROCESSING\n\n"
_FORMAT = {"format": "google-gemini-v1", "index": 0}


class OpenRouter(Provider):
    """`window` is that of the endpoint which serves the request, and may be below `listed_window`."""

    path = "/api/v1"
    model = "google/gemini-3.1-pro-preview"
    window = listed_window = 1_048_576
    window_holds_the_limit = True
    thinking_tokens = 3000
    wants_reasoning_back = True
    upstream_failures = 0
    """How many of the next streams carry an error, under status 200."""

    def listing(self):
        modalities = ["text", "image"] if self.sees else ["text"]
        parameters = ["max_tokens", "temperature", "tools", "tool_choice", "response_format", "structured_outputs"]
        return {
            "id": self.model,
            "context_length": self.listed_window,
            "architecture": {"input_modalities": modalities, "output_modalities": ["text"]},
            "top_provider": {"context_length": self.listed_window, "max_completion_tokens": None},
            "supported_parameters": parameters + (["reasoning", "include_reasoning"] if self.thinking_tokens else []),
        }

    def error(self, message, status=400, param=None, code=None):
        return RefusalError(status, {"error": {"message": message, "code": status}})

    def _upstream_error(self, message):
        raw = json.dumps({"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}, indent=2)
        metadata = {"raw": raw, "provider_name": "Google AI Studio"}
        return RefusalError(400, {"error": {"message": "Provider returned error", "code": 400, "metadata": metadata}})

    def check(self, request):
        if request.images and not self.sees:
            raise self.error("No endpoints found that support image input", 404)
        if self.thinking_tokens and request.effort == "none":
            raise self.error("Reasoning is mandatory for this endpoint and cannot be disabled.")
        for at, message in request.steps() if self.wants_reasoning_back else []:
            call, details = message["tool_calls"][0], message.get("reasoning_details") or []
            sealed = [detail.get("data") for detail in details if detail.get("type") == "reasoning.encrypted"]
            output = self.output_with(call["id"])
            if not sealed:
                raise self._upstream_error(missing_signature(call["function"]["name"], at))
            if not output or sealed != [output.signature]:
                raise self._upstream_error("Corrupted thought signature.")
            if "".join(detail.get("text") or "" for detail in details) == output.thought:
                request.returned.append(output)
        super().check(request)

    def overflow(self, request):
        read, limit = request.tokens, self.limit(request) or 0
        return self.error(
            f"This endpoint's maximum context length is {self.window} tokens. However, you requested about "
            f"{read + limit} tokens ({read} of text input, {limit} in the output). Please reduce the length of either "
            "one, or use the context-compression plugin to compress your prompt automatically."
        )

    def thought_deltas(self, output):
        for word in words_of(output.thought):
            yield {"content": "", "reasoning": word, "reasoning_details": [_readable(word)]}
        if output.thought and output.calls:
            yield {"content": "", "reasoning": None, "reasoning_details": [_sealed(output)]}

    def message(self, output):
        details = [_readable(output.thought), *([_sealed(output)] if output.calls else [])]
        reasoning = {"reasoning": output.thought, "reasoning_details": details}
        return super().message(output) | (reasoning if output.thought else {})

    def last_chunks(self, request):
        yield self.chunk({"content": ""}, self.finish_reason(request.output))
        yield self.chunk({"content": ""}, usage=self.usage(request))

    def events(self, request):
        if self.upstream_failures:
            self.upstream_failures -= 1
            error = {"code": 502, "message": "Provider disconnected unexpectedly"}
            return [_COMMENT, event(self.chunk({"content": ""}, "error", error=error))]
        first, *others = super().events(request)
        return [_COMMENT, first, _COMMENT, *others]


def _readable(text):
    return {"type": "reasoning.text", "text": text, **_FORMAT}


def _sealed(output):
    return {"type": "reasoning.encrypted", "data": output.signature, "id": output.calls[0].id, **_FORMAT}
