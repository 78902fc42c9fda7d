import csv
from pathlib import Path

import pytest

from tests.support.deployment import Deployment
from tests.support.model_server import ModelServer
from tests.support.otlp import OtlpReceiver

AGENTS = Path(__file__).parent / "agents"


@pytest.fixture(scope="session")
def agents():
    return AGENTS


@pytest.fixture(scope="session")
def reviews():
    """Each item's reviews, as one text."""
    texts = {}
    for row in csv.DictReader((AGENTS / "reviews.csv").read_text().splitlines()):
        texts[row["item_id"]] = f"{texts.get(row['item_id'], '')}\n{row['text']}"
    return texts


@pytest.fixture(scope="module")
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def traces():
    with OtlpReceiver() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def deploy(request, tmp_path_factory):
    """A function that gives a deployment of the test agents, not yet started."""

    def deployment(kind, environment):
        if kind == "distributed":
            environment = environment | {
                "KIBITZ_NATS_URL": request.getfixturevalue("module_nats_url"),
                "KIBITZ_DATABASE_URL": request.getfixturevalue("new_database")(),
            }
        return Deployment(tmp_path_factory.mktemp(kind), [AGENTS], environment)

    return deployment
