"""Deletes the copies of a message that imported histories and abandoned branches hold."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance
from kibitz.contracts.stored.v1.turn_pb2 import ImportedHistory, TurnOptions
from kibitz.shared.agents.turns.history_digests import without_spaces
from kibitz.shared.platform.repeated_fields import keep_only
from kibitz.state.privacy.deleted_content import DeletedContent
from kibitz.state.rooms.messages import ABANDONED
from kibitz.state.tables import exchanges, files, messages, rooms, turns

# The copy of a long message has lost its middle.
_COMPARED_BYTES = 2000


def abandoned_duplicates(connection: sa.Connection, room_id: int | None, message_ids: Collection[str]) -> list[str]:
    """The ids of the messages' earlier copies, which regenerating a reply left on abandoned branches."""
    said = sa.select(exchanges.c.said).select_from(
        exchanges.join(turns).join(messages, messages.c.id == turns.c.message_id)
    )
    said = said.where(exchanges.c.room_id == room_id)
    originals = said.where(messages.c.given_id.in_(message_ids)).correlate(None)
    duplicates = said.where(messages.c.role == ABANDONED, exchanges.c.said.in_(originals))
    return list(connection.scalars(duplicates.with_only_columns(messages.c.given_id)))


def drop_copies(
    connection: sa.Connection,
    owner: str,
    room_id: int | None,
    message_ids: Collection[str],
    affected: defaultdict[str, DeletedContent],
    *,
    with_turns: bool = False,
) -> None:
    """From all of the person's chats, with any agent. The conversations that had one are added to `affected`.

    `with_turns` says that the messages' turns will be deleted, with all that they brought.
    """
    resending = sa.exists().where(exchanges.c.room_id == rooms.c.id)
    theirs = sa.select(rooms.c.id).where(rooms.c.owner == owner, resending).order_by(rooms.c.id)
    if not (room_ids := connection.scalars(theirs.with_for_update(of=rooms)).all()):
        return
    originals = sa.select(messages).where(messages.c.room_id == room_id, messages.c.given_id.in_(message_ids))
    forgotten = {row.id: _fingerprint(row.text) for row in connection.execute(originals) if row.role != "blank"}
    candidates = (
        sa.select(*turns.c["id", "conversation_id", "message_id", "options"])
        .join(messages, messages.c.id == turns.c.message_id)
        .where(messages.c.room_id.in_(room_ids))
    )
    stored = [(turn, TurnOptions.FromString(turn.options)) for turn in connection.execute(candidates)]
    copied = (each for _, options in stored for each in options.sequel.history if each.id in message_ids)
    fingerprints = {*forgotten.values(), *(_fingerprint(each.text) for each in copied)}
    importing_messages = [turn.message_id for turn, options in stored if options.sequel.history]
    for turn, options in stored:
        imported = options.sequel
        dropped = (
            list(imported.history)
            if with_turns and turn.message_id in forgotten
            else _drop_from_history(imported, fingerprints)
        )
        sources = {each.source_message_id for each in (*imported.state.constraints, *imported.state.set_aside)}
        if dropped or not sources.isdisjoint(message_ids):
            connection.execute(turns.update().where(turns.c.id == turn.id).values(options=options.SerializeToString()))
            copies = affected[turn.conversation_id]
            copies.texts[turn.message_id] += [each.text for each in dropped if each.role == ROLE_USER]
            copies.message_ids |= {*message_ids, *(each.id for each in dropped)}
    identity = files.c["size", "content"]
    attached = sa.select(*identity).where(files.c.message_id.in_(forgotten)).correlate(None)
    connection.execute(
        files.delete().where(files.c.message_id.in_(importing_messages), sa.tuple_(*identity).in_(attached))
    )


def _drop_from_history(imported: ImportedHistory, fingerprints: Collection[bytes]) -> list[Utterance]:
    """Removes the matching messages and the replies to them, and returns both."""
    dropped, is_gone = set(), False
    for message in imported.history:
        if message.role == ROLE_USER:
            is_gone = _fingerprint(message.text) in fingerprints
        if is_gone:
            dropped.add(message.id)
    if dropped and imported.unread:
        imported.unread = sum(message.id not in dropped for message in imported.history[-imported.unread :])
    return keep_only(imported.history, lambda message: message.id not in dropped)


def _fingerprint(text: str) -> bytes:
    return without_spaces(text)[:_COMPARED_BYTES]
