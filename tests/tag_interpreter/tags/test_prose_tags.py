import random
import re

import pytest

from kibitz.shared.agents.tags import SWITCH_OF, TagKeys
from kibitz.tag_interpreter.tags.notes import MAX_NOTE_CHARACTERS
from tests.support.interpreter import blocks
from tests.support.model_server import Error, Reply

EXPERTS = {"expert": {"models": {"coder": "writes programs"}, "agents": {"lawyer": "knows the law"}}}


async def test_a_note_is_a_callout(bench):
    await bench.start(tags=["note"])
    note = '<llmi:note type="caution" icon="sign">\nA bad argument\ncan have a true conclusion.\n</llmi:note>'
    result = await bench.say("Fallacies?", f"Two of them. {note} That is all.")
    assert (
        result.text == "Two of them.\n\n> **Caution**\n> A bad argument\n> can have a true conclusion.\n\nThat is all."
    )
    assert blocks(result, "note")[0].attributes == {"type": "caution", "icon": "sign"}


@pytest.mark.parametrize(("start", "end"), [("<llmi:thi", "</llmi:think>"), ("<thi", "</think>")])
async def test_thoughts_are_hidden_and_their_tags_do_not_run(bench, start, end):
    await bench.start(tags=["think", "code"])
    result = await bench.say("Hello", Reply(start, "nk>secret\n<llmi:code>1</llmi:code>", end, "\n\nHi"))
    assert (result.text, result.blocks, result.usage.model_calls) == ("Hi", [], 1)


async def test_a_thought_that_never_ends_stays_hidden(bench):
    await bench.start(tags=["think"])
    assert (await bench.say("Hello", "<llmi:think>secret", "Hi")).text == "Hi"


async def test_notes_last_through_a_conversation_and_no_further(bench):
    await bench.start(tags=["remember"])
    result = await bench.say("Begin", 'A door. <llmi:remember key="Key">under the mat</llmi:remember> It is shut.')
    assert result.text == "A door. It is shut."
    await bench.say("Look", '<llmi:recall key="key"/>', "Found.")
    assert "You have notes on: key" in bench.model.requests[1].prompt
    assert "key: under the mat" in bench.told
    await bench.say("Look", "<llmi:recall/>", "Nothing.", conversation="other")
    assert "no such note" in bench.told
    await bench.say("Take it", '<llmi:remember key="key"/>Taken.')
    await bench.say("Look", "<llmi:recall>mat</llmi:recall>", "Nothing.")
    assert "no such note" in bench.told


async def test_a_note_that_is_too_long_is_refused(bench):
    await bench.start(tags=["remember"])
    await bench.say("Go", f"<llmi:remember key=a>{'x' * (MAX_NOTE_CHARACTERS + 1)}</llmi:remember>", "Right.")
    assert "not kept" in bench.told


async def test_another_model_gets_only_the_task(bench):
    await bench.start(tags=EXPERTS)
    result = await bench.say("Help", "<llmi:expert name=coder>Reverse a list</llmi:expert>", "xs[::-1]", "Slice it.")
    asked = bench.model.requests[1]
    assert (asked.body["model"], asked.prompt) == ("coder", "Reverse a list")
    assert "xs[::-1]" in bench.told
    assert (result.text, result.usage.model_calls, blocks(result, "expert")[0].text) == ("Slice it.", 3, "xs[::-1]")


async def test_another_agent_answers_as_itself_and_cannot_ask_further(bench):
    await bench.start(tags=EXPERTS)
    await bench.publish("lawyer", prompt="You know the law.", tags=["note", {"expert": {"agents": {"bot": "all"}}}])
    onward = "<llmi:expert name=bot>Two years.</llmi:expert>"
    result = await bench.say("Help", "<llmi:expert name=lawyer>Warranty?</llmi:expert>", onward, "You have time.")
    assert "You know the law." in bench.model.requests[1].prompt
    assert "Two years." in bench.told
    assert (result.text, result.agent, result.usage.model_calls) == ("You have time.", "bot", 3)


async def test_by_default_the_experts_are_the_manifests_models_and_agents(bench):
    await bench.start(tags=["expert"], models={"coder": "large"}, agents=["lawyer"])
    await bench.say("Help", "<llmi:expert model=coder>Reverse a list</llmi:expert>", "xs[::-1]", "Slice it.")
    assert "coder\n  lawyer" in bench.model.requests[0].prompt
    assert bench.model.requests[1].body["model"] == "large"


async def test_an_unknown_or_failing_expert_costs_only_its_answer(bench):
    await bench.start(tags=EXPERTS)
    ask = "<llmi:expert name={}>Help</llmi:expert>".format
    result = await bench.say("Help", ask("costly"), ask("lawyer"), ask("coder"), Error(400), "On my own, then.")
    assert result.text == "On my own, then."
    assert [request.body["model"] for request in bench.model.requests].count("scripted") == 4
    assert len(result.notices) == 2


async def test_only_tags_that_are_on_are_taught(bench):
    await bench.start()
    for switch in set(SWITCH_OF.values()):
        await bench.publish(switch, tags=EXPERTS if switch == "expert" else [switch])
        await bench.say("Hello", "Hi", agent=switch)
        taught = set(re.findall(r"<llmi:(\w+)", bench.model.requests[-1].prompt))
        assert taught == {name for name, covering in SWITCH_OF.items() if covering == switch}


async def test_an_agent_with_no_tags_shows_none_that_its_model_invents(bench):
    await bench.start()
    result = await bench.say("Hello", Reply(*"<llmi:think>secret</llmi:think>Hi <llmi:output>there"))
    assert (result.text, result.blocks) == ("Hi there", [])


async def test_tags_that_are_off_do_nothing_and_leave_readable_text(bench):
    await bench.start(tags=["think"])
    result = await bench.say(
        "Go",
        "<llmi:wikipedia page=Tea/><llmi:fact>Tea</llmi:fact> is <llmi:output>hot</llmi:output>. <llmi:note>Mind."
        "</llmi:note><llmi:chapter>More.</llmi:chapter><llmi:database>a\n1</llmi:database><ll<llmi:x>mi:code>",
    )
    assert result.text == "Tea is hot. Mind.\n\nMore.\n\n| a |\n| --- |\n| 1 |\n\n<llmi code>"
    assert (result.blocks, result.usage.model_calls) == ([], 1)


@pytest.mark.slow
async def test_no_jumble_of_tags_fails_a_turn_or_shows_a_tag(bench):
    await bench.start(tags=[*{*SWITCH_OF} - {"wikipedia", "expert", "code", "shell", "file"}, EXPERTS], max_steps=2)
    forms = ["<llmi:{}>", "</llmi:{}>", "<llmi:{} id=1 name=coder", "<llmi:{}/>", " {} ", "\n"]
    chance = random.Random(0)
    bench.model.answer = "The end."
    for number in range(25):
        jumble = "".join(chance.choice(forms).format(chance.choice(sorted(SWITCH_OF))) for _ in range(12))
        result = await bench.say("Go", f"So {jumble}", conversation=str(number))
        assert "<llmi" not in re.sub("```.*?```", "", result.text, flags=re.DOTALL), jumble


@pytest.mark.parametrize(
    "tags",
    [
        ["code", "request"],
        "code, database",
        {"code": "true", "database": {}, "note": "off"},
        ["llmi:Code", {"database": {}}],
    ],
)
def test_ways_to_switch_tags_on(tags):
    keys = TagKeys.model_validate({"tags": tags})
    assert keys.enabled_tags == {"code", "database"}
    assert TagKeys.model_validate_json(keys.model_dump_json()) == keys
