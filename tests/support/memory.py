"""All of Kibitz in this process, with a clock to move and a model that notes down what a test tells it to."""

from contextlib import asynccontextmanager
from urllib.parse import quote

import httpx2
import sqlalchemy as sa

from kibitz.cli.services import SERVICES, running
from kibitz.contracts.v1.memory_sleep_pb2 import SleepRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.gateway.http.app import create_app
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.publisher import Publisher
from kibitz.memory_sleep import tables
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.runtime import Host
from kibitz.state.tables import turns
from tests.support.waiting import until

DAY = 24 * 3600


def claim(text, topic="", about="speaker", feeling="none"):
    return {"text": text, "about": about, "topic": topic, "feeling": feeling}


class Mind:
    """Answers for a `ModelServer`."""

    def __init__(self):
        self.claims = {}
        """By a piece of the text that is read."""
        self.changes = set()
        """Pairs of an old note and a new one that makes it untrue."""
        self.repeats = set()
        self.feeling = "none"
        self.reply = "I see."
        self.read = []
        self.prompts = []
        self.summarized = []

    def __call__(self, request):
        task, material = request.messages[0]["content"], request.messages[-1]["content"]
        if task.startswith("You note down"):
            self.read.append(material)
            return {"memories": [each for cue, claims in self.claims.items() if cue in material for each in claims]}
        if task.startswith("You compare"):
            pair = tuple(line[5:] for line in material.split("\n"))
            return {"relation": "changed" if pair in self.changes else "same" if pair in self.repeats else "different"}
        if task.startswith("You get a topic"):
            return {"feeling": self.feeling}
        if task.startswith("You keep the summary"):
            self.summarized.append(material)
            return f"Summary number {len(self.summarized)}."
        self.prompts.append(request.prompt)
        return self.reply


class Bot:
    def __init__(self, host, runtime, http, agent):
        self.host, self.runtime, self.http, self.agent = host, runtime, http, agent
        self.clock = host.clock
        self.memory = runtime.client(MemorySleepClient)

    async def call(self, method, path, body=None, **query):
        response = await self.http.request(method, path, json=body, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    async def say(self, user, text, conversation="chat", **more):
        self.clock.now += 1
        where = {} if "channel" in more else {"conversation": conversation}
        return await self.call("POST", "/v1/turns", {"agent": self.agent, "user": user, "text": text, **where, **more})

    async def record(self, channel, *messages):
        """Each is (id, user, text)."""
        self.clock.now += 1
        listed = [{"id": each, "user": user, "name": user, "text": text} for each, user, text in messages]
        path = f"/v1/channels/{quote(channel, safe='')}/messages"
        await self.call("POST", path, {"agent": self.agent, "messages": listed})

    async def recall(self, user, query, **more):
        found = await self.call("POST", "/v1/recall", {"agent": self.agent, "user": user, "query": query, **more})
        return [each["text"] for each in found["results"]]

    async def memories(self, user):
        """By their text."""
        listed = await self.call("GET", f"/v1/users/{quote(user, safe='')}/memories")
        by_text = {each["text"]: each for each in listed["memories"]}
        assert len(by_text) == len(listed["memories"])
        return by_text

    async def erase(self, user):
        await self.call("DELETE", f"/v1/users/{quote(user, safe='')}")

    async def sleep(self, dry_run=False):
        return await self.memory.sleep(SleepRequest(agent=self.agent, dry_run=dry_run))

    async def announced(self):
        """Until then a turn's message does not expire."""
        owed = sa.select(turns.c.id).where(turns.c.announce_at.is_not(None))
        await until(lambda: self.host.database.read(lambda db: not db.scalar(owed)))

    async def everything_stored(self):
        """Every row of memory's tables, and every byte of SQLite's files."""
        every = tables.metadata.sorted_tables
        rows = await self.host.database.read(lambda db: [db.execute(sa.select(table)).all() for table in every])
        files = b"".join(path.read_bytes() for path in self.host.settings.data_dir.glob("kibitz.db*"))
        return repr([tuple(row) for table in rows for row in table]) + files.decode("latin-1")


@asynccontextmanager
async def running_bot(settings, clock, manifest):
    async with Host.open(settings, clock) as host, running(host, SERVICES), Runtime("test", host) as runtime:
        publisher = Publisher(runtime)
        ref = await publisher.publish(load_agent(manifest))
        await publisher.prepare(ref)
        transport = httpx2.ASGITransport(create_app(GatewayContext(runtime, [])))
        async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            yield Bot(host, runtime, http, ref.name)
