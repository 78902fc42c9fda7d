"""Finds conversations by a message that has all of the wanted words and passes every filter."""

from collections.abc import Iterator
from itertools import islice

import sqlalchemy as sa

from kibitz.contracts.v1.conversations_pb2 import FoundConversation, FoundConversations, SearchConversationsRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.language.markdown import clip
from kibitz.shared.language.text import search_words, sentences
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.state.conversations import full_text, keys
from kibitz.state.conversations.indexing import is_behind
from kibitz.state.tables import search_blocks

PAGE = 30
_BATCH = 250
_MOST_READ = 2000
"""Messages for one page, which is short if nearly all of them are of the same few conversations."""
_EXCERPT_CHARACTERS = 240
_NO_END = 2**62


def search(connection: sa.Connection, request: SearchConversationsRequest) -> FoundConversations:
    wanted, wanted_words = keys.wanted_keys(request), search_words(request.words)
    if request.words.strip() and not wanted_words:
        raise InvalidInputError("Search for words or numbers. Signs and emoji are not indexed.")
    found: dict[str, FoundConversation] = {}
    by_reply: set[str] = set()
    start = before = 0
    for count, message in enumerate(islice(_candidates(connection, request, wanted), _MOST_READ), 1):
        row = message.row
        start = start or row.id + 1
        is_new = row.conversation_id not in found
        # A question says more of a conversation than its reply does.
        if (is_new or row.conversation_id in by_reply) and message.is_findable and wanted <= message.keys():
            if is_new and len(found) == PAGE:
                before = row.id + 1
                break
            if is_new or row.role == "user":
                found[row.conversation_id] = _found(message, wanted_words)
            by_reply.discard(row.conversation_id)
            if is_new and row.role != "user":
                by_reply.add(row.conversation_id)
        if count == _MOST_READ:
            before = row.id
    return FoundConversations(
        conversations=found.values(), start=start, before=before, is_incomplete=is_behind(connection)
    )


def _candidates(
    connection: sa.Connection, request: SearchConversationsRequest, wanted: set[str]
) -> Iterator[keys.Searchable]:
    """Newest first."""
    before, since, until = request.before or _NO_END, request.since, request.until or float(_NO_END)
    blocks = sa.select(search_blocks.c.block).where(search_blocks.c.latest >= since, search_blocks.c.earliest < until)
    for block in sorted(connection.scalars(blocks), reverse=True):
        while block * full_text.BLOCK < before:
            ids = full_text.matching(connection, block, wanted, before=before, since=since, until=until, limit=_BATCH)
            yield from keys.load(connection, ids) if ids else ()
            before = ids[-1] if len(ids) == _BATCH else block * full_text.BLOCK


def _found(message: keys.Searchable, wanted_words: set[str]) -> FoundConversation:
    row = message.row
    return FoundConversation(
        id=row.conversation_id,
        room=Room(agent=row.agent, owner=row.owner, name=row.room),
        user=row.user_id,
        name=message.name,
        number=row.number,
        excerpt=_excerpt(row.text, wanted_words),
        sent_at=row.sent_at,
        outcome=message.outcomes[-1] if message.outcomes else "",
    )


def _excerpt(text: str, wanted_words: set[str]) -> str:
    """From the first sentence that has one of the words."""
    hits = (each for each in sentences(text) if not wanted_words.isdisjoint(search_words(each)))
    start = text.index(next(hits, "")) if wanted_words and len(text) > _EXCERPT_CHARACTERS else 0
    return ("… " if start else "") + clip(text[start:], _EXCERPT_CHARACTERS)
