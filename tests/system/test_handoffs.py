"""Hand-offs through the APIs, with no model, in both deployments."""

import subprocess

import pytest

from kibitz.shared.agents.turns.handoffs import phrase
from tests.support.deployment import KIBITZ, Deployment, eventually
from tests.support.openai_chat import Chat, sdk
from tests.support.shop import POLICIES

pytestmark = pytest.mark.slow

HUMAN = "I'd like to talk to a human being please"


@pytest.fixture(scope="module", params=["embedded", "distributed"])
def kibitz(request, tmp_path_factory):
    folder, environment = tmp_path_factory.mktemp(request.param), {}
    (folder / "policies.md").write_text(POLICIES)
    (folder / "desk.yaml").write_text("knowledge: policies.md\nhandoff: true")
    (folder / "hasty.yaml").write_text("knowledge: policies.md\nhandoff: {wait_minutes: 0.01}")
    if request.param == "distributed":
        environment["KIBITZ_NATS_URL"] = request.getfixturevalue("module_nats_url")
        environment["KIBITZ_DATABASE_URL"] = request.getfixturevalue("new_database")()
    with Deployment(folder, [folder / "desk.yaml", folder / "hasty.yaml"], environment) as deployment:
        yield deployment


def replies(kibitz, person, after=0):
    return kibitz.http.get("/v1/replies", params=person.identity | {"after": after}).json()


def test_staff_answer_and_hand_back_and_the_person_is_exported_and_erased(kibitz):
    person = kibitz.chat("desk")
    user = person.identity["user"]
    assert person.say("do you ship to Canada?")["handoff"] is None
    asked = person.say(HUMAN, id="ask")
    assert person.say(HUMAN, id="ask") == asked
    assert "jo@example.org" in person.say("I am jo@example.org")["text"]
    quiet = person.say("it is about my kayak")
    assert (quiet["text"], quiet["handoff"]) == ("", asked["handoff"])
    [listed] = [each for each in kibitz.http.get("/v1/handoffs").json()["handoffs"] if each["user"] == user]
    assert (listed["id"], listed["text"], listed["address"]) == (asked["handoff"]["id"], HUMAN, "jo@example.org")

    route = f"/v1/handoffs/{listed['id']}"
    sent = [kibitz.http.post(f"{route}/reply", json={"text": "I sell zeppelins.", "id": "1"}).json() for _ in range(2)]
    first = replies(kibitz, person)
    assert (first["messages"] * 2, first["handoffs"]) == (sent, [asked["handoff"]])
    assert [each["role"] for each in kibitz.http.get(route).json()["messages"][-2:]] == ["user", "staff"]
    assert kibitz.http.post(f"{route}/close").json()["closed_by"] == "staff"
    assert [each["text"] for each in replies(kibitz, person, first["cursor"])["messages"]] == [phrase("en", "closed")]
    assert "30 days" in person.say("can I return a helmet?")["text"]

    recall = {"agent": "desk", "user": user, "query": "zeppelins", "k": 20}
    assert "zeppelins" not in kibitz.http.post("/v1/recall", json=recall).raise_for_status().text
    exported = kibitz.http.get(f"/v1/users/{user}/export").json()
    assert (exported["handoffs"][0]["id"], exported["staff_replies"][0]["text"]) == (listed["id"], "I sell zeppelins.")
    kibitz.http.delete(f"/v1/users/{user}").raise_for_status()
    assert (kibitz.http.get(route).status_code, replies(kibitz, person)["messages"]) == (404, [])


def test_the_person_is_told_when_nobody_answers(kibitz):
    person = kibitz.chat("hasty")
    person.say(HUMAN)
    [notice] = eventually(lambda: replies(kibitz, person)["messages"])
    assert (notice["role"], notice["text"]) == ("assistant", phrase("en", "no_answer"))
    assert "30 days" in person.say("can I return a helmet?")["text"]


