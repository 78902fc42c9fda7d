"""The signed webhook, and the outbox behind it."""

import asyncio
import base64
import hmac
import json
import logging
from contextlib import asynccontextmanager

import pytest
import sqlalchemy as sa
from aiohttp import web
from aiohttp.test_utils import TestServer

from kibitz.cli.doctor.notices import notices
from kibitz.cli.services import running
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.handoff_pb2 import HandoffChanged, HandoffRef, HandoffStep, StaffReply
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.outbox_pb2 import Settlement, TakeRequest
from kibitz.contracts.v1.outbox_rpc import OutboxClient
from kibitz.contracts.v1.privacy_pb2 import BlankRequest
from kibitz.contracts.v1.state_pb2 import ClaimRequest, CommitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway import outbox as sending
from kibitz.gateway.publisher import Publisher
from kibitz.gateway.webhook import endpoint_of, start_webhook
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.state.outbox import leases
from kibitz.state.privacy.deletion import blank
from kibitz.state.privacy.erasure import erase_user
from kibitz.state.tables import outbox
from tests.support.clock import Clock
from tests.support.waiting import until

KEY = bytes(range(32))
SECRET = f"whsec_{base64.b64encode(KEY).decode()}"


class Site:
    """Kibitz's `state`, and the owner's receiver, which gives the `answers` in turn and then 204."""

    def __init__(self):
        self.clock, self.received, self.answers = Clock(), [], []

    async def receive(self, request):
        self.received.append((request.path, request.headers, await request.read()))
        answer = self.answers.pop(0) if self.answers else web.Response(status=204)
        return await asyncio.Future() if answer == "hang" else answer

    @asynccontextmanager
    async def gateway(self):
        async with Runtime("http", self.host) as runtime:
            start_webhook(runtime)
            yield

    async def ask(self, text="a person, please", user="ann", confirms_delivery=False):
        state, request = self.runtime.client(StateClient), private_message("bot", user, "chat", text)
        request.confirms_delivery = confirms_delivery
        turn = await state.submit(request)
        lease = (await state.claim(ClaimRequest(conversation_id=turn.conversation_id))).lease
        step = HandoffStep(kind="KIND_OPEN", expires_at=self.clock() + 10**7, language="en", is_quiet=True)
        return await state.commit(CommitRequest(lease=lease, outcome=Outcome(text="Asked."), handoff=step))

    async def rows(self, route="webhook"):
        return await self.runtime.database.read(lambda db: db.execute(sa.select(outbox).filter_by(route=route)).all())

    async def failed(self, times):
        """Waits for that attempt's failure, and gives the pause that follows."""

        async def wait():
            rows = [each for each in await self.rows() if each.attempt == times and each.problem]
            return rows and rows[0].held_until != self.clock() + sending.LEASE_SECONDS and rows[0].held_until

        return await until(wait) - self.clock()

    async def pass_time(self, seconds):
        self.clock.now += seconds
        await self.runtime.bus.signal(HandoffChanged())

    async def emptied(self):
        async def is_empty():
            return not await self.rows()

        await until(is_empty)

    async def take(self, route):
        request = TakeRequest(route=route, limit=9, lease_seconds=20)
        return (await self.runtime.client(OutboxClient).take(request)).entries

    async def settle(self, entry, **how):
        await self.runtime.client(OutboxClient).settle(Settlement(id=entry.id, attempt=entry.attempt, **how))

    def events(self):
        return [json.loads(body)["data"] for *_, body in self.received]


@pytest.fixture
async def site(storage):
    made, app = Site(), web.Application()
    app.router.add_route("*", "/{path:.*}", made.receive)
    async with TestServer(app, handler_cancellation=True) as server:
        url = f"http://who:hunter2@127.0.0.1:{server.port}/hunter2?key=hunter2"
        chosen = {"handoff_webhook_url": url, "handoff_webhook_secret": SECRET, "public_url": "https://bot.example/"}
        async with (
            Host.open(Settings(**storage, **chosen), made.clock) as made.host,
            running(made.host, ["state"]),
            Runtime("test", made.host) as made.runtime,
        ):
            await Publisher(made.runtime).publish(Bundle(Agent(name="bot")))
            yield made


async def test_two_replicas_send_each_hand_off_once_signed_and_with_few_words(site):
    async with site.gateway(), site.gateway():
        turn = await site.ask('Un "humano"\n<b>ñ</b>: ann@example.org, +34 612 345 678. ' + "más " * 500)
        for number in range(12):
            await site.ask(user=f"user {number}")
        await site.emptied()
    assert len({each["id"] for each in site.events()}) == len(site.received) == 13
    [(_, headers, body)] = [each for each in site.received if turn.id.encode() in each[2]]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(hmac.digest(KEY, signed, 'sha256')).decode()}"
    assert json.loads(body) == {
        "type": "handoff.opened",
        "timestamp": "2027-01-15T08:00:00+00:00",
        "data": {
            "id": turn.id,
            "agent": "bot",
            "excerpt": 'Un "humano" <b>ñ</b>: […], […].' + " más" * 42 + "…",
            "open": True,
            "link": f"https://bot.example/owner#inbox={turn.id}",
        },
    }


