"""A reply, a reading and a picture. Each test starts a deployment that knows nothing of the provider."""

import json

import pytest

from kibitz.shared.platform.errors import KibitzError
from tests.support.front_desk import RESTAURANTS, TEAL_PNG
from tests.support.providers.azure import Azure
from tests.support.providers.openrouter import OpenRouter
from tests.support.providers.roster import ONE_OF_EACH

GREETING = "Good morning. The desk is open until six."


async def test_a_plain_reply_comes_whole_and_no_refusal_is_repeated(provider, desk):
    provider.answer = lambda _: GREETING
    async with desk.open(temperature=0.2) as ann:
        first = await ann.say("Hello")
        refusals = len(provider.refused)
        second = await ann.say("Until when?")

    assert [(result.text, result.notices) for result in (first, second)] == [(GREETING, [])] * 2
    assert provider.refused_again(refusals) == []
    last = provider.requests[-1]
    assert last.texts("user", "assistant") == ["Hello", GREETING, "Until when?"]
    assert (second.usage.input_tokens, second.usage.output_tokens) == (last.tokens, last.output.tokens)
    assert provider.limit(last), "the provider was given no limit that it reads"


async def test_a_reading_is_the_models_own(provider, desk):
    """No word of either message is in the catalog, so only the model can tell what is wanted."""
    wishes = {"something from Naples": "Italian", "what Osaka eats": "Japanese"}

    def read_or_reply(request):
        if "commands" not in request.instructions:
            return "".join(f"Try **{each['name']}**." for each in RESTAURANTS if each["name"] in request.instructions)
        said = [wish for wish in wishes if wish in request.texts("user")[-1]][-1]
        command = {"do": "require", "said": said, "key": "cuisine", "value": wishes[said]}
        reading = json.dumps({"language": "en", "standalone": said, "commands": [command]})
        return reading if request.format != "text" else f"```json\n{reading}\n```"

    provider.answer = read_or_reply
    async with desk.open(catalog={"items": RESTAURANTS}) as ann:
        first = await ann.say("I fancy something from Naples")
        refusals = len(provider.refused)
        second = await ann.say("No, make it what Osaka eats")

    for result, wanted in ((first, "verde"), (second, "heron")):
        assert ([command.reader for command in result.commands], result.notices) == (["model"], [])
        assert [item.id for item in result.items] == [wanted]
    assert provider.refused_again(refusals) == []
    assert not any(request.output.is_cut for request in provider.answered[-2:])


async def test_a_picture_is_seen_or_the_person_is_told(provider, desk):
    provider.answer = lambda request: "It is teal." if request.images else "Describe it, please."
    async with desk.open() as ann:
        first = await ann.say("What colour is this?", picture=TEAL_PNG)
        refusals = len(provider.refused)
        second = await ann.say("And this?", picture=TEAL_PNG)

    for result in (first, second):
        assert result.text == ("It is teal." if provider.sees else "Describe it, please.")
        assert ["label.png" in notice for notice in result.personal_notices] == ([] if provider.sees else [True])
    assert provider.requests[-1].images[-1:] == ([TEAL_PNG] if provider.sees else [])
    assert provider.refused_again(refusals) == []


async def test_a_filtered_message_names_the_reason_and_costs_the_next_one_nothing(connect, desk):
    provider = connect(Azure("gpt-4.1", filtered_words=["crowbar"]))
    async with desk.open(temperature=0.2, **desk.tools) as ann:
        await ann.say("Hello")
        with pytest.raises(KibitzError, match="content management policy"):
            await ann.say("Pass me the crowbar")
        assert (await ann.say("Sorry")).text == "Fine."

    before, after = ({**request.body, "messages": None} for request in provider.answered)
    assert before == after
    assert len(provider.refused) <= 3


async def test_an_error_under_status_200_is_tried_again(connect, desk):
    provider = connect(OpenRouter(upstream_failures=1))
    async with desk.open() as ann:
        assert (await ann.say("Hello")).text == "Fine."
    assert len(provider.answered) == 2


@pytest.mark.parametrize("provider", ONE_OF_EACH, indirect=True)
async def test_a_refusal_with_no_way_round_gives_the_reason_and_a_setting(provider, desk):
    def refuse(_):
        raise provider.error("Your organization must be verified first.")

    provider.answer = refuse
    async with desk.open() as ann:
        with pytest.raises(KibitzError, match=r"organization must be verified.*KIBITZ_MODEL"):
            await ann.say("Hello")
    assert len(provider.requests) <= 8
