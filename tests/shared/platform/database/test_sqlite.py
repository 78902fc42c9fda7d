"""Brief transactions run on the event loop, on the writer's own connection."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from kibitz.shared.platform.database.sqlite import Sqlite


def running(statement):
    return lambda db: db.exec_driver_sql(statement).rowcount


def ids(db):
    return db.exec_driver_sql("SELECT id FROM notes").scalars().all()


@pytest.fixture
async def database(tmp_path):
    opened = Sqlite(tmp_path / "db")
    await opened.transact(
        running("CREATE TABLE notes (id INTEGER PRIMARY KEY, other REFERENCES notes DEFERRABLE INITIALLY DEFERRED)")
    )
    yield opened
    await opened.close()


@pytest.mark.parametrize("brief", [False, True])
async def test_a_commit_that_fails_leaves_no_transaction_open(database, brief):
    with pytest.raises(sa.exc.IntegrityError):
        await database.transact(running("INSERT INTO notes VALUES (1, 99)"), brief=brief)
    await database.transact(running("INSERT INTO notes VALUES (2, NULL)"), brief=True)
    assert await database.read(ids) == [2]


async def test_the_loop_goes_on_while_another_process_has_the_lock(database, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as other:
        other.execute("BEGIN IMMEDIATE")
        left, waiting = (
            asyncio.create_task(database.transact(running(f"INSERT INTO notes VALUES ({each}, NULL)"), brief=True))
            for each in (1, 2)
        )
        await asyncio.sleep(0)
        assert await database.read(ids, brief=True) == []
        left.cancel()
    await waiting
    assert await database.read(ids, brief=True) == [1, 2]


async def test_the_log_is_reused_though_every_transaction_is_brief(database, tmp_path):
    sizes = []
    for _ in range(2):
        for _ in range(1500):
            await database.transact(running("INSERT INTO notes VALUES (NULL, NULL)"), brief=True)
        sizes.append((tmp_path / "db-wal").stat().st_size)
    assert sizes[1] < 1.2 * sizes[0]


async def test_a_new_file_opens_while_another_program_is_setting_it_up(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        asyncio.get_running_loop().call_later(0.05, other.rollback)
        opened = Sqlite(tmp_path / "db")
        assert await opened.read(lambda db: db.exec_driver_sql("PRAGMA journal_mode").scalar()) == "wal"
        await opened.close()
