"""The inbox's routes and the visitor's, on two replicas."""

import asyncio
import uuid
from contextlib import AsyncExitStack
from types import SimpleNamespace

import httpx2
import pytest
import pytest_asyncio

from kibitz.cli.environment import SHOP_DEMO
from kibitz.cli.services import SERVICES, running
from kibitz.contracts.v1.handoff_pb2 import InboxStaffed
from kibitz.gateway.http import handoff_watch
from kibitz.gateway.http.owner import inbox
from kibitz.gateway.http.server import http_server
from kibitz.gateway.http.web.rate_limits import HANDOFFS_A_DAY
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from tests.support.clock import Clock
from tests.support.web_visitors import Visitor

pytestmark = pytest.mark.asyncio(loop_scope="module")

PERSON, MISSED = "Can I talk to a person?", "Do you offer gift wrapping?"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inbox")
    (folder / "shipping.md").write_text("# Shipping\n\nParcels leave within two days, and travel by rail.")
    (folder / "pal.yaml").write_text("knowledge: [shipping.md]\nweb: {public: true}")
    settings = Settings(data_dir=folder / "data", sandbox="off", staff_keys="staff", admin_keys="admin")
    async with AsyncExitStack() as stack:
        host = await stack.enter_async_context(Host.open(settings, Clock()))
        await stack.enter_async_context(running(host, SERVICES))

        async def replica(**options):
            runtime = await stack.enter_async_context(Runtime("http", host))
            address = await runtime.enter(http_server(runtime, [], 0))
            client = httpx2.AsyncClient(base_url=address, timeout=120, trust_env=False, **options)
            return await stack.enter_async_context(client)

        publisher = Publisher(await stack.enter_async_context(Runtime("test", host)))
        for path in (folder / "pal.yaml", SHOP_DEMO):
            await publisher.publish(load_agent(path))
        staff = await replica(headers={"Authorization": "Bearer staff"})
        staff.base_url = staff.base_url.join("/owner/api/inbox/")
        yield SimpleNamespace(host=host, http=await replica(), staff=staff)


@pytest.fixture(autouse=True)
def only_a_signal_ends_a_wait(monkeypatch):
    monkeypatch.setattr(handoff_watch, "WAIT_SECONDS", 3600)


async def handed_over(desk, *texts, key=None, **more):
    """The visitor, and their hand-off's path."""
    visitor = await Visitor.arriving(desk.http, key)
    for text in texts:
        await visitor.say(text, **more)
    return visitor, await path_of(desk, visitor)


async def path_of(desk, visitor):
    (entry,) = [each for each in (await desk.staff.get("handoffs")).json()["open"] if each["person"] == visitor.user]
    return f"handoffs/{entry['id']}"


async def reply(desk, path, text, key=None):
    response = await desk.staff.post(
        f"{path}/reply", json={"id": key or uuid.uuid4().hex, "name": "Desk", "text": text}
    )
    assert response.status_code == 200, response.text


def replies(visitor, **query):
    return visitor.get("staff-replies", agent="pal", chat="chat", **query)


async def briefing(desk, path):
    return (await desk.staff.get(path)).json()["briefing"]


async def test_a_reply_wakes_the_visitor_and_other_staff_and_comes_once(desk):
    visitor, path = await handed_over(desk, PERSON)
    version = (await desk.staff.get("handoffs")).json()["version"]
    waiting = asyncio.gather(replies(visitor, stage="waiting"), desk.staff.get("handoffs", params={"version": version}))
    assert not (await asyncio.wait([waiting], timeout=0.2))[0]
    for _ in range(2):
        await reply(desk, path, "<b>Hello</b>", key="same")
    news, inbox = await waiting
    assert (news["stage"], [each["text"] for each in news["messages"]]) == ("talking", ["<b>Hello</b>"])
    assert "Desk" in [each["last_by"] for each in inbox.json()["open"]]
    assert (await replies(visitor, after=news["after"]))["messages"] == []
    assert await replies(await Visitor.arriving(desk.http)) == {
        "stage": "none",
        "messages": [],
        "after": 0,
        "handoff": "",
    }


