"""Keeps as much of a stopped reply as the person was shown."""

import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import StoppedText
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, Turn
from kibitz.state.tables import turns
from kibitz.state.traces import forgotten_until
from kibitz.state.turns.lifecycle import get_turn, locked_turn


def keep_stopped_text(connection: sa.Connection, request: StoppedText) -> Turn:
    """Not if something that it may repeat was forgotten meanwhile, since no redaction has seen this text."""
    until = forgotten_until(connection, get_turn(connection, request.turn_id).message.user)
    turn = locked_turn(connection, request.turn_id)
    if turn.status == TURN_STATUS_CANCELLED and not turn.outcome.text and turn.created_at > until:
        turn.outcome.text = request.text
        connection.execute(turns.update().filter_by(id=turn.id).values(outcome=turn.outcome.SerializeToString()))
    return turn
