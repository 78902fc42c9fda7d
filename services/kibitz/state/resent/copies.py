"""A history that a client brought along is kept with a turn, so a forgotten message may have copies there."""

from collections.abc import Collection

import sqlalchemy as sa

from kibitz.contracts.v1.common_pb2 import ROLE_USER
from kibitz.contracts.v1.turn_pb2 import Sequel, TurnOptions
from kibitz.shared.turns.resent import essence
from kibitz.state.resent.tables import exchanges
from kibitz.state.snapshots import scrub_state
from kibitz.state.tables import files, messages, rooms, turns

# The copy of a long message has lost its middle.
_COMPARED_BYTES = 2000


def drop_copies(
    connection: sa.Connection, owner: str, room_id: int | None, message_ids: Collection[str]
) -> tuple[set[str], set[str]]:
    """From all of the person's chats, with any agent. Gives the conversations that had one, and the copies' ids."""
    resending = sa.exists().where(exchanges.c.room_id == rooms.c.id)
    theirs = sa.select(rooms.c.id).where(rooms.c.owner == owner, resending).order_by(rooms.c.id)
    if not (room_ids := connection.scalars(theirs.with_for_update(of=rooms)).all()):
        return set(), set()
    originals = sa.select(messages).where(messages.c.room_id == room_id, messages.c.given_id.in_(message_ids))
    forgotten = {row.id: _likeness(row.text) for row in connection.execute(originals) if row.role != "blank"}
    likenesses = set(forgotten.values())
    candidates = (
        sa.select(*turns.c["id", "conversation_id", "message_id", "options"], messages.c.room_id)
        .join(messages, messages.c.id == turns.c.message_id)
        .where(messages.c.room_id.in_(room_ids))
    )
    conversation_ids, copy_ids, bringers = set(), set(), []
    for turn in connection.execute(candidates).all():
        options = TurnOptions.FromString(turn.options)
        sequel = options.sequel
        bringers += [turn.message_id] if sequel.history else []
        dropped = _drop_from_history(sequel, likenesses)
        sources = {each.source_message_id for each in (*sequel.state.constraints, *sequel.state.set_aside)}
        if dropped or not sources.isdisjoint(message_ids) or (turn.room_id == room_id and sequel.HasField("state")):
            if sequel.HasField("state"):
                scrub_state(sequel.state, lambda constraint: constraint.source_message_id in message_ids)
            connection.execute(turns.update().where(turns.c.id == turn.id).values(options=options.SerializeToString()))
            conversation_ids.add(turn.conversation_id)
            copy_ids |= dropped
    attached = sa.select(files.c.content).where(files.c.message_id.in_(forgotten)).correlate(None)
    connection.execute(files.delete().where(files.c.message_id.in_(bringers), files.c.content.in_(attached)))
    return conversation_ids, copy_ids


def _drop_from_history(sequel: Sequel, likenesses: Collection[bytes]) -> set[str]:
    """With whatever answered them."""
    dropped, is_gone = set(), False
    for message in sequel.history:
        if message.role == ROLE_USER:
            is_gone = _likeness(message.text) in likenesses
        if is_gone:
            dropped.add(message.id)
    if dropped:
        unread = sequel.history[-sequel.unread :] if sequel.unread else []
        sequel.unread = sum(message.id not in dropped for message in unread)
        kept = [message for message in sequel.history if message.id not in dropped]
        del sequel.history[:]
        sequel.history.extend(kept)
    return dropped


def _likeness(text: str) -> bytes:
    return essence(text)[:_COMPARED_BYTES]