async def test_the_page_listens_for_a_while_after_staff_hand_back(desk):
    visitor, path = await handed_over(desk, PERSON)
    await desk.staff.post(f"{path}/close")
    news = await replies(visitor, stage="waiting")
    assert (news["stage"], [each["is_notice"] for each in news["messages"]]) == ("unattended", [True])
    desk.host.clock.now += 601
    assert (await replies(visitor, after=news["after"], stage="unattended"))["stage"] == "none"


async def test_a_visitor_learns_that_time_ran_out_and_still_gets_a_late_reply(desk):
    visitor, path = await handed_over(desk, PERSON)
    desk.host.clock.now += 3600
    news = await replies(visitor, stage="waiting")
    assert "nobody from our staff has answered" in news["messages"][0]["text"]
    desk.host.clock.now += 3600
    assert (await replies(visitor, after=news["after"]))["stage"] == "unattended"
    await reply(desk, path, "Sorry to be late.")
    await visitor.say("It was the blue one")
    late = await replies(visitor, after=news["after"], stage="unattended")
    assert (late["stage"], [each["text"] for each in late["messages"]]) == ("talking", ["Sorry to be late."])


async def test_a_request_that_timed_out_stays_listed_behind_later_ones(desk, monkeypatch):
    monkeypatch.setattr(inbox, "CLOSED_LISTED", 1)
    visitor, unanswered = await handed_over(desk, PERSON)
    desk.host.clock.now += 3600
    assert (await replies(visitor, stage="waiting"))["stage"] == "unattended"
    desk.host.clock.now += 1
    _, later = await handed_over(desk, PERSON)
    await desk.staff.post(f"{later}/close")
    listed = [f"handoffs/{each['id']}" for each in (await desk.staff.get("handoffs")).json()["closed"]]
    assert (listed[0], unanswered in listed) == (later, True)


async def test_a_server_that_stops_answers_those_who_wait(desk):
    visitor, _ = await handed_over(desk, PERSON)
    async with Runtime("http", desk.host) as runtime, httpx2.AsyncClient(timeout=60, trust_env=False) as visitor.http:
        async with http_server(runtime, [], 0) as visitor.http.base_url:
            await replies(visitor)
            waiting = asyncio.ensure_future(replies(visitor, stage="waiting"))
            assert not (await asyncio.wait([waiting], timeout=0.2))[0]
        assert (await waiting)["stage"] == "waiting"


@pytest.mark.parametrize(
    ("said", "questions"),
    [
        ([MISSED, PERSON, "me@example.org", "Hello? Anyone?", None, "ok", None], [MISSED, MISSED]),
        ([MISSED, "How fast do parcels leave?", PERSON, None], [MISSED]),
        (["How fast do parcels leave?", "thanks", PERSON, None], ["How fast do parcels leave?"]),
        ([f"{MISSED} {PERSON}", "Hello?", None], [MISSED]),
        ([MISSED, "this is useless", PERSON, None], [MISSED]),
        ([PERSON, None, "do you hire", "ok", "me@example.org", None], ["do you hire"]),
        ([MISSED, PERSON, None, "And do you hire?", None], [MISSED, "And do you hire?"]),
    ],
)
async def test_each_reply_is_offered_as_the_answer_to_its_question(desk, said, questions):
    start = said.index(None)
    visitor, path = await handed_over(desk, *said[:start])
    for text in said[start:]:
        await (visitor.say(text) if text else reply(desk, path, "Yes."))
    assert [*(await briefing(desk, path))["questions"].values()] == questions


async def test_staff_see_what_was_wanted_shown_and_chosen(desk):
    said = ["A jacket in medium", "I'll take the first one", PERSON]
    visitor, path = await handed_over(desk, *said, key="admin", agent=SHOP_DEMO.stem)
    offered = [item["name"] for item in (await visitor.history(SHOP_DEMO.stem))[0]["items"]]
    found = await briefing(desk, path)
    assert [each["name"] for each in found["shown"]] == offered
    assert [each["name"] for each in found["basket"]] == offered[:1]
    assert "jacket" in str(found["constraints"]).lower()


