"""Windows that are smaller than Kibitz can know, and the owner's prompt, which is never cut."""

import pytest

from kibitz.shared.platform.errors import KibitzError
from tests.support.front_desk import house_rules, price_list
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.exchange import Answer
from tests.support.providers.gemini import Gemini
from tests.support.providers.openrouter import OpenRouter
from tests.support.providers.roster import ONE_OF_EACH

RULES = house_rules(80)
SMALL_WINDOW = 16_384


def letter(number):
    """Some 2,000 tokens."""
    return f"Letter {number} begins. {'The parcel has still not come to the right door. ' * 160}Letter {number} ends."


async def write_letters(ann, provider, letters):
    """Gives the sizes of the requests that were refused in each turn."""
    refusals = []
    for text in letters:
        before = len(provider.refused)
        assert (await ann.say(text)).text == "Fine."
        (*_, last) = (request for request in provider.answered if request.tools)
        assert RULES in last.instructions
        assert last.texts("user")[-1] == text
        refusals.append([request.tokens for request in provider.refused[before:]])
    return refusals


async def test_an_overflow_costs_no_turn_and_happens_in_only_one(provider, desk):
    provider.window = SMALL_WINDOW
    async with desk.open(prompt=RULES, **desk.tools) as ann:
        await ann.say("Hello")
        await ann.say("Are you there?")
        refusals = await write_letters(ann, provider, map(letter, range(10)))

    assert len([sizes for sizes in refusals if sizes]) <= 1, refusals
    assert letter(0) not in provider.requests[-1].prompt


async def test_text_that_takes_more_tokens_than_prose_overflows_in_only_one_turn(connect, desk):
    provider = connect(Gemini(window=SMALL_WINDOW))
    async with desk.open(prompt=RULES, **desk.tools) as ann:
        refusals = await write_letters(ann, provider, (price_list(150, first) for first in range(10)))
    assert len([sizes for sizes in refusals if sizes]) <= 1, refusals


@pytest.mark.parametrize("provider", ONE_OF_EACH, indirect=True)
async def test_an_overflow_inside_a_tool_loop_keeps_each_call_with_its_result(provider, desk):
    def seek_four_parcels(request):
        (*_, newest) = ["Letter 0", *request.texts("tool")]
        sought = int(newest.split()[1])
        return Answer(calls=[("find_parcel", {"number": str(sought + 1)})]) if sought < 4 else "All four are late."

    provider.window, provider.answer = SMALL_WINDOW, seek_four_parcels
    desk.pages["*"] = lambda visit: letter(visit.query["number"]) * 3
    async with desk.open(prompt=RULES, **desk.tools) as ann:
        assert (await ann.say("Where are my parcels?")).text == "All four are late."
    assert desk.parcels_sought == ["1", "2", "3", "4"]
    assert RULES in provider.requests[-1].instructions
    assert provider.requests[-1].texts("user") == ["Where are my parcels?"]


async def test_a_window_that_the_server_lists_is_never_overrun(connect, desk):
    provider = connect(OpenRouter(window=SMALL_WINDOW, listed_window=SMALL_WINDOW))
    async with desk.open(prompt=RULES, **desk.tools) as ann:
        await write_letters(ann, provider, map(letter, range(10)))
    assert provider.refused == []
    assert letter(8) in provider.requests[-1].prompt


async def test_a_large_window_is_used(connect, desk):
    provider, rules = connect(Anthropic(model="a-model-of-next-year")), house_rules(500)
    async with desk.open(prompt=rules, **desk.tools) as ann:
        for number in range(8):
            await ann.say(letter(number))
    assert rules in provider.requests[-1].instructions
    assert provider.requests[-1].texts("user") == [letter(number) for number in range(8)]


@pytest.mark.parametrize("provider", ONE_OF_EACH, indirect=True)
async def test_a_prompt_that_cannot_fit_fails_the_turn_and_is_never_sent_cut(provider, desk):
    provider.window, rules = 8192, house_rules(500)
    async with desk.open(prompt=rules, **desk.tools) as ann:
        with pytest.raises(KibitzError, match="prompt"):
            await ann.say("Hello")
    assert all(rules in request.instructions for request in provider.requests)
    assert len(provider.requests) <= 8
