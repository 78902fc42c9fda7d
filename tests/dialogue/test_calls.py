"""How often a turn calls `retrieval`."""

import pytest
import pytest_asyncio
import yaml

from kibitz.cli.environment import DEMO
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.dialogue import policy
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.retrieval.knowledge.service import KnowledgeService
from kibitz.retrieval.service import RetrievalService
from kibitz.shared.agents.turns.submission import channel_room, utterance_of
from kibitz.shared.platform.settings import Settings
from tests.support.shop import done, ids, open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

OFFERS = {
    "shop": [
        "I need a kayak",
        "over $400",
        "and under $1500",
        "something cheaper",
        "I also need a jacket",
        "not the first one, show me something else",
    ],
    "local": ["helmets", "show me more", "show me the cheapest helmets", "something like the first one"],
    "demo": ["Italian food under $40", "sushi in Harborside", "actually, pizza in University Hill"],
}
TENTS = {
    "items": [
        {"id": "bothy", "name": "Bothy", "type": "Tents", "colour": "Green", "fabric": "Canvas"},
        {"id": "feather", "name": "Feather", "type": "Tents", "colour": "Red", "fabric": "Nylon"},
    ],
    "constraints": [{"key": "type"}, {"key": "colour", "merger": "tents.py:Both"}, {"key": "fabric"}],
    "filters": [{"type": "word_in", "keys": key, "field": key} for key in ("type", "colour", "fabric")],
}
MERGER = """
from kibitz.shared.extensions import ConstraintMerger

class Both(ConstraintMerger):
    def merge(self, old, new):
        return [*old, *new]
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    settings = Settings(data_dir=folder / "data", sandbox="off", _env_file=None)
    (folder / "tents.py").write_text(MERGER)
    (folder / "tents.yaml").write_text(yaml.safe_dump({"catalog": TENTS}))
    async with open_shop(folder, settings, others=[DEMO, folder / "tents.yaml"]) as chat:
        yield chat


@pytest.fixture
def calls(monkeypatch):
    made = []

    def count(service, name):
        method = getattr(service, name)
        monkeypatch.setattr(service, name, lambda self, request: made.append(name) or method(self, request))

    for name in ("search", "assess", "get_items", "ask", "take_survey"):
        count(RetrievalService, name)
    count(KnowledgeService, "consult")
    return made


@pytest.mark.parametrize("agent", OFFERS)
async def test_an_offer_is_one_call(chat, calls, agent):
    person = chat(agent)
    for text in OFFERS[agent]:
        calls.clear()
        result = await person.say(text)
        assert (text, result.action, calls) == (text, "recommend", ["search"])


@pytest.mark.parametrize("agent", OFFERS)
async def test_that_call_gives_the_reply_that_assessing_first_would(chat, calls, agent, monkeypatch):
    async def replies():
        person = chat(agent)
        return [(await person.say(text)).model_dump(include={"text", "items", "action"}) for text in OFFERS[agent]]

    at_once = await replies()
    monkeypatch.setattr(policy, "will_search", lambda *_: False)
    assert await replies() == at_once
    assert "assess" in calls


async def test_merged_values_keep_their_place_among_the_constraints(chat):
    person = chat("tents")
    await person.say("green tents")
    (item,) = (await person.say("red nylon")).items
    assert list(item.facts.items()) == [("type", "Tents"), ("colour", "Red"), ("fabric", "Nylon")]


async def test_a_value_that_is_refused_is_one_call_and_no_offer(chat, calls):
    result = await chat().say("a jacket under 200 euros")
    assert (result.action, calls) == ("request_information", ["search"])


async def test_the_bounds_of_two_people_are_searched_again_together(chat, calls):
    client = TurnClient(chat().runtime)

    async def say(user, text, reply_to=None):
        request = SubmitRequest(
            room=channel_room("shop", "club"), message=utterance_of(None, user, text, user, reply_to)
        )
        return turn_result(await client.take(request))

    first = await say("ann", "a kayak over $400")
    calls.clear()
    result = await say("bo", "under $700", first.turn)
    assert (ids(result), calls) == (["clash"], ["search", "search"])


async def test_the_documents_are_searched_once_for_all_of_a_message(chat, calls):
    result = await chat().say("Do you ship to Canada? Are you open on Sunday?")
    assert (done(result), calls) == (["consult", "consult"], ["consult"])
    assert [each.title for each in result.citations] == ["Policies > Shipping", "Policies > Opening hours"]
