import asyncio
from datetime import UTC, datetime

import pytest

from kibitz.memory_sleep import background, embedding
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.memory import DAY


async def test_a_large_channel_is_searched_by_meaning(start, storage):
    bot = await start(storage)
    chatter = [(f"m{number}", "bob", f"Build {number % 7} passed") for number in range(240)]
    await bot.record("club", *chatter[:120], ("pet", "ann", "We adopted a puppy"), *chatter[120:])
    question = {"agent": "pal", "user": "cy", "channel": "club", "query": "who has a dog", "k": 1, "kinds": ["message"]}
    [best] = (await bot.call("POST", "/v1/recall", question))["results"]
    assert (best["kind"], best["text"], best["message_ids"]) == ("message", "We adopted a puppy", ["pet"])


async def test_an_earlier_chinese_message_is_found_by_its_key_word(bot):
    said = [
        "今天的会议改到下午三点",
        "我对花生过敏，千万别放",
        "周末我们去爬山吧",
        "新的打印机已经到了",
        "谁看见我的钥匙了",
    ]
    await bot.record("club", *((f"m{at}", "ann", text) for at, text in enumerate(said)))
    for query, at in ("我是对什么东西过敏来着？", 1), ("打印机的事情怎么样了", 3):
        question = {"agent": "pal", "user": "cy", "channel": "club", "query": query, "k": 1, "kinds": ["message"]}
        assert (await bot.call("POST", "/v1/recall", question))["results"][0]["text"] == said[at]


async def test_names_dates_and_the_question_before_an_answer_count(bot):
    said = [
        ("ann", "2026-03-02T10:00", "I started pottery"),
        ("bob", "2026-03-09T10:00", "I started fencing"),
        ("ann", "2026-06-01T10:00", "I started archery"),
        ("bob", "2026-07-01T10:00", "Which team did you sign with?"),
        ("ann", "2026-07-01T10:01", "The Otters!"),
    ]
    listed = [
        {"id": at, "user": f"id:{who}", "name": who.title(), "sent_at": at, "text": text} for who, at, text in said
    ]
    await bot.call("POST", "/v1/channels/club/messages", {"agent": "pal", "messages": listed})
    for asker, query, answer in [
        ("cy", "What did Bob start?", "I started fencing"),
        ("id:bob", "What did I start?", "I started fencing"),
        ("cy", "What did Ann start in March?", "I started pottery"),
        ("cy", "What did Ann start in June 2026?", "I started archery"),
    ]:
        assert await bot.recall(asker, query, channel="club", k=1) == [answer]
    assert "The Otters!" in await bot.recall("cy", "Which team did Ann sign with?", channel="club", k=2)


async def test_with_nothing_beyond_the_history_a_reply_needs_no_encoder(start, monkeypatch, mind):
    monkeypatch.setattr(background, "GATHER_SECONDS", 3600)
    loads = []
    monkeypatch.setattr(embedding, "encoder_for", lambda *arguments: loads.append(arguments))
    bot = await start()
    for text in ("My bike is green", "What colour is my bike?"):
        await bot.say("ann", text)
        await bot.memories("ann")
    assert (loads, mind.prompts[-1].count("My bike is green")) == ([], 1)


async def test_without_an_encoder_words_still_find(start, monkeypatch, mind):
    def missing(*_):
        raise InvalidInputError("The encoder cannot be downloaded.")

    monkeypatch.setattr(embedding, "encoder_for", missing)
    bot = await start()
    await bot.say("ann", "My bike is green", "one")
    await bot.say("ann", "The soup needs salt", "one")
    await bot.say("ann", "What colour is my bike?", "two")
    assert ("green" in mind.prompts[-1], "soup" in mind.prompts[-1]) == (True, False)


@pytest.mark.parametrize(
    ("said", "asked", "told"),
    [
        ("I hate Thai food", "dinner ideas?", True),
        ("I work as a nurse", "What do you know about me?", True),
        ("I work as a nurse", "What did I tell you about the roof?", False),
        ("I work as a nurse", "How far away is Saturn?", False),
    ],
)
async def test_what_people_say_of_themselves_reaches_a_reply_that_it_bears_on(bot, mind, said, asked, told):
    await bot.say("ann", said, "one")
    await bot.say("ann", asked, "two")
    assert (said in mind.prompts[-1]) == told


@pytest.mark.parametrize(("later", "holds"), [("I hate Thai food now", False), ("My brother hates Thai food", True)])
async def test_a_change_of_heart_holds_before_any_sleep(bot, mind, later, holds):
    await bot.say("ann", "I love Thai food", "one")
    await bot.say("ann", later, "two")
    await bot.say("ann", "Should I order Thai food?", "three")
    assert (later in mind.prompts[-1], "I love Thai food" in mind.prompts[-1]) == (True, holds)


async def test_a_date_that_could_not_be_shown_again_is_refused(bot):
    message = {"id": "1", "user": "ann", "text": "Hello", "sent_at": "0001-01-01T00:00:00+05:00"}
    response = await bot.http.post("/v1/channels/club/messages", json={"agent": "pal", "messages": [message]})
    assert (response.status_code, "sent_at" in response.text) == (400, True)


async def test_an_agent_can_have_no_memory(start, mind):
    bot = await start(manifest={"memory": False})
    await bot.say("ann", "My bike is green", "one")
    await bot.say("ann", "What colour is my bike?", "two")
    assert "green" not in mind.prompts[-1]
    assert await bot.recall("ann", "bike") == []


@pytest.mark.parametrize(
    ("change", "status"),
    [({"user": ""}, 400), ({"user": None}, 400), ({"channel": ""}, 400), ({"k": 0}, 400), ({"agent": "other"}, 404)],
)
async def test_a_bad_question_is_refused(bot, change, status):
    response = await bot.http.post("/v1/recall", json={"agent": "pal", "user": "ann", "query": "bike"} | change)
    assert response.status_code == status


async def test_what_gives_way_is_summarised_recursively_and_goes_with_its_sources(start, mind, monkeypatch):
    monkeypatch.setattr(background, "GATHER_SECONDS", 0.05)
    bot = await start()
    mind.reply = "Invented. " * 300
    turn = 0
    while not (mind.prompts and "Summary number" in mind.prompts[-1] and len(mind.summarized) > 1):
        await bot.say("ann", f"Step {turn} of the plan", id=f"m{turn}")
        await asyncio.sleep(0.06)
        turn += 1
    assert "Step 0 of" in mind.summarized[0]
    assert "Summary number 1." in mind.summarized[1]
    assert "Step 0 of" not in mind.summarized[1]
    assert not any("Invented" in each for each in mind.summarized)
    await bot.say("ann", "/reset")
    await bot.say("ann", "Hello")
    assert "Summary number" not in mind.prompts[-1]
    await bot.erase("ann")
    assert "Summary number" not in await bot.everything_stored()


@pytest.mark.parametrize("conversation", ["chat", "another"])
async def test_what_was_said_months_ago_reaches_the_model_with_its_date(bot, mind, conversation):
    await bot.say("ann", "My exam is tomorrow")
    day = f"{datetime.fromtimestamp(bot.clock.now, UTC):%Y-%m-%d}"
    bot.clock.now += 90 * DAY
    await bot.say("ann", "When is my exam?", conversation)
    [line] = [each for each in mind.prompts[-1].splitlines() if "My exam is tomorrow" in each]
    assert day in line
