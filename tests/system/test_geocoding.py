import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise

import pytest
import yaml

from tests.support.deployment import Deployment
from tests.support.model_server import ModelServer, calling
from tests.support.web_server import WebServer

pytestmark = pytest.mark.long

ITEMS = "id,name,address,city,latitude,longitude\n1,Copper Kettle,5 Dunmore Road,Marlow,45,10\n"


def test_two_servers_keep_one_pace_and_one_cache_for_catalogs_and_plugins(tmp_path):
    arrivals = []

    def search(_):
        arrivals.append(time.monotonic())
        return [{"name": "Mill", "display_name": "Mill, Marlow", "lat": "45", "lon": "10"}]

    with ExitStack() as stack:
        site, model = stack.enter_context(WebServer()), stack.enter_context(ModelServer("Done."))
        site.pages["/search"] = search
        catalog = {"items": "items.csv", "geocoder": {"provider": "nominatim", "url": site.url}}
        manifests = {
            "cafes": {"catalog": catalog},
            "guide": {"plugins": {"places": {"url": site.url}}},
        }
        (tmp_path / "items.csv").write_text(ITEMS)
        for name, manifest in manifests.items():
            (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
        environment = {"OPENAI_BASE_URL": model.url, "KIBITZ_MODEL": "scripted"}
        both = stack.enter_context(Deployment(tmp_path, sorted(tmp_path.glob("*.yaml")), environment, {"serve": 2}))

        def find(port, place):
            asked = {"query": "cafe", "constraints": {"location": [place]}}
            return both.http.post(f"http://127.0.0.1:{port}/v1/agents/cafes/search", json=asked).json()["items"]

        model.script(calling(("places_nearby", {"what": "pharmacy", "near": "the square"})))
        with ThreadPoolExecutor() as threads:
            guided = threads.submit(both.chat("guide").say, "Where is a pharmacy?")
            found = list(threads.map(find, both.ports, ["Old Mill", "Water Tower"]))
            assert guided.result()["text"] == "Done."
        assert [len(items) for items in found] == [1, 1]
        assert "Mill, Marlow" in model.requests[-1].messages[-1]["content"]
        assert list(map(find, both.ports, ["Water Tower", "Old Mill"])) == found

    assert len(arrivals) == 4
    # A busy machine can hold up one request on its way.
    assert min(later - earlier for earlier, later in pairwise(arrivals)) > 0.5
