import asyncio
import signal

import pytest
import sqlalchemy as sa

from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.settings import Settings
from scripts import servers


def one(connection):
    return connection.scalar(sa.select(1))


@pytest.mark.slow
async def test_a_query_fails_while_the_server_is_down_and_never_afterwards(tmp_path):
    try:
        server = servers.postgres_node(tmp_path, "-F")
    except servers.NotInstalledError as error:
        pytest.skip(str(error))
    with server:
        settings = Settings(database_url=server.url)
        async with open_database(settings) as busy, open_database(settings) as idle:
            assert [await busy.read(one), await idle.read(one)] == [1, 1]
            await asyncio.to_thread(server.stop, signal.SIGQUIT)
            with pytest.raises(UnavailableError):
                await busy.read(one)
            await asyncio.to_thread(server.start)
            assert [await busy.read(one), await idle.read(one)] == [1, 1]
