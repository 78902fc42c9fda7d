"""Exports a person's settings, files, lessons and turns."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.export_pb2 import ExportedRecord
from kibitz.contracts.v1.export_rpc import ExportServicer
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.steps import result_in
from kibitz.shared.platform.export_records import iso_time, record
from kibitz.shared.platform.repeated_fields import keep_only
from kibitz.state.corrections.visitors import wordings_of
from kibitz.state.files import content_of
from kibitz.state.lessons.erasure import lessons_of
from kibitz.state.rooms.messages import WITHOUT_TURN
from kibitz.state.tables import files, handoffs, link_clicks, messages, ratings, rooms, settings, steps, turns
from kibitz.state.turns.lifecycle import STATUSES, find_turn

MOST_FILE_BYTES = 20 * 2**20
"""Of all the contents in one export."""
_TURNS_AT_ONCE = 200


class StateExport(ExportServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._read = runtime.database.read

    async def export(self, request: UserRef) -> AsyncGenerator[ExportedRecord, None]:
        user = request.user
        for each in await self._read(lambda db: [*_settings(db, user), *_files(db, user), *_lessons(db, user)]):
            yield each
        for each in await self._read(lambda db: list(_kept_questions(db, user))):
            yield each
        for each in await self._read(lambda db: [*_handoffs(db, user), *_feedback(db, user)]):
            yield each
        theirs = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id).filter_by(user_id=user)
        ids = await self._read(lambda db: db.scalars(theirs.order_by(turns.c.message_id)).all())
        for start in range(0, len(ids), _TURNS_AT_ONCE):
            for each in await self._read(partial(_turns, ids[start : start + _TURNS_AT_ONCE])):
                yield each


def _settings(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    for row in connection.execute(sa.select(settings).filter_by(user_id=user)):
        yield record("settings", agent=row.agent or None, key=row.key, value=row.value)


def _files(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    described = sa.select(*files.c["id", "name", "media_type", "size"], rooms.c.agent, rooms.c.name.label("room"))
    theirs = described.add_columns(files.c.stored_at).join_from(files, rooms).where(files.c.user_id == user)
    bytes_left = MOST_FILE_BYTES
    for file in connection.execute(theirs.order_by(files.c.size)).all():
        bytes_left -= file.size
        content = content_of(connection, file.id) if bytes_left >= 0 else None
        yield record("files", **file._asdict() | {"stored_at": iso_time(file.stored_at)}, **_encoded(content))


def _lessons(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    for lesson in lessons_of(connection, user):
        for part in (each for each in lesson.parts if each.user == user):
            yield record(
                "lessons",
                agent=lesson.agent,
                room=lesson.room.name,
                link=lesson.link or None,
                is_known=lesson.is_known,
                message_id=part.message_id,
                kind=LessonPart.Kind.Name(part.kind).removeprefix("KIND_").lower(),
                file=part.file or None,
                text=part.text,
            )


def _kept_questions(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    for row in wordings_of(connection, user):
        yield record("kept_questions", **row._asdict())


def _handoffs(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    places = rooms.c.agent, rooms.c.name.label("room")
    opened = (
        sa.select(handoffs, *places).join(rooms, rooms.c.id == handoffs.c.room_id).where(handoffs.c.user_id == user)
    )
    for row in connection.execute(opened.order_by(handoffs.c.opened_at)):
        times = {"opened_at": iso_time(row.opened_at), "closed_at": row.closed_at and iso_time(row.closed_at)}
        yield record("handoffs", id=row.id, agent=row.agent, room=row.room, closed_by=row.closed_by, **times)
    said = sa.select(messages, *places).join(rooms).where(messages.c.user_id == user, WITHOUT_TURN)
    for row in connection.execute(said.order_by(messages.c.id)):
        about = {"id": row.given_id, "agent": row.agent, "room": row.room, "sent_at": iso_time(row.sent_at)}
        yield record("staff_replies", **about, role=row.role, name=row.name or None, text=row.text)


def _feedback(connection: sa.Connection, user: str) -> Iterator[ExportedRecord]:
    for row in connection.execute(sa.select(ratings).filter_by(user_id=user).order_by(ratings.c.rated_at)):
        rating = "up" if row.rating > 0 else "down"
        yield record("ratings", turn=row.turn_id, rating=rating, comment=row.comment, rated_at=iso_time(row.rated_at))
    theirs = link_clicks.join(turns).join(messages, messages.c.id == turns.c.message_id)
    for row in connection.execute(sa.select(link_clicks).select_from(theirs).where(messages.c.user_id == user)):
        yield record("clicks", turn=row.turn_id, link=row.kind, target=row.target or None)


def _encoded(content: bytes | None) -> dict[str, str]:
    if content is None:
        return {}
    try:
        return {"text": content.decode()}
    except UnicodeDecodeError:
        return {"base64": b64encode(content).decode()}


def _turns(ids: Sequence[str], connection: sa.Connection) -> list[ExportedRecord]:
    recorded: defaultdict[str, list[str]] = defaultdict(list)
    for step in connection.execute(sa.select(steps).where(steps.c.turn_id.in_(ids)).order_by(steps.c.name)):
        recorded[step.turn_id] += filter(None, [result_in(step.name, step.result)])
    found = filter(None, (find_turn(connection, turn_id) for turn_id in ids))
    return [_turn(turn, recorded[turn.id]) for turn in found]


def _turn(turn: Turn, results: Sequence[str]) -> ExportedRecord:
    """Tool results are left out in a channel, where they may be about others or show more than the reply did."""
    # A client's system prompt is not the person's.
    turn.options.ClearField("instructions")
    turn.options.ClearField("own_instructions")
    return record(
        "turns",
        id=turn.id,
        agent=turn.room.agent,
        room=turn.room.name,
        status=next(name for name, status in STATUSES.items() if status == turn.status),
        message=_fields(turn.message),
        options=_fields(turn.options),
        outcome=_fields(_own_part(turn)),
        results=list(results) if turn.room.owner else [],
    )


def _own_part(turn: Turn) -> Outcome:
    """Without what is for the agent's owner, and without what others asked for."""
    outcome = turn.outcome
    outcome.notices[:] = outcome.personal_notices
    outcome.ClearField("failure")
    if not turn.room.owner:
        keep_only(outcome.state.constraints, lambda constraint: constraint.speaker == turn.message.user)
        outcome.state.CopyFrom(DialogueState(constraints=outcome.state.constraints))
    return outcome


def _fields(message: Message) -> dict[str, Any]:
    return MessageToDict(message, preserving_proto_field_name=True)
