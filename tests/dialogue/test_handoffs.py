"""Asking for a person, with every service in this process."""

import asyncio

import pytest
import pytest_asyncio
import yaml

from kibitz.contracts.stored.v1.turn_pb2 import Gesture
from kibitz.contracts.v1.handoff_pb2 import HandoffRef, StaffReply
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.dialogue.handoffs import MAX_A_DAY, MAX_OPEN, Handoffs
from kibitz.shared.agents.turns.handoffs import phrase
from tests.support.model_server import ModelServer
from tests.support.shop import CONTACT, do, done, ids, open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

PERSON, BACK = "Talk to a person", "Back to the assistant"
ASKED = "I've asked our staff"


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("staffed")
    others = {
        "desk": {"knowledge": "policies.md", "reader": "local"},
        "host": {"prompt": "Be kind.", "handoff": True},
        "alone": {"knowledge": "policies.md", "handoff": False},
    }
    for name, manifest in others.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
    settings = model.settings(data_dir=folder / "data", sandbox="off", staff_keys=["s" * 32], _env_file=None)
    async with open_shop(folder, settings, model, [folder / f"{name}.yaml" for name in others]) as chat:
        yield chat


def staff(person):
    return person.runtime.client(HandoffClient)


async def test_the_rest_of_the_message_is_answered_and_no_model_words_what_happens_next(chat, model):
    person = chat()
    asked = await person.say(
        "gloves, and get me someone: jo@example.org",
        do("require", "type", "gloves"),
        do("handoff"),
        writes=["**Paw** is $35."],
    )
    assert (ids(asked), asked.quick_replies) == (["paw"], [BACK])
    assert all(each in asked.text for each in ("**Paw** is $35.\n\n" + ASKED, "jo@example.org", CONTACT))
    assert (await staff(person).get_handoff(HandoffRef(id=asked.handoff.id))).handoff.address == "jo@example.org"

    quiet = await person.say("they are for my order 123456789")
    assert (quiet.text, quiet.handoff, quiet.state, model.requests) == ("", asked.handoff, asked.state, [])


async def test_a_help_desk_answers_the_question_beside_the_request(chat):
    asked = await chat("manual").say(
        "canada? and a human", do("consult", value="Canada?"), do("handoff"), writes=["Yes."]
    )
    assert asked.text.startswith(f"Yes.\n\n{ASKED}")


async def test_afterwards_the_model_knows_what_staff_wrote(chat, model):
    person = chat("manual")
    asked = await person.say("someone real", do("handoff"))
    assert asked.usage.model_calls == 1
    await staff(person).reply(StaffReply(handoff_id=asked.handoff.id, text="I have waived the fee."))
    await staff(person).close(HandoffRef(id=asked.handoff.id))
    after = await person.say("what fee was that?", do("consult", value="What fee?"), writes=["Shipping."])
    reading, writing = model.requests
    assert (after.text, after.handoff) == ("Shipping.", None)
    assert "staff: I have waived the fee." in reading.messages[1]["content"]
    assert writing.messages[-2]["role"] == "assistant"
    assert "staff, not the assistant, wrote:) I have waived the fee." in writing.messages[-2]["content"]


@pytest.mark.parametrize("agent", ["local", "host"])
async def test_a_request_is_heard_with_no_model_reading_and_so_is_the_way_back(chat, model, agent):
    person = chat(agent)
    asked = await person.say("could I speak with a member of your staff")
    assert (done(asked), asked.text.startswith(ASKED), model.requests) == (["handoff"], True, [])
    for text in ("your bot quoted the wrong price", "please cancel the order for the helmet", "are you there"):
        assert (await person.say(text)).text == ""
    assert (await person.say("ok let me have the robot again")).text == phrase("en", "back")
    after = await person.say("gloves", writes=["**Paw** is $35."])
    assert (after.handoff, bool(after.text)) == (None, True)


@pytest.mark.parametrize(
    "text",
    [
        "do you ship to Canada? also, can I talk to someone",
        "Please get me a real person. " + "The kayak that came last week has a long crack along one side. " * 4,
    ],
)
async def test_a_help_desk_that_reads_locally_hears_a_request_beside_a_question(chat, text):
    asked = await chat("desk").say(text, writes=["Yes."])
    assert (done(asked), asked.text.startswith(f"Yes.\n\n{ASKED}")) == (["consult", "handoff"], True)


async def test_a_doubtful_request_is_only_offered(chat):
    unsure = await chat("desk").say("talk to a person about my refund please", writes=["Send it back."])
    assert (unsure.handoff, unsure.quick_replies) == (None, [PERSON])


