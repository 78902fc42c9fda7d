"""The interface through which completions and responses serialize a turn."""

import json
from typing import Any, Protocol

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.turns.notices import notices_for
from kibitz.shared.platform.errors import KibitzError

to_json = json.JSONEncoder(separators=(",", ":")).encode


class Serializer(Protocol):
    """Writes one answer, whole or as server-sent events. With a turn, `text` is all of the reply."""

    def whole(self, turn: Turn, text: str) -> bytes: ...

    def first_events(self) -> bytes: ...

    def text_event(self, text: str) -> bytes: ...

    def last_events(self, turn: Turn, text: str) -> bytes: ...

    def error_events(self, error: KibitzError) -> bytes: ...


def kibitz_field(turn: Turn, *, for_owner: bool) -> dict[str, Any]:
    return {"turn": turn.id, "user": turn.room.owner, "notices": notices_for(turn.outcome, owner=for_owner)}
