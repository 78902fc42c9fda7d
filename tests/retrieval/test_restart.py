import shutil

import pytest

from kibitz.cli.embedded import embedded
from kibitz.cli.environment import DEMO
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings

CHAT = [
    "Itallian food, somewhere romantic and not noisy",
    "Does it have outdoor seating? How much is it?",
    "Are the portions big?",
    "Pizza instead, anywhere, good for kids",
]


async def replies(settings, manifest, user):
    async with embedded(settings, [manifest]) as runtime:
        turns = [await TurnClient(runtime).take(private_message("demo", user, "chat", text)) for text in CHAT]
    compared = {"intents": True, "action": True, "items": True, "state": {"hard", "soft", "excluded", "current"}}
    return [turn_result(turn).model_dump(include=compared) for turn in turns]


@pytest.mark.slow
async def test_a_restart_answers_alike_from_what_was_kept_until_the_catalog_changes(tmp_path, monkeypatch):
    settings, manifest = Settings(data_dir=tmp_path / "data"), tmp_path / "demo" / DEMO.name
    shutil.copytree(DEMO.parent, manifest.parent)
    first = await replies(settings, manifest, "ada")
    assert first[0]["items"]
    with monkeypatch.context() as patch:
        patch.delattr(AgentDirectory, "reviews")
        assert await replies(settings, manifest, "ben") == first

    name, items = first[0]["items"][0]["name"], manifest.with_name("items.csv")
    for file in (items, manifest.with_name("reviews.csv")):
        file.write_text(file.read_text().replace(name, "The Renamed"))
    assert "The Renamed" in [item["name"] for item in (await replies(settings, manifest, "cy"))[0]["items"]]
