"""Starts each agent's sleep at its hour, or as soon after it as Kibitz is running."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from kibitz.memory_sleep.background import deferring_errors
from kibitz.memory_sleep.editor import MemoryEditor
from kibitz.memory_sleep.sleep.runner import SleepRunner
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime

CHECK_SECONDS = 15.0
_EXPIRE_EVERY_SECONDS = 3600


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
