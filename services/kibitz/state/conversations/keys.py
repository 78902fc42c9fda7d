"""What a message can be found by. Its agent, person and outcome are keys like its words, so one index serves all."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.v1.conversations_pb2 import SearchConversationsRequest
from kibitz.shared.language.text import fold, search_words
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.state.rooms.messages import STAFF
from kibitz.state.tables import messages, rooms, turn_outcomes, turns

_MESSAGES = Prepared(
    sa.select(*messages.c["id", "conversation_id", "number", "role", "user_id", "name", "text", "sent_at"])
    .add_columns(rooms.c.agent, rooms.c.owner, rooms.c.name.label("room"))
    .join_from(messages, rooms)
    .where(one_of(messages.c.id, "ids"))
    .order_by(messages.c.id.desc())
)
_TURNS = [
    Prepared(
        sa.select(side.label("id"), turn_outcomes.c.result, messages.c.name)
        .select_from(turns.join(turn_outcomes).join(messages, messages.c.id == turns.c.message_id))
        .where(one_of(side, "ids"))
        .order_by(turns.c.created_at)
    )
    for side in turns.c["message_id", "reply_id"]
]


class Searchable:
    """A message, with the turns that it asked for or came from."""

    def __init__(self, row: Any, its_turns: list[Any]) -> None:
        self.row = row
        self.is_findable = bool(row.role != "blank" and row.conversation_id)
        self.outcomes: list[str] = [each.result for each in its_turns]
        self.name: str = its_turns[0].name if its_turns else "" if row.role == STAFF else row.name
        """Of the person who wrote it, or whom it answers."""

    def keys(self) -> set[str]:
        row = self.row
        if not self.is_findable:
            return set()
        return {*_filters([row.agent], [row.user_id, self.name], self.outcomes), *search_words(row.text)}


def load(connection: sa.Connection, ids: list[int]) -> list[Searchable]:
    """Newest first."""
    by_message = defaultdict(list)
    for query in _TURNS:
        for row in query.all(connection, ids=ids):
            by_message[row.id].append(row)
    return [Searchable(row, by_message[row.id]) for row in _MESSAGES.all(connection, ids=ids)]


def wanted_keys(request: SearchConversationsRequest) -> set[str]:
    return {*_filters([request.agent], [request.person], [request.outcome]), *search_words(request.words)}


def _filters(agents: Iterable[str], people: Iterable[str], outcomes: Iterable[str]) -> list[str]:
    """No word has a colon, so none can be taken for one of these."""
    named = {"agent": agents, "person": (fold(each).strip() for each in people), "outcome": outcomes}
    return [f"{kind}:{value}" for kind, values in named.items() for value in values if value]
