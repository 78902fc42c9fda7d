import asyncio
import re

import pytest

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_STAFF, ROLE_USER
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.handoff_pb2 import (
    Handoff,
    HandoffChanged,
    HandoffRef,
    HandoffStep,
    InboxStaffed,
    ListHandoffsRequest,
    ListRepliesRequest,
    StaffReply,
)
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.privacy_pb2 import BlankRequest, ExpireRequest
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import ClaimRequest, CommitRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.turns.handoffs import phrase
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.errors import InvalidInputError, LeaseLostError, NotFoundError, TooLargeError
from kibitz.state.handoffs.changes import IDLE_SECONDS
from kibitz.state.handoffs.reading import PAGE
from kibitz.state.handoffs.service import HandoffService
from kibitz.state.tables import turns
from kibitz.state.turns.events import EventPublisher
from tests.support.stored import everything_in

ROOM = Room(agent="bot", owner="ann", name="chat")


@pytest.fixture
def handoffs(runtime):
    return runtime.client(HandoffClient)


@pytest.fixture
def claim(state):
    async def claim(text, user="ann"):
        turn = await state.submit(private_message("bot", user, "chat", text))
        return await state.claim(ClaimRequest(conversation_id=turn.conversation_id))

    return claim


@pytest.fixture
def say(state, claim, clock):
    async def say(text, kind="KIND_OPEN", reply="Asked.", user="ann"):
        step = HandoffStep(kind=kind, expires_at=clock() + 600, language="en", is_quiet=True, has_address="@" in text)
        lease = (await claim(text, user)).lease
        turn = await state.commit(CommitRequest(lease=lease, outcome=Outcome(text=reply), handoff=step))
        return turn.outcome.handoff_id

    return say


async def test_a_conversation_opens_one_hand_off_and_every_change_is_signalled(runtime, handoffs, say):
    changes = asyncio.Queue()
    async with runtime.bus.listen(HandoffChanged, changes.put_nowait):
        opened = await say("a person please")
        assert await say("a person, at ann@example.org!") == opened
        [listed] = (await handoffs.list_handoffs(ListHandoffsRequest())).handoffs
        await handoffs.reply(StaffReply(handoff_id=opened, text="Hello"))
        await handoffs.close(HandoffRef(id=opened))
        assert [(await changes.get()).id for _ in range(4)] == [opened] * 4
    assert (listed.id, listed.request.text, listed.address) == (opened, "a person please", "ann@example.org")
    assert not (await handoffs.list_handoffs(ListHandoffsRequest())).handoffs
    [closed] = (await handoffs.list_handoffs(ListHandoffsRequest(closed=True))).handoffs
    assert (closed.closed_by, closed.waiting_since) == (Handoff.CLOSED_BY_STAFF, 0)


async def test_a_reply_is_stored_once_and_read_once(handoffs, say):
    opened = await say("a person please")
    reply = StaffReply(handoff_id=opened, text="Sam here.", name="Sam", key="1")
    first, again = await asyncio.gather(handoffs.reply(reply), handoffs.reply(reply))
    assert first == again
    page = await handoffs.list_replies(ListRepliesRequest(room=ROOM))
    assert (list(page.messages), [each.id for each in page.open]) == ([first], [opened])
    await handoffs.close(HandoffRef(id=opened))
    await handoffs.close(HandoffRef(id=opened))
    page = await handoffs.list_replies(ListRepliesRequest(room=ROOM, after_number=first.number))
    assert ([each.message.role for each in page.messages], list(page.open)) == ([ROLE_ASSISTANT], [])


async def test_a_cursor_skips_other_messages_and_no_reply(handoffs, say):
    opened = await say("a person please")
    sent = [(await handoffs.reply(StaffReply(handoff_id=opened, text=str(it)))).number for it in range(PAGE + 1)]
    await say("thanks", "KIND_PASS_ON", reply="")
    first = await handoffs.list_replies(ListRepliesRequest(room=ROOM))
    rest = await handoffs.list_replies(ListRepliesRequest(room=ROOM, after_number=first.read_up_to))
    assert ([each.number for each in (*first.messages, *rest.messages)], rest.read_up_to) == (sent, sent[-1] + 1)


async def test_bad_replies_are_refused(handoffs, say):
    opened = await say("a person please")
    await handoffs.reply(StaffReply(handoff_id=opened, text="One", key="1"))
    for error, reply in [
        (InvalidInputError, StaffReply(handoff_id=opened, text="Another", key="1")),
        (InvalidInputError, StaffReply(handoff_id=opened, text=" ")),
        (InvalidInputError, StaffReply(handoff_id=opened, text="a\0")),
        (TooLargeError, StaffReply(handoff_id=opened, text="a" * 32_001)),
        (NotFoundError, StaffReply(handoff_id="none", text="a")),
    ]:
        with pytest.raises(error):
            await handoffs.reply(reply)


async def test_staff_and_later_turns_see_who_said_what(handoffs, say, claim):
    opened = await say("a person please")
    await handoffs.reply(StaffReply(handoff_id=opened, text="Sam here."))
    await say("it broke", "KIND_PASS_ON", reply="")
    expected = [
        (ROLE_USER, "a person please"),
        (ROLE_ASSISTANT, "Asked."),
        (ROLE_STAFF, "Sam here."),
        (ROLE_USER, "it broke"),
    ]
    details = await handoffs.get_handoff(HandoffRef(id=opened))
    assert [(each.message.role, each.message.text) for each in details.messages] == expected
    assert details.outcomes[details.handoff.request.id].text == "Asked."
    assignment = await claim("hello?")
    assert ([(each.role, each.text) for each in assignment.history], assignment.handoff.id) == (expected, opened)


