"""Adds an imported history to a turn's lease, and stores the digest of its reply at the commit."""

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import TurnOptions
from kibitz.contracts.v1.state_pb2 import Assignment
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.turns.history_digests import HISTORY_MESSAGES, reply_digest
from kibitz.shared.platform.database.prepared import Prepared, bound
from kibitz.state.tables import exchanges, turns

_SET_REPLY_DIGEST = Prepared(exchanges.update().where(exchanges.c.turn_id == sa.bindparam("id")).values(bound("reply")))
_OPTIONS = Prepared(sa.select(turns.c.options).where(turns.c.id == sa.bindparam("id")))


def store_reply_digest(connection: sa.Connection, turn: Turn, text: str) -> None:
    if turn.options.HasField("sequel"):
        _SET_REPLY_DIGEST.run(connection, id=turn.id, reply=reply_digest(text))


def options_of(connection: sa.Connection, turn_id: str) -> TurnOptions:
    return TurnOptions.FromString(_OPTIONS.scalar(connection, id=turn_id) or b"")


def with_imported_history(connection: sa.Connection, assignment: Assignment) -> Assignment:
    """Puts the imported history before the branch's own."""
    imported = assignment.turn.options.sequel
    if imported.HasField("state") and not assignment.turn.parent_id:
        assignment.state.CopyFrom(imported.state)
    if imported.opening_turn_id and len(assignment.history) < HISTORY_MESSAGES:
        opening = options_of(connection, imported.opening_turn_id)
        history = [*opening.sequel.history, *assignment.history][-HISTORY_MESSAGES:]
        del assignment.history[:]
        assignment.history.extend(history)
    return assignment
