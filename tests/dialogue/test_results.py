"""Each turn's result, from end to end, with a scripted model and with none."""

import asyncio

import pytest
import pytest_asyncio

from kibitz.contracts.v1.outcomes_pb2 import TotalsRequest
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.contracts.v1.overview_pb2 import FindTurnsRequest
from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.turns.client import Delta, TurnClient, ended_turn
from kibitz.shared.agents.turns.results import outcome_of
from kibitz.shared.agents.turns.submission import channel_room, private_message, turn_id_of, utterance_of
from kibitz.shared.platform.settings import Settings
from tests.support.model_server import STALL, Error, ModelServer, Reply, calling
from tests.support.shop import do, open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

JACKETS = do("require", "type", "Jackets")
CANADA = do("consult", value="Is there shipping to Canada?")
WRAPPING = do("consult", value="Is there gift wrapping?")


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("shop")
    async with open_shop(folder, model.settings(data_dir=folder / "data", sandbox="off"), model) as chat:
        yield chat


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    async with open_shop(folder, Settings(data_dir=folder / "data", sandbox="off")) as chat:
        yield chat


@pytest.mark.parametrize(
    ("agent", "messages", "outcome"),
    [
        ("shop", ["a jacket under $200"], "answered"),
        ("shop", ["a jacket under $5"], "nothing_fits"),
        ("shop", ["do you ship to Canada?"], "answered"),
        ("shop", ["do you have a loyalty programme?"], "not_known"),
        ("shop", ["a jacket under $200, and do you have a loyalty programme?"], "not_known"),
        ("shop", ["is the Squall waterproof?"], "answered"),
        ("shop", ["how much does the Comet weigh?"], "not_known"),
        ("shop", ["where is my order 1042?"], "not_known"),
        ("shop", ["a jacket under $200", "I'll take the first one"], "noted"),
        ("shop", ["hello"], "small_talk"),
        ("shop", ["I want to talk to a person"], "handed_over"),
        ("manual", ["when are you open on Sunday?"], "answered"),
        ("manual", ["how do I reset my router?"], "not_known"),
        ("manual", ["thanks a lot"], "small_talk"),
        ("plain", ["what is the capital of Peru?"], "not_known"),
    ],
)
async def test_with_no_model(local, agent, messages, outcome):
    person = local(agent)
    results = [await person.say(text) for text in messages]
    assert results[-1].outcome == outcome, results[-1].text


@pytest.mark.parametrize(
    ("agent", "text", "read_as", "writes", "outcome"),
    [
        ("shop", "a jacket", [JACKETS], ["**Haar** is $120."], "answered"),
        ("shop", "a jacket with bells", [JACKETS], ["Sorry, none of our jackets has bells."], "nothing_fits"),
        ("shop", "to Canada?", [CANADA], ["Yes, for $25 [1]."], "answered"),
        ("shop", "to Canada?", [CANADA], ["I think that we ship to Canada."], "not_known"),
        ("shop", "jacket, wrapped?", [JACKETS, WRAPPING], ["**Haar** is $120.\n\nNo word on wrapping."], "not_known"),
        (
            "shop",
            "order 7?",
            [do("act", value="Find order 7")],
            [calling(("find_order", {})), "On its way."],
            "answered",
        ),
        ("shop", "order 7?", [do("act", value="Find order 7")], ["Please ask the staff about it."], "not_known"),
        ("shop", "blorp", [do("chat", value="not_understood")], ["Come again?"], "not_understood"),
        ("shop", "the red", [do("clarify", value="A jacket or a kayak?")], [], "asked_back"),
        ("shop", "hi", [do("chat")], ["Hello!"], "small_talk"),
        (
            "manual",
            "Do you ship to Canada, and to Peru?",
            [],
            ["To Canada, yes [1]. I don't know about Peru."],
            "not_known",
        ),
        ("manual", "Do you ship to Canada?", [], ["Yes, and you don't need to know the customs code [1]."], "answered"),
        ("plain", "What is the capital of Peru?", [], ["Lima."], "answered"),
        ("plain", "Is it raining?", [], ["I don’t have access to real-time data."], "not_known"),
        ("plain", "¿Llueve?", [], ["Lo siento, no tengo esa información."], "not_known"),
        ("plain", "¿Se puede?", [], ["No se puede borrar desde el menú, pero sí desde los ajustes."], "answered"),
        ("plain", "Say no sé in English", [], ['It is "I don\'t know", or `i am not sure`.'], "answered"),
        ("plain", "Hi there, how are you?", [], ["Well, thank you."], "small_talk"),
        ("plain", "Hi, how are volcanoes made?", [], ["Magma rises."], "answered"),
    ],
)
async def test_with_a_model(chat, agent, text, read_as, writes, outcome):
    result = await chat(agent).say(text, *read_as, writes=writes)
    assert result.outcome == outcome, result.text


@pytest.mark.parametrize(
    ("text", "outcome"),
    [("do you ship to Canada?", "answered"), ("how do I reset my router?", "not_known"), ("good morning all", None)],
)
async def test_silence_in_a_help_channel_is_not_known_only_after_a_question(local, text, outcome):
    request = SubmitRequest(room=channel_room("manual", text), message=utterance_of(None, "ann", text))
    request.options.help_channel = text
    runtime = local().runtime
    turn = await TurnClient(runtime).take(request)
    listed = await runtime.client(OverviewClient).find_turns(FindTurnsRequest(room=request.room))
    assert (outcome_of(turn), len(listed.turns)) == (outcome, outcome is not None)


async def test_stopped_and_failed_turns_count_with_the_tokens_that_they_spent(chat, model):
    runtime = chat().runtime
    model.answer = lambda request: Reply("Once upon a time ", STALL)
    request = private_message("curious", "ann", "stopped", "Tell a story")
    model.script(Reply('{"commands": [{"do": "act"}]}', usage=(700, 70)))
    updates = TurnClient(runtime).follow(request)
    while not isinstance(await anext(updates), Delta):
        pass
    await runtime.client(StateClient).cancel(TurnRef(id=turn_id_of(request)))
    assert outcome_of(await ended_turn(updates)) == "stopped"
    model.script(Reply('{"commands": [{"do": "act"}]}', usage=(500, 50)))
    model.answer = lambda request: Error(401, "No.")
    assert outcome_of(await TurnClient(runtime).take(private_message("curious", "ann", "failed", "Go"))) == "failed"

    async with asyncio.timeout(30):
        while True:
            found = await runtime.client(OverviewClient).find_turns(FindTurnsRequest(agent="curious"))
            failed, stopped = (each.turn.outcome.usage for each in found.turns)
            if failed.model_calls == stopped.model_calls == 2:
                break
            await asyncio.sleep(0.1)
    assert (failed.input_tokens, stopped.input_tokens > 700) == (500, True)
    totals = await runtime.client(OutcomeClient).get_totals(TotalsRequest(last_day=10**6, agent="curious"))
    assert sum(day.counts["stopped"] + day.counts["failed"] for day in totals.days) == 2
    spent = sum(each.input_tokens for day in totals.days for each in day.spending.values())
    assert spent == failed.input_tokens + stopped.input_tokens
