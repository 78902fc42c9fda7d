import json

import pytest

from kibitz.shared.authoring.load import load_agent
from kibitz.shared.authoring.manifest.sources import SyncState
from kibitz.shared.authoring.sites import client
from tests.support.sites import Site


@pytest.fixture
def load_shop(tmp_path):
    """Loads a manifest with these tables, and with the keywords as its other `catalog` keys."""

    def load(items, reviews=None, language="en", **keys):
        (tmp_path / "items.csv").write_text(items, encoding="utf-8")
        if reviews is not None:
            (tmp_path / "reviews.csv").write_text(reviews, encoding="utf-8")
            keys["reviews"] = "reviews.csv"
        manifest = {"language": language, "catalog": {"items": "items.csv", **keys}}
        (tmp_path / "shop.json").write_text(json.dumps(manifest))
        return load_agent(tmp_path / "shop.json")

    return load


@pytest.fixture
def load_yaml(tmp_path):
    def load(text):
        (tmp_path / "agent.yaml").write_text(text, encoding="utf-8")
        return load_agent(tmp_path / "agent.yaml")

    return load


class Syncs:
    """Loads one manifest again and again, each time as a new process would."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *entries):
        if entries:
            (self.folder / "desk.json").write_text(json.dumps({"knowledge": entries}))
        self.bundle = load_agent(self.folder / "desk.json", SyncState(self.folder / ".data"))
        self.told = "\n".join(self.bundle.warnings)
        return {section.title.partition(" > ")[0] for section in self.bundle.sections}


@pytest.fixture
def sync(tmp_path):
    """Gives the documents' titles."""
    return Syncs(tmp_path)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", (0,))
    with Site() as site:
        yield site
