"""Retries, queue bounds, and the views across rooms."""

import pytest
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.stored.v1.turn_pb2 import Failure
from kibitz.contracts.v1 import overview_pb2, turn_pb2
from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.contracts.v1.privacy_pb2 import BlankRequest
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import RecordStepRequest, TurnRef
from kibitz.shared.platform.errors import InvalidInputError, RateLimitedError
from tests.support.turns import claim, commit, exchange, message

BROKEN = Failure(code="model_error", message="broken")


async def test_a_retry_is_one_new_turn_that_keeps_the_recorded_steps(runtime, state, clock):
    first = await exchange(state, message("one"))
    attempt = await claim(state, await state.submit(message("two", "m2")))
    await state.record_step(RecordStepRequest(lease=attempt.lease, name="pay", result=b"paid"))
    failed = await commit(state, attempt, failure=BROKEN)
    clock.now += 1

    retry = await state.retry(TurnRef(id=failed.id))
    assert (await state.retry(TurnRef(id=failed.id))).id == retry.id != failed.id
    again = await claim(state, retry)
    assert (again.turn.message.text, again.turn.parent_id, again.steps) == ("two", first.id, {"pay": b"paid"})
    await commit(state, again, "re two")
    assert (await state.submit(message("two", "m2"))).status == turn_pb2.TURN_STATUS_FAILED
    following = await claim(state, await state.submit(message("three")))
    assert [each.text for each in following.history] == ["one", "re one", "two", "re two"]

    wanted = overview_pb2.FindTurnsRequest(status=turn_pb2.TURN_STATUS_FAILED)
    [found] = (await runtime.client(OverviewClient).find_turns(wanted)).turns
    assert (found.turn.id, found.retry_id) == (failed.id, retry.id)
    with pytest.raises(InvalidInputError, match="did not fail"):
        await state.retry(TurnRef(id=first.id))


async def test_a_late_retry_keeps_what_was_said_since_unless_it_was_forgotten(runtime, state):
    failed, forgotten = [await exchange(state, message("help", each), failure=BROKEN) for each in "ab"]
    await exchange(state, message("never mind"))
    again = await claim(state, await state.retry(TurnRef(id=failed.id)))
    assert [each.text for each in again.history] == ["never mind", "re never mind"]

    await runtime.client(PrivacyClient).blank(BlankRequest(room=failed.room, message_ids=["b"]))
    with pytest.raises(InvalidInputError, match="forgotten"):
        await state.retry(TurnRef(id=forgotten.id))


async def test_one_conversation_cannot_fill_the_queue(state, monkeypatch):
    monkeypatch.setattr("kibitz.state.turns.admission.MAX_PENDING_IN_CONVERSATION", 2)
    first, _ = [await state.submit(message("hi", each)) for each in "ab"]
    with pytest.raises(RateLimitedError, match="2 messages waiting") as refusal:
        await state.submit(message("hi", "c"))
    assert refusal.value.retry_after > 0
    assert (await state.submit(message("hi", "a"))).id == first.id
    await state.submit(message("hi", conversation="other"))

    await commit(state, await claim(state, first))
    assert (await state.submit(message("hi", "c"))).status == turn_pb2.TURN_STATUS_PENDING


async def test_the_owner_sees_turns_and_the_queue_and_a_person_their_chats(runtime, state, clock):
    overview, turns = runtime.client(OverviewClient), []
    for text, user, chat in [("soup?", "ann", "a"), ("shoes?", "ann", "b"), ("mine", "bob", "a"), ("hot", "ann", "a")]:
        clock.now += 1
        turns.append(await state.submit(message(text, user=user, conversation=chat)))
    await claim(state, turns[0])

    queue = await overview.get_queue(Empty())
    assert (queue.waiting, queue.running, queue.oldest_seconds) == (3, 1, 3)
    chats = (await overview.list_chats(overview_pb2.ListChatsRequest(user="ann"))).chats
    assert [(each.room.name, each.opening) for each in chats] == [("a", "soup?"), ("b", "shoes?")]

    async def found(**narrowing):
        listed = await overview.find_turns(overview_pb2.FindTurnsRequest(**narrowing))
        return [each.turn.message.text for each in listed.turns]

    assert await found(limit=2) == ["hot", "mine"]
    assert await found(before_id=turns[2].id) == ["shoes?", "soup?"]
    assert await found(id_prefix=turns[1].id[:8]) == ["shoes?"]
    assert await found(room=turns[0].room) == ["hot", "soup?"]
    assert await found(agent="another") == []


async def test_an_agents_turns_come_in_pages_with_the_pending_ones_first(runtime, state):
    said = [await exchange(state, message(text)) for text in "abc"]
    said += [await state.submit(message(text)) for text in "de"]
    request, listed = overview_pb2.FindTurnsRequest(agent="bot", limit=1), []
    while page := (await runtime.client(OverviewClient).find_turns(request)).turns:
        listed += [each.turn.id for each in page]
        request.before_id = listed[-1]
    assert listed == [each.id for each in reversed(said)]
