"""Hides the branches that a client has left, and restores one that it returns to."""

from collections.abc import Collection

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import TurnOptions
from kibitz.contracts.v1.memory_sleep_pb2 import RereadRequest
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.state.rooms.messages import ABANDONED, READABLE
from kibitz.state.tables import exchanges, files, messages, turns


def switch_branch(
    connection: sa.Connection, turn: Turn, previous_id: str, newest_said: bytes, all_said: Collection[bytes]
) -> RereadRequest:
    """`turn` is new, and goes on from `previous_id`. Returns the messages that memory must drop or take again."""
    in_room = exchanges.c.room_id == turn.room_id
    connection.execute(exchanges.update().where(in_room, exchanges.c.is_last).values(is_last=False))
    rows = connection.execute(
        sa.select(*exchanges.c["turn_id", "previous_id", "said"], *turns.c["message_id", "reply_id"])
        .add_columns(*messages.c["given_id", "role"])
        .select_from(exchanges.join(turns).join(messages, messages.c.id == turns.c.message_id))
        .where(in_room)
    ).all()
    previous = {row.turn_id: row.previous_id for row in rows}
    branch = set()
    while previous_id:
        branch.add(previous_id)
        previous_id = previous.get(previous_id, "")

    # A message that the client still has stays, though its reply was stopped, edited or written elsewhere.
    # But not if the branch has it too, as after a regeneration.
    elsewhere = set(all_said) - {newest_said, *(row.said for row in rows if row.turn_id in branch)}
    left = [row for row in rows if row.role == "user" and row.turn_id not in branch and row.said not in elsewhere]
    back = [row for row in rows if row.role == ABANDONED and row.turn_id in branch]
    is_hidden = messages.c.role == ABANDONED
    for ids, having, role in (
        ([each for row in left for each in (row.message_id, row.reply_id) if each], READABLE, ABANDONED),
        ([row.message_id for row in back], is_hidden, "user"),
        ([row.reply_id for row in back], is_hidden, "assistant"),
    ):
        if ids:
            connection.execute(messages.update().where(messages.c.id.in_(ids), having).values(role=role))
    _move_uploads(connection, turn.room_id, [row.message_id for row in left], branch)
    return RereadRequest(
        room=turn.room,
        message_ids=[row.given_id for row in (*left, *back)],
        restored_ids=[row.given_id for row in back],
        are_hidden=True,
    )


def _move_uploads(connection: sa.Connection, room_id: int, left: Collection[int], branch: Collection[str]) -> None:
    """Detaches the files of the branch that was left, and attaches again those that the new branch has too."""
    in_room = files.c.room_id == room_id
    connection.execute(files.update().where(in_room, files.c.message_id.in_(left)).values(message_id=None))
    loose = set(connection.scalars(sa.select(files.c.id).where(in_room, files.c.message_id.is_(None))))
    if not loose:
        return
    for row in connection.execute(sa.select(*turns.c["message_id", "options"]).where(turns.c.id.in_(branch))).all():
        if ids := loose & {file.id for file in TurnOptions.FromString(row.options).attachments}:
            connection.execute(files.update().where(files.c.id.in_(ids)).values(message_id=row.message_id))
