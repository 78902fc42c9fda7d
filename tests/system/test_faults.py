"""Models that fail, and processes that die."""

import threading

import pytest

from tests.support.deployment import eventually
from tests.support.model_server import STALL, Error, Reply


@pytest.fixture(scope="module", params=["embedded", "distributed"])
def kibitz(request, deploy, model_server):
    with deploy(request.param, model_server.environment | {"KIBITZ_LEASE_SECONDS": "4"}) as deployment:
        yield deployment


@pytest.fixture
def model(model_server):
    model_server.answer = "Fine."
    model_server.requests.clear()
    return model_server


def stored(kibitz, chat, text, message_id):
    """Returns once the message is acknowledged, and hangs up."""
    with kibitz.http.stream(
        "POST", "/v1/turns", json={**chat.identity, "text": text, "id": message_id, "stream": True}
    ) as sent:
        assert sent.status_code == 200


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(Error(500), "500"), (Error(401), "key"), ("Lovely weather, isn't it", "JSON")],
    ids=["down", "refusing", "nonsense"],
)
def test_a_catalog_agent_carries_on_without_its_model(kibitz, model, answer, cause):
    model.answer = answer
    result = kibitz.chat("eateries").say("Italian in Oakford")
    assert result["action"] == "recommend"
    assert all(item["name"] in result["text"] for item in result["items"])
    assert cause in " ".join(result["notices"])
    assert result["usage"]["model_calls"] <= 2


def test_a_plain_agent_fails_with_the_cause_and_the_next_turn_works(kibitz, model):
    chat = kibitz.chat("plain")
    chat.say("one")
    model.script(Reply("Half a rep", finish_reason=None))
    failed = chat.post("two", id="m2")
    assert failed.status_code == 502
    assert "model" in failed.json()["error"]["message"]
    assert chat.post("two", id="m2").json() == failed.json()

    assert chat.say("three")["text"] == "Fine."
    assert [each["content"] for each in model.requests[-1].messages[1:3]] == ["one", "Fine."]


def test_turns_keep_their_order_and_hold_up_no_other_conversation(kibitz, model):
    go_on = threading.Event()
    model.script(Reply(go_on, "{}"))
    chat = kibitz.chat("eateries")
    stored(kibitz, chat, "Italian in Oakford, please", "m1")
    stored(kibitz, chat, "under $20", "m2")
    eventually(lambda: model.requests)

    assert kibitz.chat("plain").say("anyone there?")["text"] == "Fine."
    go_on.set()
    hard = chat.say("under $20", id="m2")["state"]["hard"]
    assert list(hard)[-1] == "price"
    assert hard["cuisine"] == ["italian"]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["dialogue", "response", "state"])
def test_an_acknowledged_turn_is_answered_once_whatever_is_killed(kibitz, model, victim):
    victim = victim if victim in kibitz.processes else "serve"
    killed = threading.Event()
    model.script({"commands": []}, Reply(killed if victim == "state" else STALL, "Fine."))
    chat = kibitz.chat("eateries")
    stored(kibitz, chat, "Italian in Oakford", "m1")
    eventually(lambda: len(model.requests) == 2)

    kibitz.kill(victim)
    killed.set()
    kibitz.start(victim)
    kibitz.wait_until_ready()

    # Nobody asks for the turn again: the sweep alone must bring it back.
    state = eventually(lambda: (state := chat.say("/state")["state"])["recommended"] and state)
    result = chat.say("Italian in Oakford", id="m1")
    assert state["recommended"] == [item["id"] for item in result["items"]]
    assert sum(request.wants_json for request in model.requests) == 1
