"""Stores people's ratings of replies, and keeps each turn's summary of them and the daily totals in step."""

from collections import Counter, defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from kibitz.contracts.v1.outcomes_pb2 import Rating
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, Turn
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError, TooLargeError
from kibitz.shared.platform.storable import storable
from kibitz.state.gaps.misses import note_rating
from kibitz.state.outcomes.totals import add_counts, day_of
from kibitz.state.tables import ratings, turn_outcomes
from kibitz.state.turns.lifecycle import locked_turn

MAX_COMMENT_CHARACTERS = 1000
_COLUMNS = {1: "rated_up", -1: "rated_down"}


def reply_seen_by(connection: sa.Connection, turn_id: str, user: str) -> Turn:
    """Locks the turn. Another person's private one is not found, so that its id tells nothing."""
    check_name("user", user)
    check_name("id", turn_id)
    turn = locked_turn(connection, turn_id)
    if turn.room.owner not in ("", user):
        raise NotFoundError(f"There is no turn {turn_id}.")
    if turn.status != TURN_STATUS_REPLIED or not (turn.outcome.text or turn.outcome.blocks or turn.outcome.files):
        raise InvalidInputError(f"Turn {turn_id} has no reply.")
    return turn


def rate(connection: sa.Connection, request: Rating, now: float) -> Rating:
    if request.rating not in (-1, 0, 1):
        raise InvalidInputError("A rating is 1, -1, or 0 to withdraw it.")
    if (length := len(request.comment)) > MAX_COMMENT_CHARACTERS:
        raise TooLargeError(f"The comment has {length:,} characters. The limit is {MAX_COMMENT_CHARACTERS:,}.")
    turn = reply_seen_by(connection, request.turn_id, request.user)
    key = {"turn_id": request.turn_id, "user_id": request.user}
    comment = storable(request.comment).strip() if request.rating else ""
    if request.rating:
        given = {"rating": request.rating, "comment": comment, "rated_at": now}
        connection.execute(
            insert(connection, ratings).values(key | given).on_conflict_do_update(index_elements=list(key), set_=given)
        )
    else:
        connection.execute(ratings.delete().filter_by(**key))

    before = connection.execute(sa.select(turn_outcomes).filter_by(turn_id=request.turn_id)).one()
    [after] = _summarize(connection, [request.turn_id])
    if after != before.rating:
        note_rating(connection, turn, after, now)
        moves = {before.rating: -1, after: 1}
        counts = Counter({_COLUMNS[rating]: change for rating, change in moves.items() if rating})
        add_counts(connection, {(day_of(before.ended_at), before.agent): counts})
    return Rating(turn_id=request.turn_id, user=request.user, rating=request.rating, comment=comment)


def forget_ratings(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """The daily totals keep them."""
    _summarize(connection, set(connection.scalars(ratings.delete().where(these).returning(ratings.c.turn_id))))


def _summarize(connection: sa.Connection, turn_ids: Collection[str]) -> list[int]:
    worst = sa.select(sa.func.coalesce(sa.func.min(ratings.c.rating), 0))
    worst = worst.where(ratings.c.turn_id == turn_outcomes.c.turn_id)
    setting = turn_outcomes.update().where(turn_outcomes.c.turn_id.in_(turn_ids)).values(rating=worst.scalar_subquery())
    return list(connection.scalars(setting.returning(turn_outcomes.c.rating)))


def ratings_of(connection: sa.Connection, turn_ids: Collection[str]) -> defaultdict[str, list[Rating]]:
    found = defaultdict(list)
    for row in connection.execute(sa.select(ratings).where(ratings.c.turn_id.in_(turn_ids)).order_by("rated_at")):
        found[row.turn_id].append(Rating(turn_id=row.turn_id, user=row.user_id, rating=row.rating, comment=row.comment))
    return found
