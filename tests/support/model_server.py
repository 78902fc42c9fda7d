"""A scripted OpenAI-compatible server on loopback. It runs in a thread, so other processes can use it too.

with ModelServer() as server:
    server.script("Plain text", {"a": "JSON answer"}, Reply("in ", "chunks"), calling(("tool", {})), Error(500))
    server.answer = lambda request: {...} if request.wants_json else "Used once the script is empty"
    settings = server.settings()    # For another process: `server.environment`.
    ...
    assert "sushi" in server.requests[0].prompt
"""

import json
import re
import select
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kibitz.shared.platform.settings import Settings

STALL = object()
"""As a chunk: stays silent until the client hangs up."""
RESET = object()
"""As a chunk: drops the connection."""
_POLL_SECONDS = 0.02


class Reply:
    """A chunk is text, a delta such as `{"reasoning": "…"}`, raw bytes, STALL, RESET, or an Event to wait for.

    With `finish_reason=None` the stream is cut short. `usage` is (input, output) tokens, or None for no report.
    """

    def __init__(self, *chunks, finish_reason="stop", usage=(100, 10)):
        self.chunks = chunks
        self.finish_reason = finish_reason
        self.usage = usage


def calling(*calls, text=""):
    """A Reply that calls tools, each given as (name, arguments). The ids are `call_0`, `call_1` and so on."""
    fragments = []
    for index, (name, arguments) in enumerate(calls):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        fragments += [
            {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": written[:3]}},
            {"index": index, "function": {"arguments": written[3:]}},
        ]
    deltas = [{"tool_calls": [fragment]} for fragment in fragments]
    return Reply(*filter(None, [text]), *deltas, finish_reason="tool_calls")


@dataclass
class Error:
    status: int
    message: str = "scripted failure"
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set when the client hangs up before the end."""

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def prompt(self):
        contents = [message["content"] or "" for message in self.messages]
        return "\n".join(each if isinstance(each, str) else each[0].get("text", "") for each in contents)

    @property
    def tool_names(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def wants_json(self):
        return "response_format" in self.body


class ModelServer:
    """An answer is text, a dict to send as JSON, a Reply, an Error, or a function from the request to one of those."""

    def __init__(self, answer=None):
        self.answer = answer or Error(400, "the test scripted no answer")
        self.requests = []
        self.pages = {}
        """JSON by path, or a function that gives it, for what a server tells of its models."""
        self.closing = threading.Event()
        self._script = deque()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "KIBITZ_MODEL": "scripted"}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """From now on the server is down."""
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *answers):
        self._script.extend(answers)

    def settings(self, **overrides):
        return Settings(**{"openai_base_url": self.url, "openai_api_key": None, "model": "scripted"} | overrides)

    def answer_to(self, request):
        self.requests.append(request)
        try:
            answer = self._script.popleft()
        except IndexError:
            answer = self.answer
        if callable(answer):
            answer = answer(request)
        if isinstance(answer, dict):
            answer = json.dumps(answer)
        return Reply(*re.findall(r"\s*\S+|\s+", answer)) if isinstance(answer, str) else answer


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.close_connection = True
        if (page := self.server.model.pages.get(self.path)) is None:
            self._send_error(Error(404, "no such page"))
        else:
            self._send_json(200, page() if callable(page) else page)

    def do_POST(self):
        self.close_connection = True
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self.do_GET()
            return
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        answer = self.server.model.answer_to(request)
        try:
            if isinstance(answer, Error):
                self._send_error(answer)
            else:
                self._stream(answer, request)
        except ConnectionError:
            request.abandoned.set()

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_error(self, error):
        body = {"error": {"message": error.message, "type": "error", "code": error.code}}
        self._send_json(error.status, body, **error.headers)

    def _send_json(self, status, body, **headers):
        content = json.dumps(body).encode()
        self._start(status, {"Content-Type": "application/json", "Content-Length": len(content), **headers})
        self.wfile.write(content)

    def _stream(self, reply, request):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self._send_delta({"role": "assistant", "content": None})
        for chunk in reply.chunks:
            if chunk is RESET:
                return
            if chunk is STALL or isinstance(chunk, threading.Event):
                self._wait(threading.Event() if chunk is STALL else chunk)
            elif isinstance(chunk, bytes):
                self._write(chunk)
            else:
                self._send_delta({"content": chunk} if isinstance(chunk, str) else chunk)
        if reply.finish_reason:
            self._send_delta({}, reply.finish_reason)
            if reply.usage and "stream_options" in request.body:
                self._send(choices=[], usage={"prompt_tokens": reply.usage[0], "completion_tokens": reply.usage[1]})
            self._write(b"data: [DONE]\n\n")
        self._write(b"")

    def _wait(self, event):
        # The request has been read, so a socket that is readable has been closed.
        poller = select.poll()
        poller.register(self.connection, select.POLLIN)
        while not event.wait(_POLL_SECONDS):
            if poller.poll(0) or self.server.model.closing.is_set():
                raise ConnectionError

    def _send_delta(self, delta, finish_reason=None):
        self._send(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _send(self, **fields):
        event = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": "scripted", **fields}
        self._write(f"data: {json.dumps(event)}\n\n".encode())

    def _write(self, content):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))
