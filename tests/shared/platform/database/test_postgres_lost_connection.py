"""A server can die between any two messages. Wherever it does, the caller must hear that a retry can help."""

import asyncio
import itertools
import socket
import struct
from contextlib import asynccontextmanager, suppress

import asyncpg
import pytest
import sqlalchemy as sa
import uvloop

from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.settings import Settings

pytestmark = pytest.mark.slow

_FIELDS = b"SFATAL\0VFATAL\0C57P01\0Mterminating connection due to unexpected postmaster exit\0\0"
FATAL = b"E" + struct.pack("!I", len(_FIELDS) + 4) + _FIELDS


def closes(client):
    client.write_eof()


def resets(client):
    client.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.transport.abort()


def says_why(client):
    client.write(FATAL)
    client.write_eof()


DEATHS = [closes, resets, says_why]


@asynccontextmanager
async def relay_to(url, death=None, at_answer=None):
    """Gives its URL and its connections to clients. It dies once, in place of that answer of the server's."""
    answers, clients = itertools.count(), []

    async def pass_on(reader, writer, is_from_server):
        with suppress(OSError, RuntimeError):
            while data := await reader.read(65536):
                if is_from_server and next(answers) == at_answer:
                    death(writer)
                    break
                writer.write(data)
        writer.close()

    async def relay(from_client, to_client):
        clients.append(to_client)
        from_server, to_server = await asyncio.open_connection(url.host, url.port)
        await asyncio.gather(pass_on(from_client, to_server, False), pass_on(from_server, to_client, True))

    async with await asyncio.start_server(relay, "127.0.0.1") as server:
        yield url.set(port=server.sockets[0].getsockname()[1]).render_as_string(hide_password=False), clients


def two_statements(connection):
    return [connection.scalar(sa.select(sa.literal(number))) for number in (1, 2)]


async def succeeds(run):
    with suppress(UnavailableError):
        return await run(two_statements) == [1, 2]
    return False


@pytest.mark.parametrize("death", DEATHS)
def test_a_death_in_place_of_any_answer_can_be_retried(postgres_url, death):
    async def failures(at_answer):
        async with (
            relay_to(sa.make_url(postgres_url), death, at_answer) as (url, _),
            open_database(Settings(database_url=url)) as database,
        ):
            return [await succeeds(run) for run in (database.transact, database.read, database.transact)].count(False)

    counts = [uvloop.run(failures(at_answer)) for at_answer in range(40)]
    assert set(counts) == {0, 1}


@pytest.mark.parametrize("steps", range(6))
@pytest.mark.parametrize("death", DEATHS)
def test_a_death_before_a_new_connection_is_set_up_can_be_retried(postgres_url, death, steps, monkeypatch):
    """In a busy process, steps of the loop pass between the driver's connecting and SQLAlchemy's first use of it."""
    connect = asyncpg.connect

    async def scenario():
        async with (
            relay_to(sa.make_url(postgres_url)) as (url, clients),
            open_database(Settings(database_url=url)) as database,
        ):

            async def connect_and_die(*arguments, **options):
                monkeypatch.undo()
                connection = await connect(*arguments, **options)
                death(clients[0])
                for _ in range(steps):
                    await asyncio.sleep(0)
                return connection

            monkeypatch.setattr(asyncpg, "connect", connect_and_die)
            return [await succeeds(database.transact) for _ in range(2)]

    assert uvloop.run(scenario()) == [False, True]