@pytest.mark.parametrize("text", ["is this a two person tent?", "staff picks", "no need for a human, show me gloves"])
async def test_a_shopper_who_only_mentions_people_does_not_lose_the_bot(chat, text):
    assert (await chat("local").say(text, writes=["Here."])).handoff is None


@pytest.mark.parametrize("text", ["representative", "please escalate to a human, my order 4412 is missing"])
async def test_a_shop_hears_a_request_that_its_tagger_misses(chat, text):
    assert ASKED in (await chat("local").say(text, writes=["Sorry."])).text


async def test_an_address_beside_the_request_is_no_question(chat):
    assert done(await chat("desk").say("talk to human, email me at jo@example.org")) == ["handoff"]


async def test_once_staff_have_joined_only_asking_for_the_bot_ends_it(chat):
    person = chat()
    await person.say(PERSON)
    assert (await person.say("cancel")).text == phrase("en", "back")
    asked = await person.say(PERSON)
    await staff(person).reply(StaffReply(handoff_id=asked.handoff.id, text="Shall I cancel the order, or resend it?"))
    assert [(await person.say(text)).text for text in ("cancel", "never mind", "oh forget it")] == [""] * 3
    assert (await person.say("give me the chatbot please")).text == phrase("en", "back")


async def test_a_message_that_crosses_the_hand_back_is_answered_at_once(chat, monkeypatch):
    person = chat()
    asked, read = await person.say(PERSON), Handoffs._means

    async def staff_leave_meanwhile(*arguments):
        await staff(person).close(HandoffRef(id=asked.handoff.id))
        return await read(*arguments)

    monkeypatch.setattr(Handoffs, "_means", staff_leave_meanwhile)
    async with asyncio.timeout(person.runtime.settings.lease_seconds * 0.9):
        assert ids(await person.say("gloves", do("require", "type", "gloves")))


async def test_an_address_is_not_read_as_a_wish(chat):
    asked = await chat("local").say("show me gloves and then put me through to your staff, im at jo@example.org")
    assert (sorted(ids(asked)), asked.state.wishes, bool(asked.handoff)) == (["grip", "paw"], [], True)


async def test_a_plain_agent_keeps_messages_that_only_mention_people(chat):
    for text in ("write a poem about a real person", "how do I talk to my manager about a raise?"):
        assert (await chat("host").say(text, writes=["Here."])).text == "Here."


@pytest.mark.parametrize(("answer", "opens"), [("yeah go on", True), (PERSON, True), ("no I'm good", False)])
async def test_two_misses_running_offer_a_person(chat, answer, opens):
    person, miss = chat(), do("chat", value="not_understood")
    turns = [await person.say("blorp", it) for it in (miss, do("require", "type", "gloves"), miss, miss)]
    assert [each.quick_replies for each in turns] == [[], [], [], [PERSON]]
    assert turns[-1].text.endswith(phrase("en", "offer"))
    assert bool((await person.say(answer, do("chat"))).handoff) == opens


async def test_with_no_staff_nothing_is_promised_and_the_bot_goes_on_until_someone_does_answer(chat):
    person = chat("alone")
    asked = await person.say("someone real", do("handoff"))
    assert (asked.text.startswith(phrase("en", "nobody")), asked.quick_replies) == (True, [])
    assert (await person.say("again", do("handoff"))).handoff == asked.handoff
    assert (await person.say("hi", do("chat"), writes=["Hello."])).text == "Hello."
    await staff(person).reply(StaffReply(handoff_id=asked.handoff.id, text="The owner here."))
    assert (await person.say("oh, hello")).text == ""


async def test_starting_over_ends_the_wait(chat):
    person = chat()
    await person.say(PERSON)
    await person.say("/reset", gesture=Gesture(reset=True))
    assert ids(await person.say("gloves", do("require", "type", "gloves")))


async def test_one_person_cannot_call_staff_without_end(chat):
    person, opened = chat(), []
    for number in range(MAX_OPEN + 1):
        person.conversation = f"chat {number}"
        opened.append(await person.say(PERSON))
    assert [bool(each.handoff) for each in opened] == [True] * MAX_OPEN + [False]
    assert opened[-1].text.startswith(phrase("en", "too_many"))

    person, opened = chat(), []
    for _ in range(MAX_A_DAY):
        opened.append((await person.say(PERSON)).handoff.id)
        await person.say(BACK)
    assert (len(set(opened)), (await person.say(PERSON)).handoff) == (MAX_A_DAY, None)
