"""A person's message on its way in: cleaned, checked against the limits, and named."""

import hashlib
import json
import re
import uuid

from kibitz.contracts.v1.common_pb2 import ROLE_USER, Utterance
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.errors import InvalidInputError, TooLargeError

MAX_MESSAGE_CHARACTERS = 32_000
MAX_NAME_CHARACTERS = 200
MAX_FILE_BYTES = 25 * 2**20

# PostgreSQL cannot store NUL, and UTF-8 cannot hold half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def check_name(what: str, name: str) -> None:
    """Names are refused rather than cleaned, for cleaning could make two people one."""
    if not name or _UNSTORABLE.search(name):
        raise InvalidInputError(f"`{what}` must be some text, with no NUL character or broken Unicode.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InvalidInputError(f"`{what}` has {len(name):,} characters. The limit is {MAX_NAME_CHARACTERS}.")


def check_text(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise TooLargeError(f"The message has {len(text):,} characters. The limit is {MAX_MESSAGE_CHARACTERS:,}.")
    if not text.strip():
        raise InvalidInputError("The message is empty.")


def check_submission(request: SubmitRequest) -> None:
    room, message = request.room, request.message
    private_room(room.agent, message.user, room.name)
    check_name("id", message.id)
    check_text(message.text)
    if room.owner != message.user:
        raise InvalidInputError("Only its owner may write in a private chat.")


def private_room(agent: str, user: str, conversation: str) -> Room:
    for what, name in {"agent": agent, "user": user, "conversation": conversation}.items():
        check_name(what, name)
    return Room(agent=agent, owner=user, name=conversation)


def private_message(
    agent: str, user: str, conversation: str, text: str, message_id: str | None = None
) -> SubmitRequest:
    message_id = message_id or uuid.uuid4().hex
    check_name("id", message_id)
    check_text(text)
    return SubmitRequest(
        room=private_room(agent, user, conversation),
        message=Utterance(id=message_id, role=ROLE_USER, user=user, text=storable(text)),
    )


def turn_id_of(request: SubmitRequest) -> str:
    """Derived, so that a gateway can listen for a turn before it is stored, and a repeat finds the same one."""
    identity = [request.room.agent, request.room.owner, request.room.name, request.message.id]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
