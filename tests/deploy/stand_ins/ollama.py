"""In place of Ollama: the tests' scripted model. It has the sandbox run what follows "Run:" in a message."""

import signal
from http.server import ThreadingHTTPServer

from model_server import ModelServer, _Handler


def answer(request):
    last = request.messages[-1]["content"]
    _, asked, code = last.partition("Run:\n")
    return f"<llmi:code>{code}</llmi:code>" if asked and "llmi:output" not in last else "Done."


signal.signal(signal.SIGTERM, signal.default_int_handler)
server = ThreadingHTTPServer(("", 11434), _Handler)
server.model = ModelServer(answer)
server.serve_forever()
