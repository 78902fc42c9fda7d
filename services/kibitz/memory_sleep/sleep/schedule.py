"""Runs each agent's sleep: on request, and at its hour or as soon after it as Kibitz is running."""

import asyncio
import math
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from kibitz.contracts.stored.v1.memory_pb2 import SleepReport
from kibitz.contracts.v1.rooms_pb2 import ListRoomsRequest
from kibitz.memory_sleep.background import deferring_errors
from kibitz.memory_sleep.editor import MemoryEditor
from kibitz.memory_sleep.embedding import Embedder
from kibitz.memory_sleep.ingestion import Ingester
from kibitz.memory_sleep.sleep.consolidation import Consolidation, waiting_messages
from kibitz.memory_sleep.store import sleeps
from kibitz.memory_sleep.store.partitions import of_memories
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.tasks import cancel

_FINISHED_AFTER_SECONDS = 30 * 60
_ASK_AGAIN_SECONDS = 0.5

CHECK_SECONDS = 15.0
_EXPIRE_EVERY_SECONDS = 3600


class SleepRunner:
    """Runs an agent's sleep under a lease, so that only one replica does."""

    def __init__(
        self, runtime: Runtime, model: ModelClient, ingester: Ingester, embedder: Embedder, editor: MemoryEditor
    ) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._now = runtime.clock
        self._model = model
        self._ingester = ingester
        self._embedder = embedder
        self._editor = editor

    async def sleep_now(self, agent: Agent, dry_run: bool) -> SleepReport:
        if dry_run:
            return await self._consolidate(agent, quiet_since=math.inf, dry_run=True)
        async with self._lease(agent.name):
            report = await self._sleep(agent, quiet_since=math.inf)
        await self._editor.expire(agent)
        return report

    async def sleep_if_due(self, agent: Agent, due_at: float) -> None:
        rested_at = partial(sleeps.rested_at, agent=agent.name, now=self._now())
        if await self._database.transact(rested_at) < due_at:
            async with self._lease(agent.name):
                # Another replica may have had the lease for this very sleep.
                if await self._database.transact(rested_at) < due_at:
                    await self._sleep(agent, self._now() - _FINISHED_AFTER_SECONDS)

    async def _sleep(self, agent: Agent, quiet_since: float) -> SleepReport:
        await self._database.transact(partial(sleeps.begin, agent=agent.name, now=self._now()))
        report = await self._consolidate(agent, quiet_since, dry_run=False)
        await self._database.transact(partial(sleeps.finish, agent=agent.name, report=report))
        await self._embedder.fill_all(agent, await self._database.read(lambda db: of_memories(db, agent.name)))
        return report

    async def _consolidate(self, agent: Agent, quiet_since: float, dry_run: bool) -> SleepReport:
        report = SleepReport(started_at=self._now())
        if not agent.memory.enabled:
            report.notice = "Its manifest switches memory off."
            return report
        await self._ingester.catch_up(ListRoomsRequest(agent=agent.name))
        waiting = await self._database.read(partial(waiting_messages, agent=agent.name))
        report.messages_waiting = len(waiting)
        if waiting and not self._model.available(agent, "sleep"):
            report.notice = "Making memories takes a model. Until there is one, the messages themselves are recalled."
        elif waiting:
            encoder = await self._embedder.encoder(agent)
            consolidation = Consolidation(self._runtime, self._model, agent, encoder, report, dry_run)
            await consolidation.consolidate(waiting, quiet_since)
        return report

    @asynccontextmanager
    async def _lease(self, agent: str) -> AsyncIterator[None]:
        """Only saves tokens: if the lease is lost, each step's own check keeps a message from being read twice."""
        name = uuid.uuid4().hex

        async def take() -> bool:
            # Behind a crowd of turns the lease would run out, and another replica spend the same tokens.
            return await self._database.transact(lambda db: sleeps.lease(db, agent, name, self._now()), urgent=True)

        async def renew() -> None:
            while True:
                await asyncio.sleep(sleeps.LEASE_SECONDS / 4)
                with suppress(UnavailableError):
                    await take()

        while not await take():  # noqa: ASYNC110 - the holder may be another process.
            await asyncio.sleep(_ASK_AGAIN_SECONDS)
        renewing = self._runtime.spawn(renew())
        try:
            yield
        finally:
            cancel(renewing)
            await self._database.transact(partial(sleeps.release, agent=agent, sleeper=name))


def last_due(times: Sequence[str], time_zone: str, now: float) -> float:
    """0 if there are no times."""
    zone = ZoneInfo(time_zone)
    today = datetime.fromtimestamp(now, zone).date()
    days = today, today - timedelta(days=1)
    moments = (datetime.combine(day, time.fromisoformat(each), zone).timestamp() for day in days for each in times)
    return max((moment for moment in moments if moment <= now), default=0)


class Schedule:
    def __init__(self, runtime: Runtime, runner: SleepRunner, editor: MemoryEditor) -> None:
        self._runtime = runtime
        self._runner = runner
        self._editor = editor
        self._running: dict[str, asyncio.Task[None]] = {}
        self._slept_for: dict[str, float] = {}
        self._expired_at: dict[str, float] = {}

    def start(self) -> None:
        self._runtime.every(CHECK_SECONDS, "The schedule of sleeps", self._check)

    async def _check(self) -> None:
        for ref in await self._runtime.agents.in_service():
            if ref.name not in self._running or self._running[ref.name].done():
                self._running[ref.name] = self._runtime.spawn(self._run_due_work(await self._runtime.agents.get(ref)))

    async def _run_due_work(self, agent: Agent) -> None:
        now = self._runtime.clock()
        due_at = last_due(agent.memory.sleep_at, agent.time_zone, now)
        with deferring_errors(f"The sleep of {agent.name}"):
            if due_at > self._slept_for.get(agent.name, 0):
                await self._runner.sleep_if_due(agent, due_at)
                self._slept_for[agent.name] = due_at
        with deferring_errors(f"Deleting old messages of {agent.name}"):
            if now >= self._expired_at.get(agent.name, 0) + _EXPIRE_EVERY_SECONDS:
                await self._editor.expire(agent)
                self._expired_at[agent.name] = now
