"""A database that takes no writes: it is said, turns are refused, and all goes on once it is mended."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
import sqlalchemy as sa

from kibitz.cli.doctor.database import database as check_database
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import UnwritableError
from kibitz.shared.platform.settings import Settings
from tests.support.clock import Clock
from tests.support.deployment import eventually
from tests.support.memory import running_bot
from tests.support.model_server import ModelServer, Reply

IN_A_NAMESPACE = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


@pytest.fixture
def model():
    with ModelServer("Fine.") as server:
        yield server


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "pal.yaml").write_text("prompt: Be kind.\nmemory: false\n")
    return tmp_path / "pal.yaml"


def post(bot, message_id):
    turn = {"agent": "pal", "user": "ann", "conversation": "c", "text": "hi", "id": message_id}
    return bot.http.post("/v1/turns", json=turn)


async def readiness(bot, status):
    async with asyncio.timeout(60):
        while (answer := await bot.http.get("/readyz")).status_code != status:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return answer.text


async def is_said_and_recovers(bot, cause, spoil, mend):
    assert (await post(bot, "before")).status_code == 200
    await spoil()
    # The code is one that no caller waits on.
    refused = await post(bot, "during")
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "database_unwritable")
    assert cause in refused.text
    assert cause in await readiness(bot, 503)
    finding = await check_database(bot.runtime.settings)
    assert (finding.level, cause in finding.text) == ("error", True)
    await mend()
    await readiness(bot, 200)
    assert (await post(bot, "during")).json()["text"] == "Fine."


@pytest.mark.slow
async def test_a_full_disk(request, model, manifest, tmp_path):
    """A mount shows only in its own namespace, so the test runs itself again in there."""
    if not (disk := os.environ.get("SMALL_DISK")):
        mount = f"mkdir -p '{tmp_path}/disk' && mount -t tmpfs -o size=32m small '{tmp_path}/disk'"
        if (await asyncio.to_thread(subprocess.run, [*IN_A_NAMESPACE, mount], check=False)).returncode:
            pytest.skip("No file system can be mounted here.")
        again = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}/t", f"{request.path}::test_a_full_disk"]
        command = [*IN_A_NAMESPACE, f'{mount} && SMALL_DISK="{tmp_path}/disk" exec "$@"', "sh", *again]
        ran = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stdout
        return

    def fill():
        with suppress(OSError), open(f"{disk}/filler", "wb", buffering=0) as filler:  # noqa: PTH123
            while True:
                filler.write(bytes(4096))

    async with running_bot(model.settings(sandbox="off", data_dir=disk), Clock(), manifest) as bot:
        await is_said_and_recovers(
            bot, "disk is full", lambda: asyncio.to_thread(fill), lambda: asyncio.to_thread(os.remove, f"{disk}/filler")
        )


async def test_sqlite_running_out_of_pages_is_a_full_disk(tmp_path):
    def overfill(connection):
        connection.exec_driver_sql("PRAGMA max_page_count=5")
        connection.exec_driver_sql("CREATE TABLE large AS SELECT zeroblob(100000)")

    async with open_database(Settings(data_dir=tmp_path)) as database:
        with pytest.raises(UnwritableError, match="disk is full"):
            await database.transact(overfill)


READ_ONLY = """
    DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = {}', current_database()); END $$
"""
RECONNECT = """
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid != pg_backend_pid()
"""
FULL = [
    "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$",
    *(
        f"CREATE TRIGGER no_room BEFORE INSERT ON {table} EXECUTE FUNCTION no_room()"
        for table in ("blobs", "messages", "turns")
    ),
]
ROOM = ["DROP FUNCTION no_room CASCADE"]


async def administer(settings, statements):
    async with open_database(settings) as database:
        for each in statements:
            both = "SET TRANSACTION READ WRITE", each
            await database.transact(lambda db, both=both: [db.execute(sa.text(one)) for one in both])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cause", "spoil", "mend"),
    [("read-only", [READ_ONLY.format("on"), RECONNECT], [READ_ONLY.format("off")]), ("disk is full", FULL, ROOM)],
)
async def test_postgres_that_takes_no_writes(new_database, model, manifest, cause, spoil, mend):
    settings = model.settings(sandbox="off", database_url=new_database())
    async with running_bot(settings, Clock(), manifest) as bot:
        await is_said_and_recovers(bot, cause, lambda: administer(settings, spoil), lambda: administer(settings, mend))


@pytest.mark.slow
async def test_whoever_waits_for_a_turn_that_cannot_be_committed_is_told(new_database, model, manifest):
    model.script(Reply(go_on := threading.Event(), "Done."))
    settings = model.settings(sandbox="off", database_url=new_database())
    async with running_bot(settings, Clock(), manifest) as bot:
        waiting = asyncio.create_task(post(bot, "one"))
        await asyncio.to_thread(eventually, lambda: model.requests)
        await administer(settings, FULL)
        go_on.set()
        assert "disk is full" in (await waiting).text
        await administer(settings, ROOM)
        bot.clock.now += settings.lease_seconds + 1
        assert (await post(bot, "one")).json()["status"] == "replied"


@pytest.mark.slow
async def test_a_connection_that_only_read_from_a_read_only_server_is_not_kept_for_writing(new_database):
    settings = Settings(database_url=new_database())
    await administer(settings, [READ_ONLY.format("on")])
    async with open_database(settings) as database:
        assert await database.read(lambda db: db.scalar(sa.text("SHOW transaction_read_only"))) == "on"
        await administer(settings, [READ_ONLY.format("off")])
        await database.transact(lambda db: db.execute(sa.text("CREATE TABLE written AS SELECT 1 AS one")))
        assert await database.read(lambda db: db.scalar(sa.text("SELECT one FROM written"))) == 1
