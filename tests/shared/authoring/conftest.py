import json

import pytest

from kibitz.shared.authoring.load import load_agent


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
