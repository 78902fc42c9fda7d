import asyncio

import pytest
import sqlalchemy as sa

from kibitz.contracts.v1.geocoding_pb2 import GeocoderAnswer, PermitRequest
from kibitz.contracts.v1.geocoding_rpc import GeocodingClient
from kibitz.shared.platform.bus.payer import charged_to
from kibitz.shared.platform.errors import RateLimitedError
from kibitz.shared.web.fetch import FetchError
from kibitz.shared.web.geocoding import Geocoding, nominatim_search
from kibitz.state import geocoding
from kibitz.state.geocoding import GeocodingService
from kibitz.state.privacy.erasure import erase_user
from kibitz.state.tables import geocoder_answers, geocoder_queues
from tests.support.web_server import Page, WebServer

HOME = [{"lat": "45.1", "lon": "10.2", "display_name": "12 Alder Avenue, Marlow"}]


@pytest.fixture
def site():
    with WebServer() as site:
        site.pages["/search"] = HOME
        yield site


@pytest.fixture
def queue(runtime):
    return runtime.client(GeocodingClient)


@pytest.fixture
def look_up(queue, site, clock):
    async def look_up(text):
        clock.now += 2
        return await Geocoding(queue).look_up(nominatim_search(site.url, {"q": text}, 1), 30)

    return look_up


async def rows(runtime, table):
    return await runtime.database.read(lambda db: db.execute(sa.select(table)).all())


async def test_the_queue_is_short_and_shared_and_a_late_caller_crowds_nobody(queue, clock):
    async def wait_of(person, **more):
        with charged_to(person):
            try:
                request = PermitRequest(server="maps", digest=person, interval_seconds=1, **more)
                return (await queue.request_permit(request)).wait_seconds
            except RateLimitedError:
                return "refused"

    assert [await wait_of("ann") for _ in range(4)] == [0, 1, 2, "refused"]
    others = await asyncio.gather(*map(wait_of, ["bob", "cy", "di", "ed", "flo"]))
    assert sorted(others, key=str) == [3, 4, 5, "refused", "refused"]
    clock.now += 1.75
    assert await wait_of("ann", has_waited=True) == 0
    clock.now += 0.25
    assert await wait_of("ann", has_waited=True) == 0.75


def test_the_public_server_has_one_queue_whatever_a_manifest_says():
    urls = [None, "http://NOMINATIM.openstreetmap.org:80/", "https://nominatim.osm.org"]
    requests = [nominatim_search(url, {"q": "a"}, 50).permit_request() for url in urls]
    assert {(each.server, each.interval_seconds) for each in requests} == {("nominatim.openstreetmap.org", 1.1)}
    assert nominatim_search("http://maps.test", {"q": "a"}, 50).permit_request().interval_seconds < 0.03


async def test_answers_are_unreadable_and_go_with_age_or_an_erasure(runtime, look_up, queue, site, clock):
    assert [await look_up("12 Alder Avenue") for _ in range(2)] == [HOME, HOME]
    (stored,) = await rows(runtime, geocoder_answers)
    assert len(site.visits) == 1
    assert "Alder" not in repr([stored, await rows(runtime, geocoder_queues)])

    clock.now += geocoding.KEPT_SECONDS
    await look_up("12 Alder Avenue")
    assert len(site.visits) == 2

    await runtime.database.transact(lambda db: erase_user(db, "ann", clock()))
    await queue.cache_answer(GeocoderAnswer(digest=stored.digest, encrypted=stored.encrypted))
    assert await rows(runtime, geocoder_answers) == []


async def test_the_cache_keeps_the_newest_answers_that_fit(runtime, look_up, clock, monkeypatch):
    for text in "abcd":
        await look_up(text)
    stored = sorted(await rows(runtime, geocoder_answers), key=lambda row: row.asked_at)

    async def kept():
        await GeocodingService(runtime).trim()
        return set(await rows(runtime, geocoder_answers))

    monkeypatch.setattr(geocoding, "MAX_ANSWERS", 3)
    assert await kept() == set(stored[1:])
    monkeypatch.setattr(geocoding, "MAX_BYTES", 2 * len(stored[0].encrypted))
    assert await kept() == set(stored[2:])
    clock.now += geocoding.KEPT_SECONDS
    assert (await kept(), await rows(runtime, geocoder_queues)) == (set(), [])


async def test_a_failing_server_is_left_alone_but_one_bad_query_stops_nobody(look_up, site, clock):
    site.pages["/search"] = Page("No: secret street", 400)
    with pytest.raises(FetchError, match="answered 400, with no list of places"):
        await look_up("secret street")
    site.pages["/search"] = HOME
    await look_up("known")
    site.pages["/search"] = Page("", 429, {"Retry-After": "100"})
    with pytest.raises(FetchError, match="429"):
        await look_up("new")
    site.pages["/search"] = []
    with pytest.raises(RateLimitedError, match="another 98 s"):
        await look_up("new")
    assert await look_up("known") == HOME
    clock.now += 100
    assert (await look_up("new"), len(site.visits)) == ([], 4)
