"""Memory meets the recommender, with no model."""

import re
from pathlib import Path

import pytest

from kibitz.cli.environment import DEMO
from kibitz.shared.platform.settings import Settings
from tests.support.clock import Clock
from tests.support.memory import DAY, running_bot
from tests.support.stored import everything_in


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """Shared, so that the catalog is embedded once. Each test has people of its own."""
    return tmp_path_factory.mktemp("data")


@pytest.fixture
async def bot(data_dir):
    async with running_bot(Settings(data_dir=data_dir, sandbox="off"), Clock(), DEMO) as running:
        yield running


def wanted(result):
    return [value for kind in ("hard", "soft") for values in result["state"][kind].values() for value in values]


async def test_a_diet_from_last_week_shapes_the_offer_and_the_bot_says_so(bot):
    await bot.say("ann", "I'm vegetarian", "last week", id="m1")
    bot.clock.now += 7 * DAY
    offer = await bot.say("ann", "Italian food please", "today")
    assert offer["action"] == "recommend"
    assert "vegetarian" in wanted(offer)
    assert "vegetarian" in offer["text"]
    assert "vegetarian" not in wanted(await bot.say("anna", "Italian food please", "today"))
    assert "vegetarian" not in wanted(await bot.say("ann", "Italian food please", channel="lunch"))

    [memory] = (await bot.memories("ann")).values()
    assert memory["message_ids"] == ["m1"]
    await bot.say("ann", f"/memory correct {memory['id']} I'm vegan")
    assert set(wanted(await bot.say("ann", "Italian food please", "tomorrow"))) == {"italian", "vegan"}
    await bot.say("ann", "/forget vegan")
    assert wanted(await bot.say("ann", "Italian food please", "next week")) == ["italian"]


async def test_only_the_dislike_is_current(bot):
    await bot.say("bob", "I love Thai food", "one")
    await bot.say("bob", "I hate Thai food", "two")
    assert list(await bot.memories("bob")) == ["Does not want thai"]
    assert "I love Thai food" not in await bot.recall("bob", "Thai food")
    thai = {line.split(",")[0] for line in Path(DEMO).with_name("items.csv").read_text().splitlines() if "Thai" in line}
    offered = [await bot.say("bob", text, "three") for text in ("dinner ideas?", "somewhere with spicy noodles")]
    assert offered[0]["state"]["excluded"] == {"cuisine": ["thai"]}
    assert not thai & {item["id"] for result in offered for item in result["items"]}


async def test_a_diet_that_was_given_up_is_not_brought_back(bot):
    await bot.say("cy", "I'm vegetarian", "one")
    await bot.say("cy", "I hate Thai food", "one")
    await bot.say("cy", "I don't want vegetarian tonight", "two")
    await bot.say("cy", "I don't eat Thai anymore", "two")
    assert len(await bot.memories("cy")) == 2
    await bot.say("cy", "I'm not vegetarian anymore", "two")
    await bot.say("cy", "I no longer hate Thai food", "two")
    offer = await bot.say("cy", "Italian food please", "three")
    assert (wanted(offer), offer["state"]["excluded"]) == (["italian"], {})


async def test_what_was_said_in_a_channel_counts_there_alone(bot):
    await bot.say("di", "I'm vegetarian", channel="team")
    bot.clock.now += 7 * DAY
    assert "vegetarian" in wanted(await bot.say("di", "Italian food please", channel="team"))
    assert "vegetarian" not in wanted(await bot.say("di", "Italian food please", channel="family"))


async def test_a_correction_keeps_every_preference_that_it_states(bot):
    await bot.say("flo", "I'm allergic to peanuts", "one")
    [memory] = (await bot.memories("flo")).values()
    await bot.say("flo", f"/memory correct {memory['id']} allergic to peanuts and shellfish")
    excluded = str((await bot.say("flo", "Italian food please", "two"))["state"]["excluded"])
    assert ("peanut" in excluded, "shellfish" in excluded) == (True, True)


async def test_a_correction_applies_at_once_in_an_open_chat(bot):
    assert "vegetarian" in wanted(await bot.say("gus", "I'm vegetarian"))
    [memory] = (await bot.memories("gus")).values()
    await bot.say("gus", f"/memory correct {memory['id']} I eat meat now")
    assert wanted(await bot.say("gus", "Italian food please")) == ["italian"]


async def test_forgetting_one_of_two_preferences_from_a_message_leaves_the_other(bot):
    await bot.say("hal", "I'm allergic to peanuts and I hate Thai food")
    thai = (await bot.memories("hal"))["Does not want thai"]
    gone = await bot.call("DELETE", f"/v1/memories/{thai['id']}", user="hal")
    assert [each["text"] for each in gone["forgotten"] if each["kind"] != "message"] == ["Does not want thai"]
    for conversation in ("chat", "another"):
        excluded = str((await bot.say("hal", "Italian food please", conversation))["state"]["excluded"])
        assert ("peanut" in excluded, "thai" in excluded) == (True, False)


