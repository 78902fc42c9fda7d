import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kibitz.shared.authoring.manifest import sources
from kibitz.shared.platform.errors import InvalidInputError

ITEMS = b"name,price\nTea,3\nMug,4\n"


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.send_response({"/moved": 302, "/gone": 404}.get(path, 200))
        self.send_header("Location", "/export")
        self.send_header("Content-Length", str(len(ITEMS) + (100 if path == "/cut" else 0)))
        self.end_headers()
        self.wfile.write(ITEMS)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def url():
    with HTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_items_come_from_a_url_that_is_fetched_again(load_yaml, url):
    bundle = load_yaml(f"catalog:\n  items: {url}/moved\n  refresh_seconds: 60")
    assert ([item.name for item in bundle.items], bundle.refresh_seconds) == (["Tea", "Mug"], 60)


@pytest.mark.parametrize(("path", "message"), [("/gone", "answered 404"), ("/cut", "the download failed")])
def test_a_failed_download_names_its_cause_and_not_its_secret(load_yaml, url, path, message):
    with pytest.raises(InvalidInputError, match=message) as raised:
        load_yaml(f"catalog:\n  items: {url}{path}?key=s3cret")
    assert "s3cret" not in str(raised.value)


def test_a_download_stops_at_the_limit(url):
    with pytest.raises(InvalidInputError, match="larger than"):
        sources.download(f"{url}/export", limit=10)


def test_a_document_from_a_url_is_cited_without_its_secret(load_yaml, url):
    bundle = load_yaml(f"knowledge: {url}/export?key=s3cret\ncatalog: [{{name: Tea}}]")
    assert (bundle.sections[0].source, bundle.refresh_seconds) == (f"{url}/export", 3600)


def test_a_failed_load_names_the_files_that_could_mend_it(load_yaml, tmp_path):
    with pytest.raises(sources.LoadError) as raised:
        load_yaml("resource: later.txt")
    assert tmp_path / "later.txt" in raised.value.files
