"""Takes gaps off the list. A later miss joins the same gap, and so brings it back."""

import sqlalchemy as sa

from kibitz.contracts.v1.corrections_pb2 import PutCorrectionRequest
from kibitz.state.tables import messages, misses, turns

WAITING, QUESTION, WANTED, CLOSED = "waiting", "question", "wanted", "closed"


def close_gap(connection: sa.Connection, gap_id: int) -> None:
    listed = misses.update().where(misses.c.gap_id == gap_id, misses.c.status.in_([QUESTION, WANTED]))
    connection.execute(listed.values(status=CLOSED))


def close_answered(connection: sa.Connection, request: PutCorrectionRequest) -> None:
    of_turn = misses.update().filter_by(turn_id=request.turn_id, part=0).values(status=CLOSED)
    for gap_id in filter(None, [request.gap_id, connection.scalar(of_turn.returning(misses.c.gap_id))]):
        close_gap(connection, gap_id)


def drop_misses(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """For messages that lose their words and keep their rows. A miss has a digest and a vector of those words."""
    asked = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id).where(these)
    connection.execute(misses.delete().where(misses.c.turn_id.in_(asked)))