async def test_a_wish_and_a_question_that_another_was_told_go_with_their_speaker(bot):
    said = [
        ("ivy", "I'm vegan. Italian food please"),
        ("jo", "Something cheap for me"),
        ("ivy", "Does the first one have a zqjukebox?"),
        ("jo", "And the second one?"),
    ]
    turn = None
    for user, text in said:
        turn = (await bot.say(user, text, channel="group", name=f"Zq{user}", reply_to=turn))["turn"]

    async def told_to_jo():
        return " ".join(each["text"] for each in (await bot.call("GET", "/v1/users/jo/export"))["messages"])

    assert "vegan" in await told_to_jo()
    await bot.erase("ivy")
    assert ("vegan" in await told_to_jo(), "Trattoria del Molo" in await told_to_jo()) == (False, True)
    assert not re.search("(?i)zqjukebox|zqivy", " ".join((await everything_in(bot.host)).values()))


async def test_someone_elses_taste_is_not_the_speakers(bot):
    for number, text in enumerate(
        ['My brother says "I can\'t stand sushi"', "“I'm vegan,” my boss told me", "My brother hates sushi"]
    ):
        await bot.say("kim", text, str(number))
    assert list(await bot.memories("kim")) == []
    await bot.say("lu", "My son is allergic to nuts")
    assert list(await bot.memories("lu")) == ["Does not want nuts"]
    await bot.say("kim", 'I hate "Thai" food', "own")
    await bot.say("kim", "Sam wrote: I no longer hate Thai food", "own")
    assert list(await bot.memories("kim")) == ["Does not want thai"]


@pytest.mark.parametrize(
    "text",
    [
        'My brother says "I can\'t stand sushi"',
        'My older sister always tells me "I hate sushi"',
        "“I hate sushi,” said my boss",
        "Our neighbour wrote yesterday: I hate sushi",
    ],
)
async def test_the_words_that_say_whose_a_quotation_is_ask_for_nothing(bot, text):
    result = await bot.say("max", f"Italian food please. {text}", text)
    assert wanted(result) == ["italian"]
    assert not await bot.memories("max")


async def replies_to(bot, user):
    messages = (await bot.call("GET", f"/v1/users/{user}/export"))["messages"]
    return [each["text"] for each in messages if each["role"] == "assistant"]


async def test_forgetting_leaves_the_standard_wording_of_later_replies(bot):
    await bot.say("nia", "Tell me a good Italian place for my niece Zelda to enjoy, at a low price")
    offer, accepted = [(await bot.say("nia", text))["text"] for text in ("Something else", "I'll take the first")]
    assert "zelda" not in offer.lower()
    assert accepted.startswith("Good choice! I hope")
    await bot.say("nia", "/forget Zelda")
    after = await replies_to(bot, "nia")
    assert accepted in after
    assert "zelda" not in " ".join(after).lower()
    assert " ".join(after).count("· $") == offer.count("· $") > 0


async def test_erasing_a_person_leaves_what_the_catalog_says_in_the_words_of_their_name(bot):
    first = await bot.say("oz", "Somewhere quiet for dinner", channel="team", name="Thai Lover")
    offer = await bot.say("pia", "Thai food please", channel="team", name="Pia", reply_to=first["turn"])
    await bot.erase("oz")
    [after] = await replies_to(bot, "pia")
    assert offer["items"]
    assert all(item["name"] in after for item in offer["items"])
    assert after.lower().count("thai") == offer["text"].lower().count("thai") > 0


async def test_a_memory_that_is_corrected_in_the_words_that_it_was_shown_in_keeps_its_sense(bot):
    await bot.say("max", "I'm vegetarian and I hate Thai food")
    shown = await bot.memories("max")
    assert set(shown) == {"Always asks for vegetarian", "Does not want thai"}
    await bot.say("max", f"/memory correct {shown['Does not want thai']['id']} Does not want mexican")
    await bot.say("max", f"/memory correct {shown['Always asks for vegetarian']['id']} Always asks for vegan")
    offer = await bot.say("max", "dinner ideas?", "later")
    assert (wanted(offer), offer["state"]["excluded"]) == (["vegan"], {"cuisine": ["mexican"]})
    assert "Does not want mexican" in (await bot.say("max", "/memory does not want"))["text"]
    vegan = (await bot.memories("max"))["Always asks for vegan"]
    await bot.say("max", f"/memory correct {vegan['id']} Prefers italian")
    assert (await bot.say("max", "dinner ideas?", "last"))["state"]["soft"] == {"cuisine": ["italian"]}
