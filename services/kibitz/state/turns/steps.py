"""The results that a turn's attempts have recorded, which a later attempt replays."""

import sqlalchemy as sa

from kibitz.shared.platform.database.prepared import Prepared
from kibitz.state.tables import steps

_STEPS = Prepared(sa.select(steps.c.name, steps.c.result).where(steps.c.turn_id == sa.bindparam("turn_id")))


def steps_of(connection: sa.Connection, turn_id: str) -> dict[str, bytes]:
    return dict(_STEPS.all(connection, turn_id=turn_id))


def copy_steps(connection: sa.Connection, from_turn_id: str, to_turn_id: str) -> None:
    recorded = sa.select(sa.literal(to_turn_id), steps.c.name, steps.c.result).where(steps.c.turn_id == from_turn_id)
    connection.execute(steps.insert().from_select(["turn_id", "name", "result"], recorded))
