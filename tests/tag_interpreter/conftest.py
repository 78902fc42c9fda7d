import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import sqlalchemy as sa

from kibitz.state.migrations.upgrade import upgrade
from tests.support.interpreter import Bench


@pytest.fixture(scope="session")
def migrated_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    with sa.create_engine(f"sqlite:///{folder}/kibitz.db", poolclass=sa.NullPool).begin() as connection:
        upgrade(connection)
    return folder


@pytest.fixture
async def bench(tmp_path, monkeypatch, migrated_data):
    shutil.copytree(migrated_data, os.environ["KIBITZ_DATA_DIR"])
    # Reading the system's certificates would be half of a test's time, and loopback needs none.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    async with Bench(tmp_path) as bench:
        yield bench


class _Wiki(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        wiki, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        wiki.requests.append(query | {"agent": self.headers["User-Agent"]})
        status, content = wiki.failure or (200, json.dumps({"query": {"pages": self._pages(query)}}).encode())
        self.send_response(status)
        self.send_header("Retry-After", "600")
        self.end_headers()
        self.wfile.write(content)

    def _pages(self, query):
        pages = self.server.pages
        if title := query.get("titles"):
            return [{"title": title, "extract": pages[title]} if title in pages else {"title": title, "missing": True}]
        wanted = set(query["gsrsearch"].lower().split())
        return [{"title": title, "extract": text} for title, text in pages.items() if wanted & {*title.lower().split()}]


@pytest.fixture
def wiki():
    """A MediaWiki API on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Wiki) as server:
        server.pages, server.requests, server.failure = {}, [], None
        server.tag = {"wikipedia": {"url": f"http://127.0.0.1:{server.server_port}/w/api.php", "contact": "me@a.test"}}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
