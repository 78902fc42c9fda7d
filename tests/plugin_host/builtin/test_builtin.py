import asyncio
import base64
import json
import os
import sys
import threading
import time
from itertools import pairwise

import pytest

from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from tests.support.model_server import calling
from tests.support.plugin_host import eventually
from tests.support.web_server import Page, WebServer, redirect

pytestmark = pytest.mark.slow

PNG = b"\x89PNG\r\n\x1a\n and pixels"
ANOTHER_REPLICA = """
import asyncio, sys
from kibitz.contracts.v1.geocoding_rpc import GeocodingClient
from kibitz.shared.web.geocoding import Geocoding, nominatim_search
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.state.geocoding import start

async def main():
    async with Host.open(Settings()) as host, Runtime("state", host) as runtime:
        await start(runtime)
        input("ready\\n")
        for place in ("the mill", "the square"):
            search = nominatim_search(sys.argv[1], {"q": place, "limit": "1", "accept-language": "en"}, 1)
            print((await Geocoding(runtime.client(GeocodingClient)).look_up(search, 30))[0]["display_name"])

asyncio.run(main())
"""


async def test_search_with_searxng(workshop):
    found = {"title": "Tides", "url": "https://example.com/tides", "content": "High at noon.", "engine": "any"}
    workshop.site.pages["/search"] = {"results": [found] * 3}
    await workshop.agent(plugins={"web_search": {"url": workshop.site.url, "results": 1}})
    for tool, category in (("web_search", "general"), ("news_search", "news")):
        result = await workshop.call(tool, {"query": "tides & moon"})
        assert json.loads(result.text) == [{"title": "Tides", "link": found["url"], "snippet": "High at noon."}]
        assert workshop.site.visits[-1].query == {
            "q": "tides & moon",
            "format": "json",
            "categories": category,
            "language": "en",
        }


async def test_search_with_serpapi(workshop, monkeypatch):
    monkeypatch.setenv("SERPAPI_KEY", "hush-hush")
    story = {"title": "Storm", "link": "https://example.com/?key=hush-hush", "date": "today"}
    workshop.site.pages["/search.json"] = lambda visit: {"news_results" if "tbm" in visit.query else "other": [story]}
    await workshop.agent(plugins={"web_search": {"provider": "serpapi", "url": workshop.site.url}})
    result = await workshop.call("news_search", {"query": "storm"})
    assert json.loads(result.text) == [story | {"link": "https://example.com/?key=[secret]"}]
    assert workshop.site.visits[0].query["api_key"] == "hush-hush"


async def test_one_persons_heavy_pages_hold_up_nobody_elses(workshop):
    site, let_go, begun = workshop.site, threading.Event(), []
    page = Page(b"<html><p>Open daily.</p></html>", headers={"Content-Type": "text/html"})
    site.pages |= {"/heavy": lambda visit: begun.append(visit) or (let_go.wait(100) and page), "/light": page}
    await workshop.agent(plugins={"read_page": {"allow": site.url}}, tool_seconds=200)
    heavy = asyncio.gather(*(workshop.call("read_page", {"url": f"{site.url}/heavy"}) for _ in range(6)))
    try:
        await eventually(lambda: len(begun) >= 2)
        light = workshop.call("read_page", {"url": f"{site.url}/light"}, user="bob")
        assert (await asyncio.wait_for(light, 12)).text == "Open daily."
    finally:
        let_go.set()
    assert [result.text for result in await heavy] == ["Open daily."] * 6


async def test_a_page_is_read_in_parts_and_only_where_the_owner_allows(workshop):
    site = workshop.site
    page = f"<html><script>hidden()</script><h1>Café</h1><p>{'Open daily. ' * 10}Closed in May.</p></html>"
    site.pages["/"] = Page(page.encode("latin-1"), headers={"Content-Type": "text/html; charset=latin-1"})
    await workshop.agent(plugins={"read_page": {"allow": site.url, "characters": 100}})
    first = (await workshop.call("read_page", {"url": site.url})).text
    assert first.startswith("Café\n\nOpen daily.")
    assert first.endswith("Go on with start=100.]")
    assert (await workshop.call("read_page", {"url": site.url, "start": 100})).text.endswith("Closed in May.")
    with WebServer() as other:
        site.pages["/away"] = redirect(other.url)
        for url in (other.url, f"{site.url}/away"):
            assert "private address" in (await workshop.call("read_page", {"url": url})).text
        assert other.visits == []


async def test_places_are_within_the_distance_and_nearest_first(workshop):
    def place(name, latitude):
        return {"name": name, "display_name": f"{name}, Town", "lat": str(latitude), "lon": "10", "extratags": None}

    nearby = [place("Far", 50.05), place("Near", 50.01), place("Nearest", 50.001)]
    workshop.site.pages["/search"] = lambda visit: nearby if "viewbox" in visit.query else [place("Square", 50)]
    await workshop.agent(plugins={"places": {"url": workshop.site.url, "requests_per_second": 1000}})
    found = json.loads((await workshop.call("places_nearby", {"what": "pharmacy", "near": "the square"})).text)
    assert [(each["name"], each["kilometres"]) for each in found["places"]] == [("Nearest", 0.11), ("Near", 1.11)]


