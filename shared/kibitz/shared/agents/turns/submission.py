"""Cleans an incoming message, checks it against the limits, and derives its turn's id."""

import hashlib
import json
import uuid

from kibitz.contracts.stored.v1.message_pb2 import ROLE_USER, Utterance
from kibitz.contracts.v1.rooms_pb2 import RecordRequest
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.platform.errors import InvalidInputError, TooLargeError
from kibitz.shared.platform.storable import UNSTORABLE, storable

MAX_MESSAGE_CHARACTERS = 32_000
MAX_NAME_CHARACTERS = 200
MAX_RECORDED_MESSAGES = 1000
MAX_FILE_BYTES = 25 * 2**20


def check_name(what: str, name: str) -> None:
    """Names are refused rather than cleaned, because cleaning could make two people's names the same."""
    if not name or UNSTORABLE.search(name):
        raise InvalidInputError(f"`{what}` must be some text, with no NUL character or broken Unicode.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InvalidInputError(f"`{what}` has {len(name):,} characters. The limit is {MAX_NAME_CHARACTERS}.")


def check_text(text: str) -> None:
    _check_length(text)
    if not text.strip():
        raise InvalidInputError("The message is empty.")


def _check_length(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise TooLargeError(f"The message has {len(text):,} characters. The limit is {MAX_MESSAGE_CHARACTERS:,}.")


def utterance_of(
    message_id: str | None, user: str, text: str, name: str | None = None, reply_to: str | None = None
) -> Utterance:
    """With no id, it gets a new one."""
    message_id = message_id or uuid.uuid4().hex
    for what, value in {"id": message_id, "user": user, "reply_to": reply_to or message_id}.items():
        check_name(what, value)
    _check_length(text)
    shown_name = storable((name or "")[:MAX_NAME_CHARACTERS])
    return Utterance(id=message_id, role=ROLE_USER, user=user, text=storable(text), name=shown_name, reply_to=reply_to)


def check_message(room: Room, message: Utterance) -> None:
    for what, name in {"agent": room.agent, "conversation": room.name, "id": message.id, "user": message.user}.items():
        check_name(what, name)
    _check_length(message.text)
    if room.owner not in ("", message.user):
        raise InvalidInputError("Only its owner may write in a private chat.")


def check_submission(request: SubmitRequest) -> None:
    check_message(request.room, request.message)
    check_text(request.message.text)


def check_staff_reply(text: str, writer: str | None, key: str | None) -> None:
    check_text(text)
    if UNSTORABLE.search(text):
        raise InvalidInputError("`text` must have no NUL character or broken Unicode.")
    for what, name in {"id": key, "name": writer}.items():
        if name:
            check_name(what, name)


def check_record(request: RecordRequest) -> None:
    if request.room.owner or len(request.messages) > MAX_RECORDED_MESSAGES:
        raise InvalidInputError(f"Only a channel's messages can be recorded, and {MAX_RECORDED_MESSAGES:,} at a time.")
    for message in request.messages:
        check_message(request.room, message)


def channel_room(agent: str, channel: str) -> Room:
    check_name("agent", agent)
    check_name("channel", channel)
    return Room(agent=agent, name=channel)


def private_room(agent: str, user: str, conversation: str) -> Room:
    for what, name in {"agent": agent, "user": user, "conversation": conversation}.items():
        check_name(what, name)
    return Room(agent=agent, owner=user, name=conversation)


def private_message(
    agent: str, user: str, conversation: str, text: str, message_id: str | None = None
) -> SubmitRequest:
    check_text(text)
    return SubmitRequest(room=private_room(agent, user, conversation), message=utterance_of(message_id, user, text))


def turn_id_of(request: SubmitRequest) -> str:
    """Derived, so that a gateway can listen for a turn before it is stored, and a repeat finds the same one."""
    identity = [request.room.agent, request.room.owner, request.room.name, request.message.id]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def retry_id_of(failed_id: str) -> str:
    return hashlib.sha256(json.dumps(["retry", failed_id]).encode()).hexdigest()[:32]