def test_in_a_channel_only_that_conversation_is_quiet_and_erasure_takes_staff_replies(kibitz):
    ann, bob = kibitz.chat("desk"), kibitz.chat("desk")
    asked = ann.say(HUMAN, channel="help")
    assert phrase("en", "leave_address") not in asked["text"]
    assert ann.say("anyone?", channel="help", reply_to=asked["turn"])["text"] == ""
    assert ann.say("it is about my kayak", channel="help", addressed=False)["handoff"] == asked["handoff"]
    assert "30 days" in bob.say("can I return a helmet?", channel="help")["text"]

    kibitz.http.post(f"/v1/handoffs/{asked['handoff']['id']}/reply", json={"text": "Here."})
    channel = {"agent": "desk", "channel": "help"}
    assert len(kibitz.http.get("/v1/replies", params=channel).json()["messages"]) == 1
    kibitz.http.delete(f"/v1/users/{ann.identity['user']}").raise_for_status()
    assert kibitz.http.get("/v1/replies", params=channel).json() == {"messages": [], "cursor": 0, "handoffs": []}


def test_a_late_reply_and_an_address_stay_with_their_own_person_in_a_shared_conversation(kibitz):
    ann, bob = kibitz.chat("desk"), kibitz.chat("desk")
    first = ann.say(HUMAN, channel="shared")
    kibitz.http.post(f"/v1/handoffs/{first['handoff']['id']}/close")
    second = bob.say(HUMAN, channel="shared", reply_to=first["turn"])
    assert second["conversation"] == first["conversation"]
    late = kibitz.http.post(f"/v1/handoffs/{first['handoff']['id']}/reply", json={"text": "Your kayak is ready."})
    assert late.json()["user"] == ann.identity["user"]


def test_a_program_that_asks_for_one_of_its_values_is_not_handed_over(kibitz):
    assert kibitz.chat("desk").say("Talk to a person", allowed_values=["sales", "support"])["handoff"] is None


def test_an_openai_client_shows_each_reply_once_with_its_next_message(kibitz):
    chat = Chat(sdk(kibitz.url), "desk", user="olga")
    chat.say(HUMAN)
    [route] = [
        f"/v1/handoffs/{it['id']}" for it in kibitz.http.get("/v1/handoffs").json()["handoffs"] if it["user"] == "olga"
    ]
    assert phrase("en", "passed_on") in chat.say("hello?")
    kibitz.http.post(f"{route}/reply", json={"text": "Which order?", "name": "Sam"})
    assert "**Staff (Sam):** Which order?" in chat.say("anyone?")
    assert "Which order?" not in chat.say("the kayak")
    kibitz.http.post(f"{route}/reply", json={"text": "It is on its way"})
    kibitz.http.post(f"{route}/close")
    last = chat.say("can I return a helmet?")
    assert all(each in last for each in ("30 days", "It is on its way", phrase("en", "closed")))


def test_a_chat_that_anyone_could_continue_gets_no_promise_and_no_reply(kibitz):
    chat = Chat(sdk(kibitz.url), "desk")
    assert chat.say(HUMAN).startswith(phrase("en", "nobody"))
    refused = kibitz.http.post(f"/v1/handoffs/{chat.details['turn']}/reply", json={"text": "Your address is…"})
    assert refused.status_code == 400


def test_a_backup_has_the_hand_off_and_the_bot_is_still_quiet(kibitz, tmp_path):
    person = kibitz.chat("desk")
    opened = person.say(HUMAN)["handoff"]
    kibitz.http.post(f"/v1/handoffs/{opened['id']}/reply", json={"text": "One moment."})
    restored = Deployment(tmp_path, [kibitz.folder / "desk.yaml"])
    for command, deployment in (("export", kibitz), ("import", restored)):
        subprocess.run([KIBITZ, command, tmp_path / "backup"], env=deployment.environment, check=True)
    with restored:
        assert replies(restored, person) == replies(kibitz, person)
        assert restored.chat("desk", person.identity["user"]).say("thanks")["handoff"] == opened
