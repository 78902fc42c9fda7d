import asyncio
import gzip
import io
import json
import os
import random
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from functools import partial

import numpy as np
import pytest
import sqlalchemy as sa

from kibitz.cli.backup import schema
from kibitz.cli.backup.dump import export_to
from kibitz.cli.backup.file import read_lines
from kibitz.cli.backup.transfers import export_file, import_file
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from kibitz.state.migrations.upgrade import initial_row_counts, known_revisions, revision_of, upgrade
from tests.support.deployment import KIBITZ

NEWEST = known_revisions()[-1]
ROWS = 3
GIVEN_OUT = 700


def sample(column, number):
    """Rows of the same number refer to each other, for a key's value follows from its type."""
    if number == ROWS and column.nullable:
        return None
    return {
        int: number,
        str: f"{number} 'Tromsø' \"\\\n😀",
        float: [0.1 + 0.2, 1e300, 1_700_000_000.123456][number - 1],
        bool: number == 1,
        bytes: np.array([number, 1 / 3, -2, 0], "<f2").tobytes(),
        datetime: datetime(2026, 3, number, 4, 5, 6, 789),
    }.get(object if isinstance(column.type, sa.JSON) else column.type.python_type, {"roles": [number, None, "é"]})


def fill_every_table(connection):
    upgrade(connection)
    for table in schema.tables_at(NEWEST, connection):
        rows = [{column.name: sample(column, number + 1) for column in table.columns} for number in range(ROWS)]
        connection.execute(table.insert(), rows)
    connection.execute(sa.text(f"UPDATE sqlite_sequence SET seq = {GIVEN_OUT}"))


async def on(settings, query):
    async with open_database(settings) as database:
        return await database.transact(query)


def sql(statement):
    return lambda connection: connection.scalar(sa.text(statement))


def dump(settings):
    with closing(sqlite3.connect(settings.data_dir / "kibitz.db")) as database:
        return sorted(line for line in database.iterdump() if line.startswith("INSERT") and "sqlite_seq" not in line)


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    with sa.create_engine(f"sqlite:///{folder}/kibitz.db", poolclass=sa.NullPool).begin() as connection:
        fill_every_table(connection)
        with (folder / "backup").open("wb") as file:
            export_to(file, connection)
    return Settings(data_dir=folder)


@pytest.fixture
def backup(full):
    return full.data_dir / "backup"


@pytest.fixture
def target(storage):
    return Settings(**storage)


async def test_every_value_of_every_table_comes_back_through_either_database(
    full, backup, target, tmp_path, monkeypatch
):
    monkeypatch.setattr("kibitz.cli.backup.dump._BATCH_ROWS", 2)
    monkeypatch.setattr("kibitz.cli.backup.restore._BATCH_ROWS", 2)
    imported = await import_file(target, backup)
    await export_file(target, tmp_path / "again")
    back = Settings(data_dir=tmp_path / "back")
    await import_file(back, tmp_path / "again")

    assert dump(back) == dump(full)
    assert imported == {name: ROWS + seeded for name, seeded in initial_row_counts(NEWEST).items()}
    new_room = sql("INSERT INTO rooms (agent, owner, name, last_number) VALUES ('a', 'b', 'c', 0) RETURNING id")
    assert await on(target, new_room) == await on(back, new_room) == GIVEN_OUT + 1
    assert (tmp_path / "again").stat().st_mode & 0o777 == 0o600


async def test_vectors_become_those_of_pgvector(backup, new_database):
    target = Settings(database_url=new_database())
    await import_file(target, backup)
    stored = await on(target, sql("SELECT vector::text FROM memory_vectors WHERE entry_id = 2"))
    assert json.loads(stored) == pytest.approx([2, 1 / 3, -2, 0], abs=0.001)


async def test_what_is_written_during_an_export_is_not_in_it(backup, target):
    await import_file(target, backup)

    class Meddling(io.BytesIO):
        def write(self, content):
            if not self.tell():
                with ThreadPoolExecutor() as thread:
                    thread.submit(asyncio.run, on(target, lambda db: db.execute(sa.text("DELETE FROM rooms")))).result()
            return super().write(content)

    async with open_database(target) as database:
        exported = await database.read(partial(export_to, Meddling()))
    assert exported["rooms"] == exported["messages"] == ROWS
    assert await on(target, sql("SELECT count(*) FROM messages")) == 0


