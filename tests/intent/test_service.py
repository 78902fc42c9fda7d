import json

import pytest

from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.common_pb2 import INTENT_INQUIRE, ROLE_USER, DialogueState, Utterance
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.shared.settings import Settings
from tests.support.model_server import ModelServer
from tests.support.understanding import changes

CATALOG = {
    "domain": "lamps",
    "items": [
        {"id": "1", "name": "Halo", "category": "Desk lamps", "price": "$40"},
        {"id": "2", "name": "Heron", "category": "Floor lamps", "price": "$90"},
    ],
}
OFFERED = DialogueState(current=["1"], last_offer=["1"], recommended=["1"])
TRACKING = {
    "functions": [{"name": "track_order", "description": "Tells where a customer's order is."}],
    "actions": {"track_order": {"type": "message_template", "message": "On its way."}},
}


@pytest.fixture
def server():
    with ModelServer({"intents": []}) as server:
        yield server


async def understood(folder, settings, manifest, *texts, **request):
    (folder / "shop.json").write_text(json.dumps(manifest))
    async with embedded(settings, [folder / "shop.json"]) as runtime:
        agent = await runtime.agents.current("shop")
        client = runtime.client(IntentClient)
        return [await client.understand(UnderstandRequest(agent=agent, text=text, **request)) for text in texts]


async def test_a_catalog_agent_is_understood_over_the_bus_and_can_do_without_its_model(tmp_path, server):
    manifest = {"catalog": CATALOG}
    (got,) = await understood(tmp_path, server.settings(), manifest, "a desk lamp under $50", without_model=True)
    assert changes(got) == {"category: desk lamps", "price: under $50"}
    assert not server.requests


async def test_an_agent_with_no_catalog_makes_no_call(tmp_path, server):
    assert await understood(tmp_path, server.settings(), {"prompt": "Be kind."}, "hello") == [Understanding()]
    assert not server.requests


async def test_an_agent_with_no_catalog_may_ask_for_its_messages_to_be_rewritten(tmp_path, server):
    server.script({"standalone": "How old is Oslo?", "enriching": ["When was Oslo founded?"]})
    history = [Utterance(role=ROLE_USER, text="I live in Oslo")]
    manifest = {"prompt": "Be kind.", "understand": True}
    (got,) = await understood(tmp_path, server.settings(), manifest, "How old is it?", history=history)
    assert (got.standalone, got.enriching_questions) == ("How old is Oslo?", ["When was Oslo founded?"])
    assert "I live in Oslo" in server.requests[0].prompt


async def test_a_question_that_the_documents_answer_is_off_the_catalog(tmp_path):
    (tmp_path / "help.md").write_text("# Return policy\n\nYou can return any lamp within 30 days for a full refund.")
    texts = ["what is your return policy?", "is it dimmable?", "I want a floor lamp"]
    manifest = {"catalog": CATALOG, "knowledge": "help.md"}
    policy, question, request = await understood(tmp_path, Settings(), manifest, *texts, state=OFFERED)
    assert policy == Understanding(off_catalog=True)
    assert (question.off_catalog, question.intents) == (False, [INTENT_INQUIRE])
    assert changes(request) == {"category: floor lamps"}


async def test_a_request_that_a_tool_serves_is_off_the_catalog(tmp_path, server):
    texts = ["where is my order 1234?", "how tall is it?"]
    got = await understood(tmp_path, server.settings(), {"catalog": CATALOG, **TRACKING}, *texts, state=OFFERED)
    assert [each.off_catalog for each in got] == [True, False]
