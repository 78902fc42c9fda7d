"""Runs docs/plugins.md."""

import re
import tomllib
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs/plugins.md"


@pytest.fixture
def files(workshop):
    blocks = re.findall(r"```\w+\n# (\S+)\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    return {name: workshop.write(name, text) for name, text in blocks}


async def test_the_tutorial_s_plugin_has_a_tool_and_a_listener(workshop, files):
    assert (await workshop.publish(files["waiter.yaml"])).warnings == []
    (receipt,) = (await workshop.use("split_bill", total=90, people=4)).files
    assert workshop.told == "Each pays 24.75."
    assert await workshop.content(receipt) == b"4 x 24.75\n"
    assert "The usual tip here is 10%." in workshop.asked.prompt
    assert workshop.asked.body["tools"][0]["function"]["parameters"] == {
        "type": "object",
        "properties": {
            "total": {"type": "number", "description": "The bill before the tip."},
            "people": {"type": "integer", "default": 2},
        },
        "required": ["total"],
        "additionalProperties": False,
    }
    assert (await workshop.call("split_bill", {"total": 5, "people": 0})).text == "At least one person must pay."


async def test_it_is_found_by_its_entry_point(workshop, files, monkeypatch):
    ((group, points),) = tomllib.loads(files["pyproject.toml"].read_text())["project"]["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    workshop.write("bills-1.0.dist-info/entry_points.txt", "\n".join(lines))
    workshop.write("bills-1.0.dist-info/METADATA", "Name: bills\nVersion: 1.0")
    monkeypatch.syspath_prepend(workshop.folder)
    monkeypatch.setenv("PYTHONPATH", str(workshop.folder))
    await workshop.agent(plugins="bills")
    assert (await workshop.use("split_bill", total=10)).files
    assert workshop.told == "Each pays 5.00."


async def test_the_base_tool_runs(workshop, files):
    await workshop.agent(plugins="letters.py")
    assert (await workshop.call("count_letter", {"word": "Strawberry", "letter": "r"})).text == "3"
