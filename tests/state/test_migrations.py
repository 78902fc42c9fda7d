import asyncio
import importlib
import importlib.util

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from kibitz.cli.services import SERVICES
from kibitz.shared.database import open_database
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.settings import Settings
from kibitz.state.migrations.upgrade import upgrade


@pytest.fixture
async def database(storage):
    async with open_database(Settings(**storage)) as opened:
        yield opened


async def test_migrations_give_the_tables_that_the_services_declare(database):
    modules = [f"kibitz.{name.replace('-', '_')}.tables" for name in SERVICES]
    declared = [importlib.import_module(name).metadata for name in modules if importlib.util.find_spec(name)]
    await asyncio.gather(database.transact(upgrade), database.transact(upgrade))
    assert await database.read(lambda db: compare_metadata(MigrationContext.configure(db), declared)) == []


async def test_a_database_from_a_newer_release_is_refused(database):
    await database.transact(upgrade)
    await database.transact(lambda db: db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(InvalidInputError, match="Upgrade Kibitz"):
        await database.transact(upgrade)