@pytest.mark.parametrize(("prepared", "saved"), [("0005", NEWEST), (NEWEST, NEWEST), (NEWEST, "0005")])
async def test_a_database_that_was_only_migrated_counts_as_empty(target, tmp_path, prepared, saved):
    source = Settings(data_dir=tmp_path / "source")
    await on(source, partial(upgrade, to=saved))
    await on(source, sql("INSERT INTO settings VALUES ('ann', '', 'mood', 'a' || char(0) || 'b') RETURNING 1"))
    await export_file(source, tmp_path / "backup")
    await on(target, partial(upgrade, to=prepared))
    await on(target, lambda db: db.execute(sa.text("CREATE TABLE not_ours AS SELECT 1 AS one")))

    await import_file(target, tmp_path / "backup")

    assert (await on(source, revision_of), await on(target, revision_of)) == (saved, NEWEST)
    assert await on(target, sql("SELECT value FROM settings")) == ("a\ufffdb" if target.database_url else "a\0b")
    assert await on(target, sql("SELECT one FROM not_ours")) == 1
    assert "not_ours" not in await export_file(target, tmp_path / "backup")


async def test_a_database_in_use_is_refused(full, backup):
    before = dump(full)
    with pytest.raises(InvalidInputError, match="not empty"):
        await import_file(full, backup)
    assert dump(full) == before


def with_a_row_twice(content):
    return gzip.compress(re.sub(rb"(\n\[.*)\n\[.*", rb"\1\1", gzip.decompress(content), count=1))


def rewritten(old, new):
    return lambda content: gzip.compress(gzip.decompress(content).replace(old, new, 1))


async def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(backup, target, tmp_path):
    await on(target, partial(upgrade, to="0005"))
    for spoil, cause in [
        (lambda content: b"", "not a backup"),
        (gzip.decompress, "still compressed"),
        (lambda content: content[:-4], "cut short"),
        (lambda content: content[:-8] + b"\0\0\0\0" + content[-4:], "bytes have changed"),
        (lambda content: content + content, "does not end as it should"),
        (rewritten(b'"kibitz_backup":1', b'"kibitz_backup":2'), "Upgrade Kibitz"),
        (rewritten(NEWEST.encode(), b"9999"), "schema '9999'.*Upgrade Kibitz"),
        (rewritten(b'"table":"rooms"', b'"table":"x; DROP TABLE rooms"'), "its schema lacks"),
        (rewritten(b"\n[", b"\n[1,"), "does not fit"),
        (rewritten(b"\n[", b"\n" + b"[" * 100_000), "damaged"),
        (with_a_row_twice, "refused a row"),
    ]:
        (tmp_path / "bad").write_bytes(spoil(backup.read_bytes()))
        with pytest.raises(InvalidInputError, match=cause):
            await import_file(target, tmp_path / "bad")
    assert await on(target, revision_of) == "0005"
    assert await on(target, sql("SELECT count(*) FROM agent_versions")) == 0


def test_no_cut_and_no_changed_bit_goes_unnoticed(backup):
    content, chance = backup.read_bytes(), random.Random(1)
    whole = list(read_lines(io.BytesIO(content))[1])
    for at in chance.sample(range(len(content)), 200):
        with pytest.raises(InvalidInputError):
            list(read_lines(io.BytesIO(content[:at]))[1])
        flipped = content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1 :]
        # A few bits, such as those of gzip's time stamp, mean nothing.
        with suppress(InvalidInputError):
            assert list(read_lines(io.BytesIO(flipped))[1]) == whole


async def test_an_export_replaces_nothing_but_an_earlier_backup_and_only_once_it_is_whole(full, tmp_path):
    path = tmp_path / "backup"
    await export_file(full, path)
    await export_file(full, path)
    earlier = path.read_bytes()
    for settings, place, cause in [
        (Settings(data_dir=tmp_path / "unused"), path, "stored nothing here"),
        (full, full.data_dir / "kibitz.db", "not an earlier backup"),
        (full, tmp_path, "not an earlier backup"),
        (full, tmp_path / "absent" / "backup", "No such file"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            await export_file(settings, place)
    assert path.read_bytes() == earlier
    assert not list(tmp_path.glob(".*"))


@pytest.mark.slow
def test_the_commands_work_through_a_pipe(full, new_database):
    source, target = {"KIBITZ_DATA_DIR": str(full.data_dir)}, {"KIBITZ_DATABASE_URL": new_database()}
    with subprocess.Popen([KIBITZ, "export", "-"], stdout=subprocess.PIPE, env=os.environ | source) as export:
        done = subprocess.run(
            [KIBITZ, "import", "-"], stdin=export.stdout, capture_output=True, text=True, env=os.environ | target
        )
    assert (export.returncode, done.returncode) == (0, 0), done.stderr
    assert "agents 3, rooms 3, messages 3, files 3" in done.stderr
