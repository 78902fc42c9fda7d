"""Mistral. It forbids any field that it does not know, and is strict on the order of roles."""

import itertools
import re
import secrets

from tests.support.providers.base import Provider, words_of
from tests.support.providers.exchange import RefusalError, parts_of

_FIELDS = {
    *("model", "messages", "stream", "max_tokens", "temperature", "top_p", "stop", "random_seed", "n", "prediction"),
    *("tools", "tool_choice", "parallel_tool_calls", "response_format", "presence_penalty", "frequency_penalty"),
    *("safe_prompt", "prompt_mode", "metadata"),
}
_MESSAGE_FIELDS = {"assistant": {"tool_calls", "prefix"}, "tool": {"tool_call_id", "name"}}


class Mistral(Provider):
    model = "magistral-medium-latest"
    window = listed_window = 131_072
    limit_names = ("max_tokens",)
    thinking_tokens = 3000

    def listing(self):
        abilities = {"completion_chat": True, "function_calling": True, "vision": self.sees}
        return super().listing() | {"max_context_length": self.listed_window, "capabilities": abilities}

    def error(self, message, status=400, param=None, code=None, kind="invalid_request_error"):
        return RefusalError(status, {"object": "error", "message": message, "type": kind, "param": None, "code": code})

    def check(self, request):
        if extras := list(self._extras(request)):
            fault = {"type": "extra_forbidden", "msg": "Extra inputs are not permitted"}
            raise self.error({"detail": [fault | {"loc": ["body", *at], "input": it} for at, it in extras]}, 422)
        if request.images and not self.sees:
            raise self.error(
                "Image input is not enabled for this model", code="3051", kind="invalid_request_invalid_args"
            )
        for message in request.messages:
            if message["role"] == "assistant" and not (parts_of(message) or message.get("tool_calls")):
                raise self.error("Assistant message must have either content or tool_calls, but not none.", code="3240")
            for call in message.get("tool_calls") or []:
                if not re.fullmatch("[a-zA-Z0-9]{9}", call["id"]):
                    fault = f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
                    raise self.error(fault, code="3280", kind="invalid_function_call")
        if fault := self._disorder(request):
            raise self.error(fault, code="3230", kind="invalid_request_message_order")

    def _extras(self, request):
        for name in sorted(request.body.keys() - _FIELDS):
            if name == "stream_options":
                yield from (([name, option], value) for option, value in request.body[name].items())
            else:
                yield [name], request.body[name]
        for at, message in enumerate(request.messages):
            for name in message.keys() - {"role", "content"} - _MESSAGE_FIELDS.get(message["role"], set()):
                yield ["messages", at, message["role"], name], message[name]

    def _disorder(self, request):
        for before, role in itertools.pairwise(message["role"] for message in request.messages):
            if (before, role) in (("tool", "user"), ("tool", "system"), ("assistant", "system")):
                return f"Unexpected role '{role}' after role '{before}'"
        if request.messages[-1]["role"] == "assistant" and not request.messages[-1].get("prefix"):
            return "Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant"
        return "Not the same number of function calls and responses" if request.unanswered_calls() else None

    def overflow(self, request):
        return self.error(
            f"Prompt contains {request.tokens} tokens and 0 draft tokens, too large for model with {self.window} "
            "maximum context length",
            code="3051",
            kind="invalid_request_invalid_args",
        )

    def call_id(self):
        return secrets.token_hex(5)[:9]

    def message(self, output):
        parts = [_thinking(output.thought), {"type": "text", "text": output.text}]
        return super().message(output) | {"content": parts if output.thought else output.text}

    def chunks(self, request):
        output = request.output
        contents = [[_thinking(word)] for word in words_of(output.thought)] + words_of(output.text)
        if output.thought and output.text:
            # The answer's first word is still in a list of parts.
            first = len(words_of(output.thought))
            contents[first] = [{"type": "text", "text": contents[first]}]
        calls = [call | {"index": at} for at, call in enumerate(self.message(output).get("tool_calls", []))]
        last = {"content": ""} | ({"tool_calls": calls} if calls else {})
        return [
            self.chunk({"role": "assistant", "content": ""}),
            *(self.chunk({"content": content}) for content in contents),
            self.chunk(last, self.finish_reason(output), usage=self.usage(request)),
        ]


def _thinking(text):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}
