"""Takes gaps off the list. A later miss joins the same gap, and so brings it back."""

import sqlalchemy as sa

from kibitz.contracts.v1.corrections_pb2 import PutCorrectionRequest
from kibitz.state.gaps.digests import question_digest
from kibitz.state.tables import messages, misses, turns

WAITING, QUESTION, WANTED, CLOSED = "waiting", "question", "wanted", "closed"


def close_gap(connection: sa.Connection, gap_id: int) -> None:
    listed = misses.update().where(misses.c.gap_id == gap_id, misses.c.status.in_([QUESTION, WANTED]))
    connection.execute(listed.values(status=CLOSED))


def close_answered(connection: sa.Connection, request: PutCorrectionRequest) -> None:
    of_turn = misses.update().filter_by(turn_id=request.turn_id, part=0).values(status=CLOSED)
    gap_ids = {request.gap_id, connection.scalar(of_turn.returning(misses.c.gap_id))}
    for wording in () if request.correction.is_meaning else request.correction.wordings:
        alike = sa.select(misses.c.gap_id).filter_by(digest=question_digest(request.correction.agent, wording))
        gap_ids.add(connection.scalar(alike.limit(1)))
    for gap_id in sorted(filter(None, gap_ids)):
        close_gap(connection, gap_id)


def drop_misses(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """For messages that lose their words and keep their rows. A miss has a digest and a vector of those words."""
    asked = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id).where(these)
    connection.execute(misses.delete().where(misses.c.turn_id.in_(asked)))
