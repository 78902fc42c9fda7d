"""Deletes the content of spans when a message is forgotten.

Its words may be in any later turn's spans, as history or as a memory, so every such turn loses its content.
"""

from collections.abc import Collection

import sqlalchemy as sa

from kibitz.shared.platform.database import insert
from kibitz.shared.platform.users import user_digest
from kibitz.state.tables import EVERYONE, content_cutoffs, messages, span_groups, turns

_MEMORY_LAG_SECONDS = 5
"""`memory_sleep` deletes a message a moment after `state` does."""


def drop_content(connection: sa.Connection, room_owner: str, now: float) -> None:
    """Call it before taking any other lock.

    What was said in private stays with its owner. A channel has none, and what was said there may be recalled anywhere.
    """
    connection.execute(sa.select(content_cutoffs).where(content_cutoffs.c.scope == EVERYONE).with_for_update())
    dropping = span_groups.update().where(span_groups.c.content.is_not(None)).values(content=None)
    if room_owner:
        theirs = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id)
        dropping = dropping.where(span_groups.c.turn_id.in_(theirs.where(messages.c.user_id == room_owner)))
    connection.execute(dropping)
    scope, until = user_digest(room_owner) if room_owner else EVERYONE, now + _MEMORY_LAG_SECONDS
    connection.execute(
        insert(connection, content_cutoffs)
        .values(scope=scope, until=until)
        .on_conflict_do_update(index_elements=["scope"], set_={"until": until})
    )


def drop_spans(connection: sa.Connection, message_rows: Collection[int]) -> None:
    """For blanked messages, whose turns stay. Even with no content, a turn's spans show what it was about."""
    theirs = sa.select(turns.c.id).where(turns.c.message_id.in_(message_rows))
    connection.execute(span_groups.delete().where(span_groups.c.turn_id.in_(theirs)))
