"""A deployment whose parts come up in the worst order, with two replicas that could each embed the catalog."""

import time
from collections import Counter
from contextlib import ExitStack

import pytest

from kibitz.cli.services import SERVICES
from scripts import servers
from tests.support.deployment import Deployment, eventually
from tests.support.web_server import WebServer

pytestmark = pytest.mark.slow


def embeddings(visit):
    texts = visit.json["input"]
    time.sleep(2 * any("freshest" in text for text in texts))  # Long enough for the other replica to come by.
    return {
        "data": [{"index": index, "embedding": [1, len(text), text.count("e")]} for index, text in enumerate(texts)]
    }


@pytest.fixture(scope="module")
def encoder():
    with WebServer() as server:
        server.pages["/v1/embeddings"] = embeddings
        yield server


@pytest.fixture(scope="module")
def kibitz(tmp_path_factory, agents, encoder):
    folder = tmp_path_factory.mktemp("starting")
    try:
        nats, postgres = servers.nats_node(folder / "nats"), servers.postgres_node(folder / "postgres", "-F")
    except servers.NotInstalledError as error:
        pytest.skip(str(error))
    addresses = {"KIBITZ_NATS_URL": nats.url, "KIBITZ_DATABASE_URL": postgres.url}
    replicas = dict.fromkeys(SERVICES, 1) | {"retrieval": 2, "http": 2}
    kibitz = Deployment(folder, [agents], addresses | {"KIBITZ_ENCODER": f"{encoder.url}/v1#counting"}, replicas)
    early = [name for names in kibitz.replicas.values() for name in names if name != "state"]
    services = [name for name in early if not name.startswith("http")]

    with ExitStack() as late_servers, ExitStack() as processes:
        processes.push(kibitz)
        for name in early:
            kibitz.start(name)
        eventually(lambda: all("NATS" in kibitz.log(name) for name in early))
        late_servers.enter_context(nats)
        eventually(lambda: all("Ready" in kibitz.log(name) for name in services))
        kibitz.start("state")
        eventually(lambda: "Waiting for KIBITZ_DATABASE_URL" in kibitz.log("state"))
        late_servers.enter_context(postgres)
        kibitz.wait_until_ready()
        yield kibitz


def test_services_wait_for_the_bus_the_database_and_its_schema(kibitz):
    result = kibitz.chat("eateries").say("Italian in Oakford")
    assert result["action"] == "recommend"
    assert not [name for name in kibitz.processes if '"level": "error"' in kibitz.log(name)]


def test_a_catalog_is_embedded_once_for_both_replicas(kibitz, encoder):
    def recommends():
        return kibitz.chat("eateries").say("Japanese in Oakford")["action"] == "recommend"

    kibitz.stop("retrieval")
    assert recommends()
    kibitz.start("retrieval")
    kibitz.wait_until_ready()
    kibitz.stop("retrieval-2")
    assert recommends()

    embedded = Counter(text for visit in encoder.visits for text in visit.json["input"] if "freshest" in text)
    assert set(embedded.values()) == {1}
