"""A turn's life in the database: stored once, ended once."""

from dataclasses import dataclass

import sqlalchemy as sa

from kibitz.contracts.v1 import turn_pb2
from kibitz.contracts.v1.common_pb2 import ROLE_USER, AgentRef, DialogueState, Utterance
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Lease, Outcome, Room, Turn, TurnOptions
from kibitz.shared.errors import LeaseLostError, NotFoundError
from kibitz.shared.turns.submission import turn_id_of
from kibitz.state.agents import version_in_service
from kibitz.state.files import attach
from kibitz.state.rooms import add_message, check_rate, lock_room, note_user, private_conversation
from kibitz.state.tables import conversations, messages, rooms, turns

ANNOUNCE_AGAIN_SECONDS = 5

_STATUSES = {
    "pending": turn_pb2.TURN_STATUS_PENDING,
    "replied": turn_pb2.TURN_STATUS_REPLIED,
    "cancelled": turn_pb2.TURN_STATUS_CANCELLED,
    "failed": turn_pb2.TURN_STATUS_FAILED,
}
_TURN = (
    sa.select(turns, *messages.c["given_id", "user_id", "text"], *rooms.c["agent", "owner", "name"])
    .join(messages, messages.c.id == turns.c.message_id)
    .join(rooms)
    .where(turns.c.id == sa.bindparam("turn_id"))
)
_FIRST_IN_LINE = (
    sa.select(*turns.c["id", "parent_id", "traceparent"])
    .where(turns.c.conversation_id == sa.bindparam("conversation_id"), turns.c.status == "pending")
    .order_by(turns.c.message_id)
    .limit(1)
)


@dataclass(frozen=True)
class Ending:
    turn: Turn
    next_traceparent: str | None = None
    """Set when another turn of the conversation is waiting."""


def find_turn(connection: sa.Connection, turn_id: str) -> Turn | None:
    row = connection.execute(_TURN, {"turn_id": turn_id}).one_or_none()
    if row is None:
        return None
    return Turn(
        id=row.id,
        room=Room(agent=row.agent, owner=row.owner, name=row.name),
        conversation_id=row.conversation_id,
        message=Utterance(id=row.given_id, role=ROLE_USER, user=row.user_id, text=row.text),
        agent=AgentRef(name=row.agent, version=row.agent_version),
        parent_id=row.parent_id,
        status=_STATUSES[row.status],
        attempt=row.attempt,
        outcome=None if row.outcome is None else Outcome.FromString(row.outcome),
        traceparent=row.traceparent,
        created_at=row.created_at,
        options=TurnOptions.FromString(row.options),
    )


def get_turn(connection: sa.Connection, turn_id: str) -> Turn:
    if turn := find_turn(connection, turn_id):
        return turn
    raise NotFoundError(f"There is no turn {turn_id}.")


def first_in_line(connection: sa.Connection, conversation_id: str) -> sa.RowMapping | None:
    return connection.execute(_FIRST_IN_LINE, {"conversation_id": conversation_id}).mappings().one_or_none()


def snapshot_of(connection: sa.Connection, turn_id: str) -> DialogueState | None:
    stored = connection.scalar(sa.select(turns.c.outcome).where(turns.c.id == turn_id)) if turn_id else None
    outcome = Outcome.FromString(stored or b"")
    return outcome.state if outcome.HasField("state") else None


