import asyncio
import importlib
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.memory_sleep.store import summaries
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from kibitz.state.migrations.upgrade import upgrade
from kibitz.state.rooms.store import add_messages, lock_room, message_row

ROOTS = [Path(__file__).parents[3] / name for name in ("services", "gateway")]


@pytest.fixture
async def database(storage):
    async with open_database(Settings(**storage)) as opened:
        yield opened


async def test_migrations_give_the_tables_that_the_services_declare(database):
    files = [path.relative_to(root) for root in ROOTS for path in root.rglob("tables.py")]
    modules = [".".join(path.with_suffix("").parts) for path in files]
    declared = list({each.metadata for each in map(importlib.import_module, modules) if hasattr(each, "metadata")})
    options = {"include_name": lambda name, *_: name != "search_index"}  # Only PostgreSQL has it.
    await asyncio.gather(database.transact(upgrade), database.transact(upgrade))
    assert (
        await database.read(lambda db: compare_metadata(MigrationContext.configure(db, opts=options), declared)) == []
    )


async def test_a_database_from_a_newer_release_is_refused(database):
    await database.transact(upgrade)
    await database.transact(lambda db: db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(InvalidInputError, match="Upgrade Kibitz"):
        await database.transact(upgrade)


async def test_a_summary_of_an_earlier_release_gets_the_times_of_its_messages_or_goes_with_them(database):
    def store_and_upgrade(db):
        upgrade(db, "0012")
        said = [message_row(Utterance(id=str(at)), at, conversation_id="c") for at in (10.0, 20.0, 30.0, 40.0)]
        add_messages(db, lock_room(db, Room(agent="bot", owner="ann", name="chat")), said)
        db.execute(sa.text("INSERT INTO memory_summaries VALUES ('c', 2, 3, 'So far'), ('gone', 1, 4, 'Old')"))
        upgrade(db)
        return summaries.get(db, "c"), summaries.get(db, "gone")

    assert await database.transact(store_and_upgrade) == (("c", 2, 3, "So far", 20, 30), None)