async def test_a_message_for_staff_who_have_just_left_is_not_swallowed(state, handoffs, say, claim):
    opened = await say("a person please")
    lease = (await claim("one more thing")).lease
    await handoffs.close(HandoffRef(id=opened))
    with pytest.raises(LeaseLostError):
        await state.commit(CommitRequest(lease=lease, handoff=HandoffStep(kind="KIND_PASS_ON")))


@pytest.mark.parametrize("closed", [False, True])
async def test_lists_are_paged(handoffs, say, closed):
    opened = [await say("a person please", user=user) for user in "abc"]
    for each in opened if closed else ():
        await handoffs.close(HandoffRef(id=each))
    first = await handoffs.list_handoffs(ListHandoffsRequest(closed=closed, limit=2))
    rest = await handoffs.list_handoffs(ListHandoffsRequest(closed=closed, after_id=first.handoffs[-1].id))
    assert (first.has_more, rest.has_more) == (True, False)
    assert sorted(each.id for each in (*first.handoffs, *rest.handoffs)) == sorted(opened)


async def replies(handoffs):
    return [each.message.text for each in (await handoffs.list_replies(ListRepliesRequest(room=ROOM))).messages]


async def closed_by(runtime, handoffs):
    await HandoffService(runtime, EventPublisher(runtime)).close_overdue()
    return [each.closed_by for each in (await handoffs.list_handoffs(ListHandoffsRequest(closed=True))).handoffs]


async def test_the_wait_runs_from_the_first_unanswered_message_and_a_late_reply_still_arrives(
    runtime, handoffs, say, clock
):
    opened = await say("a person please")
    clock.now += 599
    await say("hello?", "KIND_PASS_ON", reply="")
    assert await closed_by(runtime, handoffs) == []
    clock.now += 1
    assert await closed_by(runtime, handoffs) == [Handoff.CLOSED_BY_NO_ANSWER]

    await handoffs.reply(StaffReply(handoff_id=opened, text="Sorry for the wait."))
    clock.now += 3600
    assert await closed_by(runtime, handoffs) == []
    clock.now += IDLE_SECONDS
    assert await closed_by(runtime, handoffs) == [Handoff.CLOSED_BY_IDLENESS]
    assert await replies(handoffs) == [phrase("en", "no_answer"), "Sorry for the wait."]


async def test_a_person_whom_staff_have_answered_is_not_told_that_nobody_has(runtime, handoffs, say, clock):
    await handoffs.reply(StaffReply(handoff_id=await say("a person please"), text="It ships today."))
    clock.now += 1
    await say("thanks", "KIND_PASS_ON", reply="")
    clock.now += 600
    await closed_by(runtime, handoffs)
    assert await replies(handoffs) == ["It ships today.", phrase("en", "lapsed")]


async def test_those_who_wait_are_not_hidden_behind_hand_offs_that_were_left_open(handoffs, say, clock):
    opened = []
    for user in "abcd":
        clock.now += 1
        opened.append(await say("a person please", user=user))
    for each in opened[:2]:
        clock.now += 1
        await handoffs.reply(StaffReply(handoff_id=each, text="Done."))
    page = await handoffs.list_handoffs(ListHandoffsRequest(most_urgent=True, limit=3))
    assert [each.id for each in page.handoffs] == [opened[2], opened[3], opened[1]]


async def test_staff_at_one_gateway_count_for_the_turns_of_another(runtime, state, clock):
    async def has_staff():
        return (await state.submit(private_message("bot", "ann", "chat", "hello"))).options.has_staff

    assert not await has_staff()
    await runtime.bus.signal(InboxStaffed())
    assert await has_staff()
    clock.now += 3600
    assert not await has_staff()


async def test_a_deleted_message_takes_its_address_and_what_staff_repeated(runtime, handoffs, say):
    opened = await say("a person, about my psoriasis cream: ann@example.org")
    await handoffs.reply(StaffReply(handoff_id=opened, text="I will look."))
    await say("thanks", "KIND_PASS_ON", reply="")
    await handoffs.reply(StaffReply(handoff_id=opened, text="The psoriasis cream has shipped. Anything else?"))
    request = (await handoffs.get_handoff(HandoffRef(id=opened))).handoff.request
    await runtime.client(PrivacyClient).blank(BlankRequest(room=ROOM, message_ids=[request.id]))

    assert await replies(handoffs) == ["[…] Anything else?"]
    assert (await handoffs.get_handoff(HandoffRef(id=opened))).handoff.address == ""
    assert not re.search("psoriasis|ann@", str(await everything_in(runtime)))


async def test_retention_takes_a_hand_off_and_staff_replies(runtime, handoffs, say, clock):
    await handoffs.reply(StaffReply(handoff_id=await say("a person please"), text="Sam here."))
    await runtime.database.transact(lambda db: db.execute(turns.update().values(announce_at=None)))
    await runtime.client(PrivacyClient).expire(ExpireRequest(agent="bot", sent_before=clock() + 1))
    stored = await everything_in(runtime)
    assert (stored["handoffs"], stored["messages"]) == ("", "")
