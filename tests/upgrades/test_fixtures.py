"""What each release stored opens whole, and carries on. make_fixture.py tells the story that is in them."""

import gzip
import os
import subprocess

import httpx2
import pytest
import sqlalchemy as sa

from kibitz.cli.backup.transfers import import_file
from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.outcomes_pb2 import TotalsRequest
from kibitz.gateway.http.app import create_app
from kibitz.gateway.http.context import GatewayContext
from kibitz.shared.agents.agent import Agent
from kibitz.shared.platform.database import open_database
from kibitz.state.migrations.upgrade import upgrade
from kibitz.state.outcomes.totals import count_ended_turns, get_totals
from scripts import servers
from tests.support.memory import Mind
from tests.support.model_server import ModelServer
from tests.upgrades.make_fixture import AGENTS, FIXTURES, TICKET

pytestmark = pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)


@pytest.fixture
def mind():
    return Mind()


@pytest.fixture
def settings(storage, mind):
    with ModelServer(mind) as model:
        yield model.settings(sandbox="off", **storage)


def put_in_place(fixture, settings):
    if settings.database_url:
        psql = [
            servers.postgres_programs() / "psql",
            "-qX",
            "-o",
            os.devnull,
            "-v",
            "ON_ERROR_STOP=1",
            settings.database_url,
        ]
        subprocess.run(psql, input=gzip.decompress((fixture / "postgres.sql.gz").read_bytes()), check=True)
    else:
        settings.data_dir.mkdir()
        (settings.data_dir / "kibitz.db").write_bytes(gzip.decompress((fixture / "sqlite.db.gz").read_bytes()))


def rows_of(tables, connection):
    return {table.name: connection.execute(table.select().order_by(*table.primary_key)).all() for table in tables}


async def test_migrating_keeps_every_row(fixture, settings):
    put_in_place(fixture, settings)
    async with open_database(settings) as database:
        old = sa.MetaData()
        # `knowledge_vectors` was an index, which is made again from `embeddings`.
        await database.read(
            lambda db: old.reflect(db, only=lambda name, _: name not in ("alembic_version", "knowledge_vectors"))
        )
        before = await database.read(lambda db: rows_of(old.sorted_tables, db))
        await database.transact(upgrade)
        assert await database.read(lambda db: rows_of(old.sorted_tables, db)) == before
        assert await database.transact(count_ended_turns)
        totals = await database.read(lambda db: get_totals(db, TotalsRequest(last_day=10**6)))
    assert sum(day.counts["unrecorded"] for day in totals.days) == sum(day.counts["replies"] for day in totals.days) > 0
    assert all(before[name] for name in ("messages", "turns", "files", "settings", "memory_entries", "memory_vectors"))


async def test_an_agent_is_written_as_it_was_stored(fixture, settings):
    """Or else an old version would pass for an upload, and outlast its files."""
    put_in_place(fixture, settings)
    async with open_database(settings) as database:
        stored = await database.read(lambda db: db.scalars(sa.text("SELECT definition FROM agent_versions")).all())
    assert stored
    assert [Agent.model_validate_json(each).model_dump_json() for each in stored] == stored


@pytest.mark.slow
@pytest.mark.parametrize("kept_as", ["database", "export"])
async def test_people_carry_on_where_they_were(fixture, settings, mind, kept_as):
    if kept_as == "export":
        await import_file(settings, fixture / "export.kibitz")
    else:
        put_in_place(fixture, settings)

    async with embedded(settings, [AGENTS]) as runtime:
        transport = httpx2.ASGITransport(create_app(GatewayContext(runtime, [])))
        async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            await carry_on(http, mind)


async def carry_on(http, mind):
    async def post(path, **body):
        return (await http.post(path, json=body)).raise_for_status().json()

    async def say(agent, text, **more):
        where = {} if "channel" in more else {"conversation": "chat"}
        return await post("/v1/turns", agent=agent, user="ann", text=text, **where, **more)

    async def recall(user, query, **more):
        found = await post("/v1/recall", agent="pal", user=user, query=query, **more)
        return [each["text"] for each in found["results"]]

    first = await say("shop", "I would like a green tea", id="first")
    assert first["outcome"] == "unrecorded"
    assert mind.prompts == [], "a repeated id gives the stored reply"
    second = await say("shop", "Show me another one")
    assert {item["name"] for item in first["items"] + second["items"]} == {"Misty Hill", "River Pearl"}
    found = await post("/v1/agents/shop/search", query="Late Snow", k=4)
    assert "Late Snow" in [item["name"] for item in found["items"]], "unchanged files leave the upload in service"

    assert await recall("ann", "Where do I live?", kinds=["memory"]) == ["Lives in Oslo"]
    assert await recall("cy", "bees") == []
    assert "The picnic is on Saturday by the lake" in await recall("ann", "When is the picnic?", channel="lobby")
    assert "`wave` **off**" in (await say("pal", "/tools"))["text"]
    assert "also for what you say to others" in (await say("pal", "/memory"))["text"]

    await say("pal", "What is my seat, and when does the car park close?")
    assert all(known in mind.prompts[-1] for known in ("I live in Oslo", TICKET.decode(), "closes at nine"))
    assert (await say("pal", "Hello again", channel="lobby"))["status"] == "replied"

    newcomer = {"agent": "pal", "user": "dee", "conversation": "new", "text": "Hello"}
    assert (await post("/v1/turns", **newcomer))["status"] == "replied"
    assert (await http.delete("/v1/users/ann")).status_code == 200
    assert await recall("ann", "Where do I live?") == []
