import asyncio
from functools import partial

import sqlalchemy as sa

from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.settings import Settings


async def test_an_urgent_query_goes_ahead_of_a_crowd(new_database):
    begun = []

    def query(name, connection):
        begun.append(name)
        connection.execute(sa.select(sa.func.pg_sleep(0.02)))

    async with open_database(Settings(database_url=new_database())) as database:
        crowd = [database.transact(partial(query, "ordinary")) for _ in range(200)]
        await asyncio.gather(*crowd, database.transact(partial(query, "urgent"), urgent=True))
    assert begun.index("urgent") < 100
