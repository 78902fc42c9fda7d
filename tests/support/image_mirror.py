"""Serves a build what scripts/fetch_image_parts.py fetched: wheels, Debian packages, and the encoder as a hub would."""

import hashlib
import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from scripts.fetch_image_parts import ENCODER, PARTS


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith("/api/models/"):
            return super().do_GET()
        files = [file for file in ENCODER.resolve().rglob("*") if file.is_file()]
        names = [str(file.relative_to(ENCODER.resolve())) for file in files]
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(
            json.dumps([{"type": "file", "path": name, "size": 0, "oid": ""} for name in names]).encode()
        )

    def translate_path(self, path):
        _, of_model, revision_and_file = path.partition("/resolve/")
        return super().translate_path(f"/{ENCODER.name}/{revision_and_file.partition('/')[2]}" if of_model else path)

    def end_headers(self):
        self.send_header("X-Repo-Commit", ENCODER.resolve().name)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def image_mirror(address):
    """Gives its URL."""
    with ThreadingHTTPServer((address, 8099), partial(_Handler, directory=PARTS)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{address}:{server.server_port}"
        server.shutdown()
