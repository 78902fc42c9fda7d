"""A message's words turn up in later turns' spans too, as history or as a memory, and nothing says in which.

So forgetting drops the content of every turn that could have read them.
"""

from collections.abc import Collection

import sqlalchemy as sa

from kibitz.shared.database import insert
from kibitz.shared.users import user_digest
from kibitz.state.tables import messages, rooms, turns
from kibitz.state.traces.tables import EVERYONE, content_cutoffs, span_groups

_MEMORY_LAG_SECONDS = 5
"""Memory forgets a moment after the record does."""


def drop_content(connection: sa.Connection, doomed: sa.ColumnElement[bool], now: float) -> None:
    """Takes a condition on `messages` and `rooms`. Call it first in the transaction that removes those messages."""
    connection.execute(sa.select(content_cutoffs).where(content_cutoffs.c.scope == EVERYONE).with_for_update())
    their_owners = sa.select(rooms.c.owner).select_from(messages.join(rooms)).where(doomed).distinct()
    owners = set(connection.scalars(their_owners))
    if not owners:
        return
    dropping = span_groups.update().where(span_groups.c.content.is_not(None)).values(content=None)
    # What was said in a channel can be recalled in other rooms. What was said in private stays with its owner.
    if "" in owners:
        scopes = [EVERYONE]
    else:
        scopes = [user_digest(owner) for owner in owners]
        asked = messages.alias()
        theirs = sa.select(turns.c.id).join(asked, asked.c.id == turns.c.message_id)
        dropping = dropping.where(span_groups.c.turn_id.in_(theirs.where(asked.c.user_id.in_(their_owners))))
    connection.execute(dropping)
    until = {"until": now + _MEMORY_LAG_SECONDS}
    connection.execute(
        insert(connection, content_cutoffs).on_conflict_do_update(index_elements=["scope"], set_=until),
        [{"scope": scope, **until} for scope in scopes],
    )


def drop_spans(connection: sa.Connection, message_rows: Collection[int]) -> None:
    """For blanked messages, whose turns stay. Even with no content, a turn's spans show what it was about."""
    theirs = sa.select(turns.c.id).where(turns.c.message_id.in_(message_rows))
    connection.execute(span_groups.delete().where(span_groups.c.turn_id.in_(theirs)))