def submit(
    connection: sa.Connection, request: SubmitRequest, traceparent: str, now: float, per_minute: int | None
) -> Turn:
    message = request.message
    version = version_in_service(connection, request.room.agent)
    room_id = lock_room(connection, request.room)
    turn_id = turn_id_of(request)
    if repeated := find_turn(connection, turn_id):
        return repeated

    if per_minute:
        check_rate(connection, message.user, now, per_minute)
    conversation_id = private_conversation(connection, room_id)
    if request.parent_id:
        parent = get_turn(connection, request.parent_id)
        if parent.conversation_id != conversation_id or parent.status != turn_pb2.TURN_STATUS_REPLIED:
            raise NotFoundError(f"This conversation has no reply in turn {request.parent_id} to branch from.")
    note_user(connection, message.user)
    message_id = add_message(
        connection,
        room_id,
        given_id=message.id,
        conversation_id=conversation_id,
        role="user",
        user_id=message.user,
        text=message.text,
        sent_at=now,
    )
    attach(connection, room_id, message_id, request)
    row = {
        "id": turn_id,
        "conversation_id": conversation_id,
        "message_id": message_id,
        "parent_id": request.parent_id if request.HasField("parent_id") else None,
        "agent_version": version,
        "status": "pending",
        "attempt": 0,
        "leased_until": 0,
        "announce_at": now + ANNOUNCE_AGAIN_SECONDS,
        "confirms_delivery": request.confirms_delivery,
        "options": request.options.SerializeToString(),
        "is_command": request.options.gesture.WhichOneof("kind") in ("switch_agent", "reset"),
        "traceparent": traceparent,
        "created_at": now,
    }
    connection.execute(turns.insert(), row)
    return get_turn(connection, turn_id)


def commit(connection: sa.Connection, lease: Lease, outcome: Outcome, now: float) -> Ending:
    room_id, turn = _locked(connection, lease.turn_id)
    if turn.attempt != lease.token or turn.status == turn_pb2.TURN_STATUS_CANCELLED:
        raise LeaseLostError(f"Turn {turn.id} is no longer this worker's.")
    if turn.status != turn_pb2.TURN_STATUS_PENDING:
        return Ending(turn)
    if outcome.HasField("failure"):
        return _end(connection, turn, "failed", outcome, now)
    reply_id = add_message(
        connection,
        room_id,
        conversation_id=turn.conversation_id,
        role="assistant",
        user_id=turn.message.user,
        text=outcome.text,
        sent_at=now,
    )
    head = None if turn.options.gesture.reset else turn.id
    connection.execute(
        conversations.update().where(conversations.c.id == turn.conversation_id).values(head_turn_id=head)
    )
    return _end(connection, turn, "replied", outcome, now, reply_id)


def cancel(connection: sa.Connection, turn_id: str, now: float) -> Ending:
    _, turn = _locked(connection, turn_id)
    if turn.status != turn_pb2.TURN_STATUS_PENDING:
        return Ending(turn)
    return _end(connection, turn, "cancelled", Outcome(state=snapshot_of(connection, turn.parent_id)), now)


def confirm_delivery(connection: sa.Connection, turn_id: str) -> None:
    connection.execute(
        turns.update().where(turns.c.id == turn_id, turns.c.status != "pending").values(announce_at=None)
    )


def _locked(connection: sa.Connection, turn_id: str) -> tuple[int, Turn]:
    """Locks the room, and then the turn, so that no lease is granted between the check and the write."""
    owning_room = sa.select(conversations.c.room_id).join(turns).where(turns.c.id == turn_id).scalar_subquery()
    room_id = connection.scalar(sa.select(rooms.c.id).where(rooms.c.id == owning_room).with_for_update())
    row_lock = sa.select(turns.c.id).where(turns.c.id == turn_id).with_for_update()
    if room_id is None or connection.scalar(row_lock) is None:
        raise NotFoundError(f"There is no turn {turn_id}.")
    return room_id, get_turn(connection, turn_id)


def _end(
    connection: sa.Connection, turn: Turn, status: str, outcome: Outcome, now: float, reply_id: int | None = None
) -> Ending:
    connection.execute(
        turns.update()
        .where(turns.c.id == turn.id)
        .values(
            status=status,
            outcome=outcome.SerializeToString(),
            reply_id=reply_id,
            ended_at=now,
            announce_at=sa.case((turns.c.confirms_delivery, now + ANNOUNCE_AGAIN_SECONDS), else_=None),
        )
    )
    turn.status = _STATUSES[status]
    turn.outcome.CopyFrom(outcome)
    waiting = first_in_line(connection, turn.conversation_id)
    return Ending(turn, waiting["traceparent"] if waiting else None)
