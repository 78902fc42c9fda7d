"""What a resent history adds to leasing and to committing a turn."""

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import TurnOptions
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.turns.history_digests import HISTORY_MESSAGES, reply_digest
from kibitz.shared.platform.database.prepared import Prepared, bound
from kibitz.state.client_history.tables import exchanges
from kibitz.state.tables import turns

_NOTE_REPLY = Prepared(exchanges.update().where(exchanges.c.turn_id == sa.bindparam("id")).values(bound("reply")))
_OPTIONS = Prepared(sa.select(turns.c.options).where(turns.c.id == sa.bindparam("id")))


def note_reply(connection: sa.Connection, turn: Turn, text: str) -> None:
    if turn.options.HasField("sequel"):
        _NOTE_REPLY.run(connection, id=turn.id, reply=reply_digest(text))


def options_of(connection: sa.Connection, turn_id: str) -> TurnOptions:
    return TurnOptions.FromString(_OPTIONS.scalar(connection, id=turn_id) or b"")


def with_sequel(connection: sa.Connection, assignment: Assignment) -> Assignment:
    """Puts the history that the client brought along before the branch's own."""
    sequel = assignment.turn.options.sequel
    if sequel.HasField("state") and not assignment.turn.parent_id:
        assignment.state.CopyFrom(sequel.state)
    if sequel.opening_turn_id and len(assignment.history) < HISTORY_MESSAGES:
        opening = options_of(connection, sequel.opening_turn_id)
        history = [*opening.sequel.history, *assignment.history][-HISTORY_MESSAGES:]
        del assignment.history[:]
        assignment.history.extend(history)
    return assignment
