"""How far each server and channel has been read."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from kibitz.gateway.discord.storage.tables import channels, servers
from kibitz.shared.platform.database import insert


def of_server(connection: sa.Connection, server_id: int) -> int | None:
    return connection.execute(sa.select(servers.c.read_up_to).where(servers.c.id == server_id)).scalar()


def of_channels(connection: sa.Connection, channel_ids: Collection[int]) -> dict[int, int]:
    rows = connection.execute(sa.select(channels).where(channels.c.id.in_(channel_ids)))
    return {row.id: row.read_up_to for row in rows}


def children(connection: sa.Connection, parent_ids: Collection[int], after: int = 0) -> list[int]:
    """The channels of servers, or the threads of channels, that were used after that message."""
    used = sa.select(channels.c.id).where(channels.c.parent_id.in_(parent_ids), channels.c.read_up_to > after)
    return list(connection.scalars(used))


def unopened_threads(connection: sa.Connection, parent_ids: Collection[int], after: int) -> list[int]:
    """Those of which only the message that they would be opened on has been read."""
    unused = sa.select(channels.c.id).where(
        channels.c.parent_id.in_(parent_ids), channels.c.read_up_to == channels.c.id
    )
    return list(connection.scalars(unused.where(channels.c.id > after)))


def direct_chats(connection: sa.Connection, most: int) -> list[int]:
    """The most recently used."""
    used = sa.select(channels.c.id).where(channels.c.room_id.is_not(None)).order_by(channels.c.read_up_to.desc())
    return list(connection.scalars(used.limit(most)))


def advance_servers(connection: sa.Connection, newest: Mapping[int, int]) -> None:
    for server_id, message_id in sorted(newest.items()):
        _advance(connection, servers, server_id, message_id)


def advance_channel(connection: sa.Connection, channel_id: int, message_id: int, parent_id: int) -> None:
    _advance(connection, channels, channel_id, message_id, parent_id=parent_id)


def advance_direct_chat(connection: sa.Connection, channel_id: int, message_id: int, room_id: int | None) -> None:
    """Without a room, no row is added, since an erasure would not find it."""
    if room_id:
        _advance(connection, channels, channel_id, message_id, room_id=room_id)
    else:
        behind = channels.update().where(channels.c.id == channel_id, channels.c.read_up_to < message_id)
        connection.execute(behind.values(read_up_to=message_id))


def _advance(connection: sa.Connection, table: sa.Table, row_id: int, message_id: int, **more: int) -> None:
    new = {"read_up_to": message_id, **more}
    adding = insert(connection, table).values(id=row_id, **new)
    behind = table.c.read_up_to < message_id
    connection.execute(adding.on_conflict_do_update(index_elements=["id"], set_=new, where=behind))


def notice_in(connection: sa.Connection, channel_id: int) -> int | None:
    return connection.execute(sa.select(channels.c.notice_id).where(channels.c.id == channel_id)).scalar()


def keep_notice(connection: sa.Connection, channel_id: int, notice_id: int) -> None:
    adding = insert(connection, channels).values(id=channel_id, read_up_to=channel_id, notice_id=notice_id)
    connection.execute(adding.on_conflict_do_update(index_elements=["id"], set_={"notice_id": notice_id}))


def drop_channel(connection: sa.Connection, channel_id: int) -> None:
    connection.execute(channels.delete().where(channels.c.id == channel_id))
