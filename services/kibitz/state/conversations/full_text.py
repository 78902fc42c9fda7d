"""Each database's full-text index, in blocks of consecutive messages.

Blocks bound the work of a search, since GIN gives its rows in no order. On SQLite each is a table of its own, because
FTS5 drops a deleted row's terms only when it rewrites a whole table.
"""

from collections.abc import Collection, Mapping
from zlib import crc32

import sqlalchemy as sa

from kibitz.state.tables import search_blocks

BLOCK = 16_384
"""A trigger has this number too."""

_IN_TIME = "sent_at >= :since AND sent_at < :until"
# The additions keep the planner from walking the primary key, which for a rare term would read every row.
_MATCHING_ON_POSTGRES = sa.text(
    "SELECT message_id FROM search_entries WHERE terms IS NOT NULL "
    "AND array_to_tsvector(string_to_array(terms, ' ')) @@ CAST(CAST(:query AS text) AS tsquery) "
    f"AND message_id + 0 < CAST(:before AS bigint) AND {_IN_TIME} ORDER BY message_id + 0 DESC LIMIT :limit"
)


def terms_of(keys: Collection[str], block: int) -> str:
    """Hashes of 24 bits, which many words share: GIN keeps a term for good, even when no row has it any more."""
    return " ".join([f"block{block}", *(f"{crc32(key.encode()) >> 8:06x}" for key in keys)])


def add(connection: sa.Connection, block: int, terms: Mapping[int, str]) -> None:
    """By message. Its earlier terms may stay, since a search checks what it finds."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS search_index_{block} "
            "USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)"
        )
        connection.exec_driver_sql(
            f"INSERT INTO search_index_{block} (rowid, terms) VALUES (?, ?)", sorted(terms.items())
        )


def matching(connection: sa.Connection, block: int, keys: Collection[str], **bounds: float) -> list[int]:
    """The newest `limit` messages `before` an id, sent from `since` to `until`, that may have all the keys."""
    of_block, *terms = terms_of(keys, block).split()
    if connection.dialect.name != "sqlite":
        return list(connection.scalars(_MATCHING_ON_POSTGRES, {"query": " & ".join([of_block, *terms]), **bounds}))
    found = connection.exec_driver_sql(
        f"SELECT found.rowid FROM search_index_{block}(:query) found CROSS JOIN search_entries "
        f"WHERE message_id = found.rowid AND found.rowid < :before AND {_IN_TIME} "
        "ORDER BY found.rowid DESC LIMIT :limit",
        {"query": " ".join(terms) or of_block, **bounds},
    )
    return list(found.scalars())


def stale_blocks(connection: sa.Connection) -> list[int]:
    return list(connection.scalars(sa.select(search_blocks.c.block).where(search_blocks.c.is_stale)))


def rebuild(connection: sa.Connection, block: int) -> None:
    if connection.execute(search_blocks.update().filter_by(block=block, is_stale=True).values(is_stale=False)).rowcount:
        table = f"search_index_{block}"
        connection.exec_driver_sql(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
        connection.exec_driver_sql(
            f"INSERT INTO {table} (rowid, terms) SELECT message_id, terms FROM search_entries "
            "WHERE message_id >= ? AND message_id < ? AND terms IS NOT NULL",
            (block * BLOCK, (block + 1) * BLOCK),
        )