async def test_it_is_retried_with_one_id_across_a_restart_and_the_owner_is_told(site, caplog):
    caplog.set_level(logging.DEBUG, "kibitz")
    site.answers = [
        web.Response(status=500),
        web.Response(status=307, headers={"Location": "/elsewhere"}),
        web.Response(status=429, headers={"Retry-After": "900"}),
    ]
    await site.ask()
    pauses = []
    for attempt in (1, 2, 3):
        async with site.gateway():
            pauses.append(await site.failed(attempt))
        finding = await notices(site.runtime.settings)
        await site.pass_time(pauses[-1])
    async with site.gateway():
        await site.emptied()
    assert pauses == [5, 10, 900]
    assert len({(path, headers["webhook-id"]) for path, headers, _ in site.received}) == 1
    assert finding == ("error", "Not delivered to the webhook: 1. 127.0.0.1 answered 429.")
    assert (await notices(site.runtime.settings)).level == "ok"
    logged = "\n".join(each.getMessage() for each in caplog.records if each.name.startswith("kibitz"))
    assert "127.0.0.1 answered 307. No redirect is followed." in logged
    assert "hunter2" not in logged


async def test_a_request_that_hangs_holds_up_no_other(site, monkeypatch):
    monkeypatch.setattr(sending, "SEND_SECONDS", 3)
    site.answers = ["hang"]
    async with site.gateway():
        first = await site.ask()
        await until(lambda: site.received)
        second = await site.ask(user="bob")
        await site.pass_time(await site.failed(1))
        await site.emptied()
    assert [each["id"] for each in site.events()] == [first.id, second.id, first.id]


async def test_erased_words_are_never_sent(site):
    await site.ask("erased", "ann")
    turn = await site.ask("deleted", "bob")
    deleted = BlankRequest(room=turn.room, message_ids=[turn.message.id])
    await site.runtime.database.transact(lambda db: (erase_user(db, "ann", 1), blank(db, deleted, 1)))
    async with site.gateway():
        await site.emptied()
    assert [each for each in site.events() if each["excerpt"] or each["id"] != turn.id] == []


async def test_a_lapsed_lease_is_taken_over_and_an_erasure_during_one_is_not_lost(site):
    await site.ask()
    [stale] = await site.take("staff_channel")
    assert not await site.take("staff_channel")
    await site.pass_time(20)
    [entry] = await site.take("staff_channel")
    await site.settle(stale)
    await site.runtime.database.transact(lambda db: erase_user(db, "ann", 1))
    await site.settle(entry, receipt="1/2")
    [gone] = await site.take("staff_channel")
    assert (gone.id, gone.receipt, gone.HasField("handoff"), gone.HasField("message")) == (
        stale.id,
        "1/2",
        False,
        False,
    )


async def test_replies_are_pushed_in_order_and_only_by_a_gateway_that_pushes(site):
    turns = [await site.ask(user="web"), await site.ask(confirms_delivery=True)]
    for turn in turns:
        for text in ("one", "two"):
            await site.runtime.client(HandoffClient).reply(StaffReply(handoff_id=turn.id, text=text))
    assert not await site.take("reply")
    await site.runtime.client(StateClient).confirm_delivery(TurnRef(id=turns[1].id))
    for text, problem in [("one", "Refused."), ("one", ""), ("two", "")]:
        [entry] = await site.take("reply")
        assert (entry.handoff_id, entry.message.message.text) == (turns[1].id, text)
        await site.settle(entry, problem=problem)
        await site.pass_time(5)
    assert not await site.rows("reply")


async def test_only_a_closed_hand_off_s_notice_that_nobody_tried_is_dropped(site):
    tried = await site.ask(user="tried")
    await site.settle(*await site.take("webhook"), problem="Down.")
    waiting, closed = await site.ask(user="waiting"), await site.ask(user="closed")
    for turn in (tried, closed):
        await site.runtime.client(HandoffClient).close(HandoffRef(id=turn.id))
    await site.runtime.database.transact(lambda db: leases.drop_unclaimed(db, site.clock() + 10**6))
    assert {each.handoff_id for each in await site.rows()} == {tried.id, waiting.id}


@pytest.mark.parametrize(
    ("url", "secret", "named"),
    [
        ("hooks.example/hunter2", SECRET, "URL"),
        ("https://hooks.example:hunter2/", SECRET, "URL"),
        ("https://hooks.example/hunter2", None, "SECRET"),
        ("https://hooks.example/", "hunter2", "SECRET"),
        ("https://hooks.example/", "hunter2 is my very long and secret password ñ", "SECRET"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(url, secret, named):
    with pytest.raises(InvalidInputError, match=f"KIBITZ_HANDOFF_WEBHOOK_{named}") as raised:
        endpoint_of(Settings(handoff_webhook_url=url, handoff_webhook_secret=secret))
    assert "hunter2" not in str(raised.value)
