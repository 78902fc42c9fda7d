import asyncio
import json
import subprocess

import pytest

from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.turns.transcripts import may_be_exported
from tests.support.deployment import KIBITZ

REQUEST = "<llmi:request>SELECT 6 * 7 AS n</llmi:request>"


async def export(*agents):
    return await asyncio.to_thread(subprocess.run, [KIBITZ, "dataset", *agents], capture_output=True, text=True)


@pytest.mark.slow
async def test_only_tag_turns_of_willing_agents_and_never_discords_are_exported(bench):
    await bench.start(tags=["database"], dataset=True)
    await bench.publish("shy", tags=["database"])
    await bench.say("¿6 × 7?", f"{REQUEST} It is 41.", "It is 42.")
    await bench.say("Hello", "Hi", conversation="no tags")
    await bench.say("From Discord", REQUEST, "42", user="discord:1")
    await bench.say("To the other agent", REQUEST, "42", agent="shy")

    exported, refused = await asyncio.gather(export(), export("shy"))
    (chat,) = map(json.loads, exported.stdout.splitlines())
    assert [message["role"] for message in chat["messages"]] == ["system", "user", "assistant", "user", "assistant"]
    _, question, asked, result, answer = (message["content"] for message in chat["messages"])
    assert (question, asked, answer) == ("¿6 × 7?", REQUEST, "It is 42.")
    assert "| 42 |" in result
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "dataset: true" in refused.stderr


def test_a_channel_is_never_exported():
    assert not may_be_exported(Room(agent="bot", name="general"))
