"""Response ids. Each is a signed turn id and owner, so nothing more is stored for it."""

import base64
import hmac
import json
import re
import secrets
from dataclasses import dataclass
from typing import Self

from kibitz.shared.platform.errors import NotFoundError

_ID = re.compile(r"(?:resp|msg)_([\w-]{56})", re.ASCII)
_TURN_BYTES, _NONCE_BYTES, _CHAT_BYTES, _SIGNATURE_BYTES = 16, 6, 8, 12
_SIGNED_BYTES = _TURN_BYTES + _NONCE_BYTES + _CHAT_BYTES


def not_found() -> NotFoundError:
    return NotFoundError(
        "There is no such response. An id works with the key, model, user and chat that it was made with, "
        "unless it was not stored or has been deleted."
    )


@dataclass(frozen=True)
class ResponseId:
    """As a client sent it, and not yet checked."""

    content: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        """Takes the id of a response, or of its message."""
        if not (found := _ID.fullmatch(text)):
            raise not_found()
        return cls(base64.urlsafe_b64decode(found[1]))

    @classmethod
    def unstored(cls) -> Self:
        return cls(secrets.token_bytes(_SIGNED_BYTES + _SIGNATURE_BYTES))

    @property
    def turn_id(self) -> str:
        """The turn that a conversation goes on from. Empty if there has been none."""
        turn = self.content[:_TURN_BYTES]
        return turn.hex() if any(turn) else ""

    @property
    def is_turn(self) -> bool:
        """False for a command's answer, which stands for the turn before it."""
        return not any(self.content[_TURN_BYTES : _TURN_BYTES + _NONCE_BYTES])

    def with_prefix(self, prefix: str) -> str:
        return f"{prefix}_{base64.urlsafe_b64encode(self.content).decode()}"


@dataclass(frozen=True)
class IdSigner:
    """Makes and checks the ids of one API key. A `chat` is the agent, user and chat that a request names."""

    secret: bytes
    api_key: str

    def sign(self, turn_id: str, chat: tuple[str, ...], *, is_turn: bool) -> ResponseId:
        nonce = bytes(_NONCE_BYTES) if is_turn else secrets.token_bytes(_NONCE_BYTES)
        start = bytes.fromhex(turn_id).ljust(_TURN_BYTES, b"\0") + nonce
        signed = start + self._digest(start, chat)[:_CHAT_BYTES]
        return ResponseId(signed + self._digest(signed)[:_SIGNATURE_BYTES])

    def check(self, given: ResponseId, chat: tuple[str, ...] | None = None) -> None:
        signed, signature = given.content[:_SIGNED_BYTES], given.content[_SIGNED_BYTES:]
        start, of_chat = signed[:-_CHAT_BYTES], signed[-_CHAT_BYTES:]
        if not hmac.compare_digest(signature, self._digest(signed)[:_SIGNATURE_BYTES]):
            raise not_found()
        if chat and not hmac.compare_digest(of_chat, self._digest(start, chat)[:_CHAT_BYTES]):
            raise not_found()

    def _digest(self, content: bytes, chat: tuple[str, ...] = ()) -> bytes:
        return hmac.digest(self.secret, json.dumps([self.api_key, *chat]).encode() + content, "sha256")
