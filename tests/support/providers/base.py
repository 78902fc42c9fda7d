"""A hosted model provider on loopback. It refuses what the real one refuses, in its words, and streams as it does.

with Gemini() as provider:
    provider.answer = lambda request: Answer(calls=[("find_order", {"number": "7"})])
    ...    # Point a client at `provider.environment`.
    assert not provider.refused

No rule was taken from a live call: they come from the providers' docs and from their users' reports. A comment marks
each rule or wording that neither confirms.
"""

import json
import re
import secrets

from tests.support.providers.exchange import (
    CHARACTERS_IN_A_TOKEN,
    Answer,
    Call,
    Output,
    RefusalError,
    Request,
    tokens_in,
)
from tests.support.web_server import Page, WebServer

KEY = "key-for-the-stand-in"
_JSON = {"Content-Type": "application/json"}


def words_of(text):
    return re.findall(r"\s*\S+|\s+", text)


def event(data, name=None):
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {json.dumps(data)}\n\n".encode()


def event_stream(events):
    return Page(iter(events), headers={"Content-Type": "text/event-stream"})


class Provider:
    """`answer` is a function from the Request to an Answer, or to its text. It may raise a RefusalError."""

    path = "/v1"
    model = ""
    window = 128_000
    window_holds_the_limit = False
    """Whether the reply's limit is set aside from the window before anything is written."""
    limit_names = ("max_completion_tokens", "max_tokens")
    thinking_tokens = 0
    """What it spends of the limit before it answers, at its default effort."""
    wants_reasoning_back = False
    sees = True
    calls_in_parallel = True

    def __init__(self, **differences):
        vars(self).update(differences)
        self.answer = lambda request: "Fine."
        self.requests = []
        self._outputs = {}
        self._server = WebServer()
        self._server.pages = {f"{self.path}/{name}": self._guarded(route) for name, route in self.routes().items()}
        self.url = self._server.url + self.path
        self.environment = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "KIBITZ_MODEL": self.model}

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *_):
        self._server.__exit__()

    @property
    def refused(self):
        return [request for request in self.requests if request.refusal]

    def refused_again(self, since):
        """The reasons given after the first `since` refusals that had been given before, whatever their figures."""
        reasons = [re.sub(r"\d+", "N", json.dumps(request.refusal.body)) for request in self.refused]
        return [reason for reason in reasons[since:] if reason in reasons[:since]]

    @property
    def answered(self):
        return [request for request in self.requests if request.output]

    def routes(self):
        return {"chat/completions": self._complete, "models": lambda _: {"object": "list", "data": [self.listing()]}}

    def listing(self):
        return {"id": self.model, "object": "model", "created": 0, "owned_by": "system"}

    def error(self, message, status=400, param=None, code=None):
        fields = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
        return RefusalError(status, {"error": fields})

    def unknown_model(self, name):
        message = f"The model `{name}` does not exist or you do not have access to it."
        return self.error(message, 404, code="model_not_found")

    def overflow(self, request):
        raise NotImplementedError

    def check(self, request):
        """Raises a RefusalError if the request breaks a rule."""
        if stray := request.unanswered_calls():
            raise self.error(
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                f"'tool_call_id'. The following tool_call_ids did not have response messages: {stray[0]}",
                param="messages",
            )

    def limit(self, request):
        return next(filter(None, map(request.chat.get, self.limit_names)), None)

    def thinking(self, request):
        return {"none": 0, "minimal": 0, "low": self.thinking_tokens // 4}.get(request.effort, self.thinking_tokens)

    def call_id(self):
        return f"call_{secrets.token_hex(12)}"

    def output_with(self, call_id):
        return self._outputs.get(call_id)

    def respond(self, request):
        """Checks the request, and lets the model write within its limit."""
        self.requests.append(request)
        try:
            if request.body.get("model") != self.model:
                raise self.unknown_model(request.body.get("model"))
            self.check(request)
            if request.tokens + ((self.limit(request) or 0) if self.window_holds_the_limit else 0) > self.window:
                raise self.overflow(request)
            answer = self.answer(request)
        except RefusalError as refusal:
            request.refusal = refusal
            raise
        request.output = self._write(request, Answer(answer) if isinstance(answer, str) else answer)
        self._outputs |= {call.id: request.output for call in request.output.calls}
        return request.output

    def _write(self, request, answer):
        calls = [Call(self.call_id(), name, json.dumps(arguments)) for name, arguments in answer.calls]
        calls = calls[: None if self.calls_in_parallel else 1] if request.tools else []
        calls = [] if request.tool_choice == "none" else calls
        thinking, limit = self.thinking(request), self.limit(request) or self.window
        wanted = thinking + tokens_in(answer.text + "".join(call.arguments for call in calls))
        text = answer.text[: max(0, limit - thinking) * CHARACTERS_IN_A_TOKEN]
        thought = f"Let me think.\n\nMusing {secrets.token_hex(4)} is settled. " if thinking else ""
        is_cut = wanted > limit
        return Output(text, [] if is_cut else calls, thought, secrets.token_urlsafe(48), is_cut, min(wanted, limit))

    def thought_deltas(self, output):
        return []

    def call_deltas(self, output):
        for index, call in enumerate(output.calls):
            opening = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
            yield {"tool_calls": [{"index": index, **opening}]}
            for piece in words_of(call.arguments):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}

    def finish_reason(self, output):
        return "length" if output.is_cut else "tool_calls" if output.calls else "stop"

    def usage(self, request):
        read, written = request.tokens, request.output.tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}

    def chunk(self, delta=None, finish_reason=None, **fields):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        heading = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": self.model}
        return heading | {"choices": choices} | fields

    def chunks(self, request):
        output = request.output
        deltas = [{"role": "assistant", "content": ""}, *self.thought_deltas(output)]
        deltas += [*({"content": word} for word in words_of(output.text)), *self.call_deltas(output)]
        return [*map(self.chunk, deltas), *self.last_chunks(request)]

    def last_chunks(self, request):
        yield self.chunk({}, self.finish_reason(request.output))
        if (request.body.get("stream_options") or {}).get("include_usage"):
            yield self.chunk(usage=self.usage(request))

    def events(self, request):
        return [*map(event, self.chunks(request)), b"data: [DONE]\n\n"]

    def message(self, output):
        """The reply when it is not streamed."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in output.calls
        ]
        return {"role": "assistant", "content": output.text or None} | ({"tool_calls": calls} if calls else {})

    def _complete(self, visit):
        request = Request("chat", visit.json, visit.json)
        output = self.respond(request)
        if request.body.get("stream"):
            return event_stream(self.events(request))
        choice = {"index": 0, "message": self.message(output), "finish_reason": self.finish_reason(output)}
        return self.chunk(object="chat.completion", choices=[choice], usage=self.usage(request))

    def _guarded(self, route):
        def page(visit):
            try:
                if visit.headers["Authorization"] != f"Bearer {KEY}":
                    raise self.error("Incorrect API key provided.", 401, code="invalid_api_key")
                result = route(visit)
            except RefusalError as refusal:
                return Page(refusal.body, refusal.status, _JSON)
            return result if isinstance(result, Page) else Page(result, headers=_JSON)

        return page
