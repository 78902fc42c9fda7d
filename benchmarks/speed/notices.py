"""How soon staff hear of a hand-off, and a person on Discord gets their reply, with no model.

python -m benchmarks.speed.notices [COUNT ...]    How many notices were posted before: 0 and 100000.

`kibitz serve` runs on each database in turn. The webhook's receiver and Discord are loopback servers.
"""

import asyncio
import base64
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from aiohttp import web
from aiohttp.test_utils import TestServer

from kibitz.shared.agents.outbox import STAFF_CHANNEL
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.settings import Settings
from kibitz.state.tables import messages, outbox
from scripts.servers import postgres_server
from tests.support.deployment import Deployment
from tests.support.discord_server import CHANNELS, DiscordServer

REPEATS = 15


def _add_posted(connection: sa.Connection, count: int) -> None:
    message_id = connection.scalar(sa.select(sa.func.min(messages.c.id)))
    posted = {"route": STAFF_CHANNEL, "message_id": message_id, "created_at": 0, "receipt": "1/1"}
    if rows := [{"id": str(each), "handoff_id": str(each), **posted} for each in range(count)]:
        connection.execute(outbox.insert(), rows)
    if connection.dialect.name == "postgresql":  # As autovacuum would have, while they came.
        connection.execute(sa.text("ANALYZE outbox"))


async def _until(check: Callable[[], object]) -> None:
    async with asyncio.timeout(60):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def measure(folder: Path, database_url: str, count: int) -> dict[str, list[float]]:
    (folder / "help.yaml").write_text("prompt: You help.\n")
    hooks: list[float] = []
    seconds: dict[str, list[float]] = defaultdict(list)

    async def receive(_: web.Request) -> web.Response:
        hooks.append(time.monotonic())
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    async with TestServer(app) as receiver:
        with DiscordServer() as discord:
            environment = discord.environment | {
                "KIBITZ_DATABASE_URL": database_url,
                "KIBITZ_DISCORD_STAFF_CHANNEL": str(CHANNELS[0]),
                "KIBITZ_HANDOFF_WEBHOOK_URL": str(receiver.make_url("/")),
                "KIBITZ_HANDOFF_WEBHOOK_SECRET": base64.b64encode(bytes(32)).decode(),
            }
            with Deployment(folder, [folder / "help.yaml"], environment) as kibitz:
                await _until(lambda: "Connected to Discord" in kibitz.log("serve"))
                kibitz.chat("help").say("hello")
                async with open_database(Settings(database_url=database_url)) as database:
                    await database.transact(partial(_add_posted, count=count))
                for person in range(1000, 1000 + REPEATS):
                    began, written, hooked = time.monotonic(), len(discord.writes), len(hooks)
                    discord.say(person, person, "Talk to a person")
                    await _until(lambda: len(discord.writes) == written + 2 and hooks[hooked:])  # noqa: B023
                    seconds["webhook"].append(hooks[-1] - began)
                    seconds["staff channel"] += [w.at - began for w in discord.writes[written:] if w.channel != person]
                    handoff = kibitz.http.get("/v1/handoffs").json()["handoffs"][-1]
                    await asyncio.sleep(0.1)
                    began = time.monotonic()
                    kibitz.http.post(f"/v1/handoffs/{handoff['id']}/reply", json={"text": "Hello"}).raise_for_status()
                    await _until(lambda: len(discord.writes) == written + 3)  # noqa: B023
                    seconds["reply"].append(discord.writes[-1].at - began)
    return seconds


if __name__ == "__main__":
    for given in sys.argv[1:] or (0, 100_000):
        with tempfile.TemporaryDirectory() as made, postgres_server(Path(made, "postgres")) as postgres:
            for kind, url in {"SQLite": f"sqlite:///{made}/kibitz.db", "PostgreSQL": postgres}.items():
                taken = asyncio.run(measure(Path(made), url, int(given)))
                medians = (f"{name} {statistics.median(each) * 1000:.0f} ms" for name, each in taken.items())
                print(f"| {kind} | {given} | {' | '.join(medians)} |", flush=True)
