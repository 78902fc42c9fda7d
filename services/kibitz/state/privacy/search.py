"""Finds a person's messages by their words, also on abandoned branches and in imported histories."""

from collections.abc import Iterator
from itertools import islice

import sqlalchemy as sa

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER
from kibitz.contracts.stored.v1.turn_pb2 import TurnOptions
from kibitz.contracts.v1.privacy_pb2 import FindMessagesRequest, FoundMessage
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.language.text import words
from kibitz.state.rooms.messages import ABANDONED, utterance
from kibitz.state.tables import messages, rooms, turns

_MOST_FOUND = 100


def find_messages(connection: sa.Connection, request: FindMessagesRequest) -> list[FoundMessage]:
    wanted = set(words(request.words))
    found = (each for each in _messages_of(connection, request) if wanted and wanted.issubset(words(each.message.text)))
    return list(islice(found, _MOST_FOUND))


def _messages_of(connection: sa.Connection, request: FindMessagesRequest) -> Iterator[FoundMessage]:
    is_reply = sa.exists().where(turns.c.reply_id == messages.c.id).correlate(messages)
    theirs = (
        sa.select(messages, rooms.c.owner, rooms.c.name.label("room"), turns.c.options)
        .select_from(messages.join(rooms).outerjoin(turns, turns.c.message_id == messages.c.id))
        .where(messages.c.user_id == request.user, rooms.c.agent == request.agent)
        .where(messages.c.role.in_(["user", "blank", ABANDONED]), ~is_reply)
        .order_by(messages.c.id.desc())
    )
    for row in connection.execute(theirs).all():
        room = Room(agent=request.agent, owner=row.owner, name=row.room)
        imported = TurnOptions.FromString(row.options or b"").sequel.history
        for message in (utterance(row), *(each for each in reversed(imported) if each.role == ROLE_USER)):
            yield FoundMessage(room=room, message=message)
