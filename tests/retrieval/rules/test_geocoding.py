import asyncio
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kibitz.cli.services import running
from kibitz.contracts.v1.geocoding_rpc import GeocodingClient
from kibitz.shared.agents.agent import GeocoderSpec
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.bus.payer import charged_to
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.shared.web.geocoding import Geocoding
from tests.support.plugin_host import eventually
from tests.support.rules import refuse, towns, want

PLACES = {"old mill, marlow": (44.93, 10.0), "paris, marlow": (48.85, 2.35)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        self.server.queries.append(query)
        self.server.let_go.wait(30)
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
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 256)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.fault, server.let_go = [], None, threading.Event()
        server.let_go.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
async def town(server):
    settings = Settings(data_dir=os.environ["KIBITZ_DATA_DIR"])
    async with Host.open(settings) as host, running(host, ["state"]), Runtime("retrieval", host) as runtime:

        def town(provider="nominatim", key_variable="GOOGLE_API_KEY", **spec):
            url = f"http://127.0.0.1:{server.server_port}"
            geocoder = GeocoderSpec(provider=provider, url=url, api_key_variable=key_variable, requests_per_second=1000)
            return towns(geocoder=geocoder, geocoding=Geocoding(runtime.client(GeocodingClient)), **spec)

        yield town


@pytest.mark.parametrize("provider", ["nominatim", "google"])
async def test_a_place_that_the_catalog_lacks_is_looked_up_once(server, town, provider):
    shop = town(provider, region="Marlow")
    assert (await shop.revise("where", "", "Old Mill")).status == "specific"
    assert await shop.certain(want("where", "within 1 km of old mill")) == {"edge"}
    assert len(server.queries) == 1
    assert server.queries[0].get("key") == ("test-key" if provider == "google" else None)


async def test_the_catalogs_own_places_are_not_sent_anywhere(server, town):
    shop = town()
    statuses = [(await shop.revise("where", "", place)).status for place in ("Marlow", "Alder Avenue")]
    assert (statuses, server.queries) == (["valid", "specific"], [])


@pytest.mark.parametrize("place", ["Paris", "Nowhere At All"])
async def test_a_place_that_is_far_away_or_not_found_is_refused(server, town, place):
    assert (await town(region="Marlow").revise("where", "", place)).refused


@pytest.mark.parametrize("fault", [(500, ""), (429, ""), (200, "<html>"), (200, '{"error": 1}'), (200, "[1]")])
async def test_a_failure_leaves_the_catalogs_own_knowledge(server, town, fault):
    server.fault = fault
    shop = town()
    assert (await shop.revise("where", "", "Old Mill, Marlow")).status == "valid"
    assert "look that place up just now" in (await shop.revise("where", "", "Old Mill")).reply
    selection = await shop.select(want("where", "Old Mill"))
    assert selection.allowed.all()
    assert selection.unknown(0) == ["where"]
    assert len(server.queries) == 1


async def test_one_agents_refused_key_is_named_and_stops_no_other_agent(server, town, caplog):
    server.fault = (200, json.dumps({"status": "REQUEST_DENIED", "results": []}))
    assert (await town("google", "OLD_KEY", region="Marlow").revise("where", "", "Old Mill")).status != "specific"
    assert "OLD_KEY" in caplog.text
    server.fault = None
    assert (await town("google", region="Marlow").revise("where", "", "Old Mill")).status == "specific"


async def test_agents_share_the_answers_and_a_step_may_need_several(server, town):
    places = [want("where", "within 1 km of old mill"), refuse("where", "Paris")]
    assert [await town(region="Marlow").allowed(*places) for _ in range(2)] == [{"edge", "unmapped"}] * 2
    assert sorted(query["q"] for query in server.queries) == sorted(PLACES)


async def test_people_who_wait_for_the_geocoder_hold_up_nobody(server, town, monkeypatch):
    monkeypatch.setattr("kibitz.retrieval.rules.location.geocoding._TIMEOUT_SECONDS", 60)
    shop, people = town(region="Marlow"), os.cpu_count() + 3

    async def ask(person, place):
        with charged_to(person):
            return await shop.certain(want("where", place))

    server.let_go.clear()
    waiting = asyncio.gather(*(ask(f"person {n}", "within 1 km of old mill") for n in range(people)))
    try:
        await eventually(lambda: len(server.queries) == people)
        assert await ask("bystander", "San Telmo") == {"away"}
        assert not waiting.done()
    finally:
        server.let_go.set()
    assert await waiting == [{"edge"}] * people