async def test_places_share_their_pace_and_cache_with_another_process(workshop):
    site, arrivals = workshop.site, []
    square = {"display_name": "Square", "lat": "50", "lon": "10"}
    site.pages["/search"] = lambda _: arrivals.append(time.monotonic()) or [square]
    await workshop.agent(plugins={"places": {"url": site.url}})
    pipe, environment = (
        asyncio.subprocess.PIPE,
        {**os.environ, "KIBITZ_DATA_DIR": str(workshop.runtime.settings.data_dir)},
    )
    other = await asyncio.create_subprocess_exec(
        sys.executable, "-c", ANOTHER_REPLICA, site.url, stdin=pipe, stdout=pipe, env=environment
    )
    await asyncio.gather(other.stdout.readline(), workshop.host.list_switches(workshop.tool_user()))
    arguments = {"what": "pharmacy", "near": "the square"}
    (printed, _), result = await asyncio.gather(other.communicate(b"\n"), workshop.call("places_nearby", arguments))
    assert (printed.split(), json.loads(result.text)["near"]) == ([b"Square"] * 2, "Square")
    assert sorted(visit.query["q"] for visit in site.visits) == ["pharmacy", "the mill", "the square"]
    # A busy machine can hold up one request on its way.
    assert min(later - earlier for earlier, later in pairwise(arrivals)) > 0.5


async def test_an_image_is_given_to_the_person_and_a_stranger_gets_no_key(workshop, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hush-hush")
    site = workshop.site
    site.pages["/image"] = PNG
    await workshop.agent(plugins={"make_image": {"url": f"{site.url}/v1"}})
    for image in ({"b64_json": base64.b64encode(PNG).decode()}, {"url": f"{site.url}/image"}):
        site.pages["/v1/images/generations"] = {"data": [image]}
        (file,) = (await workshop.use("make_image", prompt="A heron")).files
        assert (file.media_type, await workshop.content(file)) == ("image/png", PNG)
    assert site.visits[0].json == {"prompt": "A heron", "model": "gpt-image-2.6-flare"}
    assert "Authorization" not in site.visits[0].headers


async def test_a_refused_image_names_the_reason_and_the_setting(workshop, monkeypatch):
    monkeypatch.setenv("IMAGES_KEY", "hush-hush")
    options = {"url": workshop.site.url, "api_key_variable": "IMAGES_KEY", "size": "9x9", "quality": "max"}
    await workshop.agent(plugins={"make_image": options})
    for status, error, advice in [
        (404, {"message": "It is shut down.", "code": "model_not_found"}, "`model` (now gpt-image-2.6-flare)"),
        (400, {"message": "Not for this model and quality.", "param": "size"}, "`size` (now 9x9)"),
        (400, {"message": "Unknown quality."}, "`quality` (now max)"),
        (401, {"message": "Wrong key for this model."}, "the key in IMAGES_KEY"),
        (404, {"message": "No such page."}, "set `url`"),
        (400, {"message": "The model will not draw that.", "code": "moderation_blocked"}, ""),
    ]:
        workshop.site.pages["/images/generations"] = Page({"error": error}, status)
        reason, _, given = (await workshop.call("make_image", {"prompt": "A heron"})).text.partition("\n")
        assert reason == f"The image server answered {status}: {error['message']}"
        assert advice in given if advice else not given


async def test_an_image_counts_as_a_model_call_and_stops_at_the_cap(workshop):
    workshop.site.pages["/v1/images/generations"] = {"data": [{"b64_json": base64.b64encode(PNG).decode()}]}
    await workshop.boot(daily_model_calls=1)
    await workshop.agent(plugins={"make_image": {"url": f"{workshop.site.url}/v1"}})
    results = [await workshop.call("make_image", {"prompt": "A heron"}) for _ in range(2)]
    assert ["daily cap" in each.text for each in results] == [False, True]
    assert len(workshop.site.visits) == 1


async def test_a_misspelt_option_is_named(workshop):
    await workshop.agent(plugins={"make_image": {"sise": "large"}})
    assert "`sise`: Extra inputs" in (await workshop.host.list_switches(workshop.tool_user())).notices[0]


async def test_a_question_about_an_upload_gets_its_passages(workshop):
    await workshop.boot("retrieval")
    await workshop.agent(plugins="ask_file")
    assert "No document" in (await workshop.call("ask_file", {"question": "When is the rent due?"})).text
    message = workshop.message("Have a look at this.")
    upload = PutFileRequest(room=message.room, user="ann", name="lease.txt", content=b"Rent is due on the fifth.")
    message.options.attachments.append(await workshop.runtime.client(StateClient).put_file(upload))
    workshop.model.script(calling(("ask_file", {"question": "When is the rent due?", "file": "Lease"})))
    await workshop.take(message)
    assert workshop.asked.messages[-1]["role"] == "tool"
    assert "due on the fifth" in workshop.told
