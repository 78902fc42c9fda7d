"""Later turns carry a constraint along in their snapshots, so what is forgotten must be taken out of each."""

from collections.abc import Callable, Collection

import sqlalchemy as sa

from kibitz.contracts.v1.common_pb2 import Constraint, DialogueState
from kibitz.contracts.v1.turn_pb2 import Outcome
from kibitz.state.tables import steps, turns


def scrub(connection: sa.Connection, conversation_ids: Collection[str], is_gone: Callable[[Constraint], bool]) -> None:
    """Recorded steps go too, for one may quote anything said before."""
    affected = turns.c.conversation_id.in_(conversation_ids)
    connection.execute(steps.delete().where(steps.c.turn_id.in_(sa.select(turns.c.id).where(affected))))
    # A worker in the middle of a turn has read the old snapshot. A new token makes it start again.
    connection.execute(
        turns.update()
        .where(affected, turns.c.status == "pending", turns.c.attempt > 0)
        .values(attempt=turns.c.attempt + 1)
    )
    ended = sa.select(*turns.c["id", "outcome"]).where(affected, turns.c.status != "pending")
    for turn in connection.execute(ended).all():
        outcome = Outcome.FromString(turn.outcome)
        scrub_state(outcome.state, is_gone)
        # A command that was made to stand alone may quote an earlier message.
        outcome.ClearField("commands")
        if (scrubbed := outcome.SerializeToString()) != turn.outcome:
            connection.execute(turns.update().where(turns.c.id == turn.id).values(outcome=scrubbed))


def scrub_state(state: DialogueState, is_gone: Callable[[Constraint], bool]) -> None:
    for constraints in (state.constraints, state.set_aside):
        kept = [constraint for constraint in constraints if not is_gone(constraint)]
        del constraints[:]
        constraints.extend(kept)
    # These name no source, so nobody can tell whose words they hold.
    for name in ("wishes", "notes", "last_questions"):
        state.ClearField(name)
