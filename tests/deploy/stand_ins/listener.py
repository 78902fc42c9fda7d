"""In place of the collector and Jaeger: accepts everything on their HTTP ports, and logs what it is sent, in hex."""

import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        print(self.rfile.read(int(self.headers.get("Content-Length", 0))).hex())
        self.send_response(200)
        self.end_headers()

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


signal.signal(signal.SIGTERM, signal.default_int_handler)
threading.Thread(target=ThreadingHTTPServer(("", 16686), Handler).serve_forever, daemon=True).start()
ThreadingHTTPServer(("", 4318), Handler).serve_forever()
