"""Ratings, clicks and daily totals, and what forgetting does to them."""

import asyncio

import pytest
import sqlalchemy as sa

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.turn_pb2 import RESULT_ANSWERED, RESULT_NOT_KNOWN, Citation, Failure
from kibitz.contracts.v1.export_rpc import ExportClient
from kibitz.contracts.v1.outcomes_pb2 import Click, Rating, TotalsRequest
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.contracts.v1.privacy_pb2 import BlankRequest, ExpireRequest, UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.rooms_pb2 import PlaceRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest, TurnRef
from kibitz.shared.agents.turns.submission import channel_room, utterance_of
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError, TooLargeError
from kibitz.state.privacy.erasure import erase_user
from kibitz.state.tables import link_clicks, ratings, turn_outcomes, turns
from tests.support.turns import claim, commit, exchange, message

DAY = 86_400


@pytest.fixture
def outcomes(runtime):
    return runtime.client(OutcomeClient)


async def totals(outcomes):
    return [dict(day.counts) for day in (await outcomes.get_totals(TotalsRequest(last_day=10**6))).days]


async def stored(runtime, *columns):
    return [tuple(row) for row in await runtime.database.read(lambda db: db.execute(sa.select(*columns)).all())]


async def in_channel(runtime, state, text, *, for_bot=True):
    request = SubmitRequest(room=channel_room("bot", "hall"), message=utterance_of(None, "ann", text))
    request.only_if_for_bot = not for_bot
    turn = await state.submit(request)
    placing = PlaceRequest(room_id=turn.room_id)
    placing.placements.add(number=1, conversation_id="talk", for_bot=for_bot)
    await runtime.client(RoomClient).place_messages(placing)
    return await state.get_turn(TurnRef(id=turn.id))


async def test_every_turn_for_the_bot_counts_once_and_a_conversation_once_a_day(runtime, state, outcomes, clock):
    await in_channel(runtime, state, "nice weather", for_bot=False)
    await exchange(state, message("one"), result=RESULT_ANSWERED, choices=2)
    assert await totals(outcomes) == [{"conversations": 1, "replies": 1, "answered": 1, "choices": 2}]
    await exchange(state, message("two"), failure=Failure(code="model_error"))
    stopped = await state.submit(message("three"))
    for _ in range(2):
        await state.cancel(TurnRef(id=stopped.id))
    await exchange(state, message("four", user="bob"), result=RESULT_NOT_KNOWN)
    clock.now += DAY
    await exchange(state, message("five"), result=RESULT_NOT_KNOWN)
    await asyncio.gather(*(totals(outcomes) for _ in range(4)))
    assert await totals(outcomes) == [
        {"conversations": 2, "replies": 2, "answered": 1, "not_known": 1, "failed": 1, "stopped": 1, "choices": 2},
        {"conversations": 1, "replies": 1, "not_known": 1},
    ]


async def test_a_rating_can_be_changed_and_withdrawn_and_counts_on_the_replys_day(state, outcomes, clock):
    turn = await exchange(state, message("one"), result=RESULT_ANSWERED)
    clock.now += DAY
    for rating, counted in [(1, {"rated_up": 1}), (1, {"rated_up": 1}), (-1, {"rated_down": 1}), (0, {})]:
        await outcomes.rate(Rating(turn_id=turn.id, user="ann", rating=rating, comment="so so"))
        assert await totals(outcomes) == [{"conversations": 1, "replies": 1, "answered": 1, **counted}]

    pending = await state.submit(message("two"))
    for error, wrong in [
        (NotFoundError, Rating(turn_id=turn.id, user="bob", rating=1)),
        (InvalidInputError, Rating(turn_id=turn.id, user="ann", rating=5)),
        (InvalidInputError, Rating(turn_id=pending.id, user="ann", rating=1)),
        (TooLargeError, Rating(turn_id=turn.id, user="ann", rating=1, comment="x" * 1001)),
    ]:
        with pytest.raises(error):
            await outcomes.rate(wrong)


async def test_in_a_channel_each_person_has_one_rating_which_is_erased_with_them(runtime, state, outcomes, clock):
    turn = await commit(state, await claim(state, await in_channel(runtime, state, "how?")), result=RESULT_ANSWERED)
    for user, rating in [("ann", 1), ("bob", 1), ("bob", -1), ("cy", 1)]:
        await outcomes.rate(Rating(turn_id=turn.id, user=user, rating=rating, comment=f"says {user}"))
    assert await stored(runtime, turn_outcomes.c.rating) == [(-1,)]
    assert await totals(outcomes) == [{"conversations": 1, "replies": 1, "answered": 1, "rated_down": 1}]

    await runtime.database.transact(lambda db: erase_user(db, "bob", clock.now))
    assert sorted(await stored(runtime, ratings.c.comment)) == [("says ann",), ("says cy",)]
    assert await stored(runtime, turn_outcomes.c.rating) == [(1,)]


async def test_only_a_replys_own_links_count_and_each_once(state, outcomes):
    turn = await exchange(state, message("coats"), items=[Item(id="coat")], citations=[Citation(number=2)])
    for kind, target in [("product", "coat"), ("product", "coat"), ("citation", "2")]:
        await outcomes.note_click(Click(turn_id=turn.id, user="ann", kind=kind, target=target))
    for user, kind, target in [("bob", "product", "coat"), ("ann", "product", "cap"), ("ann", "cart", "")]:
        with pytest.raises(NotFoundError):
            await outcomes.note_click(Click(turn_id=turn.id, user=user, kind=kind, target=target))
    [day] = await totals(outcomes)
    assert {name: day[name] for name in day if "clicks" in name} == {"product_clicks": 1, "citation_clicks": 1}


@pytest.mark.parametrize("how", ["forgotten", "expired", "erased"])
async def test_feedback_is_exported_and_goes_with_its_message_while_the_totals_stay(
    runtime, state, outcomes, clock, how
):
    turn = await exchange(state, message("coats", "m1"), result=RESULT_ANSWERED, items=[Item(id="coat")])
    await outcomes.rate(Rating(turn_id=turn.id, user="ann", rating=-1, comment="too dear for me"))
    await outcomes.note_click(Click(turn_id=turn.id, user="ann", kind="product", target="coat"))
    exported = "".join(
        [str(each) async for each in runtime.client(ExportClient, 1, "state").export(UserRef(user="ann"))]
    )
    assert all(each in exported for each in ("too dear for me", "clicks"))
    before, privacy = await totals(outcomes), runtime.client(PrivacyClient)

    if how == "forgotten":
        await privacy.blank(BlankRequest(room=turn.room, message_ids=["m1"]))
    elif how == "expired":
        await runtime.database.transact(lambda db: db.execute(turns.update().values(announce_at=None)))
        await privacy.expire(ExpireRequest(agent="bot", sent_before=clock.now + 1))
    else:
        await runtime.database.transact(lambda db: erase_user(db, "ann", clock.now))
    assert await stored(runtime, ratings) == await stored(runtime, link_clicks) == []
    assert await stored(runtime, turn_outcomes.c.rating) == ([(0,)] if how == "forgotten" else [])
    assert await totals(outcomes) == before
