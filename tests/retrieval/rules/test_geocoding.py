import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kibitz.retrieval.rules.location.geocoding import GeocoderUnavailableError, Geocoding
from kibitz.shared.agents.agent import Geocoder
from tests.support.rules import towns, want

PLACES = {"old mill, marlow": (44.93, 10.0), "paris, marlow": (48.85, 2.35)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        self.server.queries.append(query)
        points = [point for name, point in PLACES.items() if name == query.get("q", query.get("address"))]
        if "address" in query:
            results = [
                {"formatted_address": "There", "geometry": {"location": {"lat": lat, "lng": lon}}}
                for lat, lon in points
            ]
            body = {"status": "OK" if results else "ZERO_RESULTS", "results": results}
        else:
            body = [{"lat": lat, "lon": lon, "display_name": "There"} for lat, lon in points]
        status, text = self.server.fault or (200, json.dumps(body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GOOGLE_API_KEY", "test-key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.fault = [], None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def geocoder(server, provider="nominatim", rate=1000):
    return Geocoder(provider=provider, url=f"http://127.0.0.1:{server.server_port}", requests_per_second=rate)


@pytest.mark.parametrize("provider", ["nominatim", "google"])
async def test_a_place_that_the_catalog_lacks_is_looked_up_once(server, provider):
    shop = towns(region="Marlow", geocoder=geocoder(server, provider))
    assert (await shop.revise("where", "", "Old Mill")).status == "specific"
    assert await shop.certain(want("where", "within 1 km of old mill")) == {"edge"}
    assert len(server.queries) == 1
    assert server.queries[0].get("key") == ("test-key" if provider == "google" else None)


async def test_the_catalogs_own_places_are_not_sent_anywhere(server):
    shop = towns(geocoder=geocoder(server))
    statuses = [(await shop.revise("where", "", place)).status for place in ("Marlow", "Alder Avenue")]
    assert (statuses, server.queries) == (["valid", "specific"], [])


@pytest.mark.parametrize("place", ["Paris", "Nowhere At All"])
async def test_a_place_that_is_far_away_or_not_found_is_refused(server, place):
    assert (await towns(region="Marlow", geocoder=geocoder(server)).revise("where", "", place)).refused


@pytest.mark.parametrize("fault", [(500, ""), (429, ""), (200, "<html>"), (200, '{"error": 1}'), (200, "[1]")])
async def test_a_failure_leaves_the_catalogs_own_knowledge(server, fault):
    server.fault = fault
    shop = towns(geocoder=geocoder(server))
    assert (await shop.revise("where", "", "Old Mill, Marlow")).status == "valid"
    selection = await shop.select(want("where", "Old Mill"))
    assert selection.allowed.all()
    assert selection.unknown(0) == ["where"]
    assert len(server.queries) == 1


def test_requests_are_spaced_and_a_long_queue_is_refused(server):
    waits = []
    geocoding = Geocoding(geocoder(server, rate=0.5), clock=lambda: 0, sleep=waits.append)
    assert [geocoding.find(query) for query in ("a", "b", "a")] == [None, None, None]
    with pytest.raises(GeocoderUnavailableError):
        geocoding.find("c")
    assert (waits, len(server.queries)) == ([0, 2], 2)


def test_a_failure_is_not_remembered_as_an_answer(server):
    now = [0]
    geocoding = Geocoding(geocoder(server), clock=lambda: now[0], sleep=lambda _: None)
    server.fault = (503, "")
    with pytest.raises(GeocoderUnavailableError):
        geocoding.find("old mill, marlow")
    server.fault, now[0] = None, 60
    assert geocoding.find("old mill, marlow") == (44.93, 10.0)
