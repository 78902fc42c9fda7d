"""Past turns, for showing and exporting."""

import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import ListTurnsRequest, RecordedTurn
from kibitz.state.rooms.store import named
from kibitz.state.tables import conversations, rooms, steps, turns
from kibitz.state.turns.lifecycle import get_turn

MAX_LISTED_TURNS = 500


def list_turns(connection: sa.Connection, request: ListTurnsRequest) -> list[RecordedTurn]:
    scope = named(request.room) if request.HasField("room") else rooms.c.agent == request.agent
    within = connection.scalars(sa.select(conversations.c.id).join(rooms).where(scope).limit(2)).all()
    if len(within) == 1:  # Then an index has the turns in order.
        scope = turns.c.conversation_id == within[0]
    replied = (
        sa.select(turns.c.id)
        .select_from(turns.join(conversations).join(rooms))
        .where(scope, turns.c.status == "replied")
        .limit(min(request.limit or MAX_LISTED_TURNS, MAX_LISTED_TURNS))
    )
    if request.HasField("after_id"):
        after = connection.scalar(sa.select(turns.c.message_id).where(turns.c.id == request.after_id)) or 0
        ids = list(connection.scalars(replied.where(turns.c.message_id > after).order_by(turns.c.message_id)))
    else:
        ids = list(connection.scalars(replied.order_by(turns.c.message_id.desc())))[::-1]

    listed = {turn_id: RecordedTurn(turn=get_turn(connection, turn_id)) for turn_id in ids}
    if request.HasField("step_prefix"):
        prefixed = steps.c.name.startswith(request.step_prefix, autoescape=True)
        for step in connection.execute(sa.select(steps).where(steps.c.turn_id.in_(ids), prefixed)):
            listed[step.turn_id].steps[step.name] = step.result
    return list(listed.values())
