"""A turn brings what memory needs from `state`. The background reading is off, so memory is always behind."""

import pytest
import sqlalchemy as sa

from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.message_edits import forget_messages
from kibitz.memory_sleep import background, recall, service, tables
from kibitz.memory_sleep.sleep import schedule
from kibitz.memory_sleep.store import summaries
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.agents.turns.submission import private_room
from tests.support.memory import DAY


@pytest.fixture
def calls(monkeypatch):
    """The names of the other services' methods that memory has called."""
    monkeypatch.setattr(background, "GATHER_SECONDS", 3600)
    monkeypatch.setattr(schedule, "CHECK_SECONDS", 3600)
    made, serve = [], service.serve

    class Counting:
        def __init__(self, real):
            self._real = real

        def __getattr__(self, name):
            made.append(name)
            return getattr(self._real, name)

    def serve_counting(runtime):
        client = runtime.client
        runtime.client = lambda *arguments, **keys: Counting(client(*arguments, **keys))
        runtime.agents = AgentDirectory(runtime.client(StateClient))
        return serve(runtime)

    monkeypatch.setattr(service, "serve", serve_counting)
    return made


async def test_a_private_turn_recalls_another_chat_with_no_call(calls, start, storage, mind):
    bot = await start(storage)
    await bot.say("bob", "My bike is red", "one")
    assert calls == ["get_agent"]
    calls.clear()
    await bot.say("ann", "My bike is green", "one")
    await bot.say("ann", "What colour is my bike?", "two")
    assert ("green" in mind.prompts[-1], "red" in mind.prompts[-1].split()) == (True, False)
    await bot.recall("ann", "bike")
    bot.clock.now += 60
    calls.clear()
    await bot.say("ann", "Which colour is the bike of mine?", "three")
    assert ("green" in mind.prompts[-1], calls) == (True, [])


async def test_a_channel_turn_recalls_only_shared_channels_with_no_call(calls, start, storage, mind):
    bot = await start(storage, shared_channels=["news"])
    await bot.say("cy", "Hello", "chat")
    calls.clear()
    await bot.record("news", ("n1", "ann", "The gate code is zq1x"))
    await bot.record("staff", ("s1", "ann", "The gate code is zq2x"))
    await bot.say("bob", "My gate code is zq3x", "chat")
    await bot.say("bob", "What is the gate code?", channel="club")
    assert ([code for code in ("zq1x", "zq2x", "zq3x") if code in mind.prompts[-1]], calls) == (["zq1x"], [])


async def test_a_summary_comes_with_its_days_and_no_call_until_a_reset(calls, start, mind):
    bot = await start()
    await bot.say("ann", "Hello")
    await bot.recall("ann", "hello")
    conversation_id = await bot.host.database.read(lambda db: db.scalar(sa.select(tables.entries.c.conversation_id)))
    summary = summaries.Summary(conversation_id, 1, 2, "Ann has an exam.", first_sent_at=0, last_sent_at=DAY)
    await bot.host.database.transact(lambda db: summaries.put(db, summary, None, 0, []))
    calls.clear()
    await bot.say("ann", "Go on")
    assert ("(1970-01-01 to 1970-01-02) Ann has an exam." in mind.prompts[-1], calls) == (True, [])
    await bot.say("ann", "/reset")
    await bot.say("ann", "Go on")
    assert "exam" not in mind.prompts[-1]


async def test_memory_that_is_far_behind_asks_for_what_it_lacks(calls, start, mind):
    bot = await start()
    await bot.say("ann", "My bike is green", "one")
    bot.clock.now += 60
    calls.clear()
    await bot.say("ann", "What colour is my bike?", "two")
    assert ("green" in mind.prompts[-1], calls.count("list_messages")) == (True, 1)


async def test_a_message_that_is_forgotten_after_the_turn_brought_it_is_not_stored(calls, start, monkeypatch):
    bot = await start()
    await bot.say("ann", "My locker code is zq9x", "one", id="m1")
    for_reply = recall.Recaller.for_reply

    async def after_forgetting(recaller, request):
        assert "zq9x" in str(request.activity)
        await forget_messages(bot.runtime, private_room("pal", "ann", "one"), ["m1"])
        return await for_reply(recaller, request)

    monkeypatch.setattr(recall.Recaller, "for_reply", after_forgetting)
    await bot.say("ann", "What is my locker code?", "two")
    assert await bot.recall("ann", "locker code", kinds=["message"]) == ["What is my locker code?"]