async def test_a_question_that_comes_with_the_request_is_offered_without_it(desk):
    _, path = await handed_over(desk, f"{MISSED} {PERSON}", "Hello?", key="admin", agent=SHOP_DEMO.stem)
    await reply(desk, path, "Yes.")
    assert [each.rstrip("?") for each in (await briefing(desk, path))["questions"].values()] == [MISSED.rstrip("?")]


async def test_staff_keep_only_a_reply_of_theirs_and_nothing_personal_unawares(desk):
    _, path = await handed_over(desk, "Do you engrave rings?", PERSON, "Write to me@example.org")
    await reply(desk, path, "We do.")
    (reply_id,) = (await briefing(desk, path))["questions"]
    answer = {"reply": reply_id, "wordings": ["Do you engrave rings?"], "text": "We do.", "agent": SHOP_DEMO.stem}
    assert (await desk.staff.post(f"{path}/answers", json=answer | {"reply": "other"})).status_code == 403
    refused = await desk.staff.post(f"{path}/answers", json=answer | {"text": "We do, me@example.org."})
    assert refused.json()["error"]["code"] == "personal_details"
    owner = {"Authorization": "Bearer admin"}
    earlier = answer | {"agent": "pal", "wordings": [*answer["wordings"], "Can rings be inscribed?"]}
    await desk.http.post("/owner/api/answers", json=earlier, headers=owner)
    kept = await desk.staff.post(f"{path}/answers", json=answer)
    assert (kept.status_code, kept.json()["wordings"]) == (201, answer["wordings"])
    stored = (await desk.http.get("/owner/api/answers", headers=owner)).json()["answers"]
    assert [each["agent"] for each in stored] == ["pal"]


async def test_a_staff_key_opens_no_conversation_that_was_not_handed_over_and_no_private_agent(desk):
    visitor = await Visitor.arriving(desk.http, "staff")
    turn = (await visitor.say(MISSED))["turn"]
    _, path = await handed_over(desk, PERSON)
    conversation = (await desk.staff.get(f"{path}/messages")).json()["id"]
    for name in (turn, conversation):
        for each in (f"handoffs/{name}", f"handoffs/{name}/messages"):
            assert (await desk.staff.get(each)).status_code == 404
    config = await visitor.get("config")
    assert ([each["name"] for each in config["agents"]], config["is_owner"]) == (["pal"], False)


async def test_a_deleted_chat_leaves_nothing_on_either_page(desk):
    visitor, path = await handed_over(desk, PERSON, "Write to gone@example.org")
    await reply(desk, path, "We will write to gone@example.org")
    await visitor.ask("DELETE", "chat", agent="pal", chat="chat")
    assert (await replies(visitor))["messages"] == []
    for each in ("handoffs", path, f"{path}/messages"):
        assert "gone@" not in (await desk.staff.get(each)).text
    assert (await desk.staff.get(path)).json()["entry"]["closed_by"] == "person"
    assert (await desk.staff.post(f"{path}/reply", json={"text": "Hello?"})).status_code == 400


async def test_a_page_that_was_open_through_an_erasure_gets_the_next_reply(desk):
    visitor, path = await handed_over(desk, MISSED, MISSED, PERSON)
    await reply(desk, path, "Before")
    seen = await replies(visitor)
    await visitor.say("/forget everything confirm")
    await visitor.say(PERSON)
    await reply(desk, await path_of(desk, visitor), "After")
    found = await replies(visitor, after=seen["after"], handoff=seen["handoff"])
    assert [each["text"] for each in found["messages"]] == ["After"]


async def test_new_identities_do_not_let_one_network_call_staff_without_end(desk):
    async def is_handed_over(address):
        return (await (await Visitor.arriving(desk.http, address=address)).say("Talk to a person"))["in_handoff"]

    opened = [await is_handed_over("192.0.2.7") for _ in range(HANDOFFS_A_DAY + 2)]
    assert (all(opened[:HANDOFFS_A_DAY]), opened[-1], await is_handed_over("192.0.2.8")) == (True, False, True)


async def test_a_gateway_with_a_staff_key_tells_the_services(desk):
    heard = asyncio.Event()
    async with Runtime("test", desk.host) as runtime, runtime.bus.listen(InboxStaffed, lambda _: heard.set()):
        assert await asyncio.wait_for(heard.wait(), 60)
