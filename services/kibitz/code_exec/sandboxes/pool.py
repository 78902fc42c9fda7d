"""The sandboxes of one replica: a few that are warm and have run nothing, and one for each owner."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from kibitz.code_exec.backends.backend import Backend, NoSandboxError
from kibitz.code_exec.backends.factory import make_backend
from kibitz.code_exec.limits import Limits
from kibitz.code_exec.sandboxes.lifetime import Life
from kibitz.code_exec.sandboxes.sandbox import Sandbox
from kibitz.shared.platform.runtime import Clock
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.tasks import DRAIN_SECONDS, Tasks

WARM_SANDBOXES = 2
MAX_WAITING_RUNS = 16


class Owner(NamedTuple):
    user: str
    conversation_id: str


@dataclass
class _Seat:
    life: Life
    used_at: float
    borrowers: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Pool:
    """It starts nothing until the first run. A sandbox that an owner had is destroyed, never handed on."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._backend: Backend | None = None
        self._choosing = asyncio.Lock()
        self._lives = Tasks(DRAIN_SECONDS)
        self._warm: deque[Life] = deque()
        self._seats: dict[Owner, _Seat] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._lives:
            self._end_warm_ones()
            await self.destroy(lambda _: True)
        if self._backend:
            await self._backend.close()

    @asynccontextmanager
    async def borrow(self, owner: Owner) -> AsyncIterator[Sandbox]:
        """One run at a time has the owner's sandbox."""
        seat = self._seats.get(owner) or self._add_seat(owner)
        if seat.borrowers > MAX_WAITING_RUNS:
            raise NoSandboxError(f"{MAX_WAITING_RUNS} runs are already waiting for this sandbox. Try again shortly.")
        seat.borrowers += 1
        try:
            async with seat.lock:
                sandbox = await self._live_sandbox(owner, seat)
                try:
                    yield sandbox
                finally:
                    if sandbox.is_spent:
                        seat.life.end()
                    self._warm_up(owner)
        finally:
            seat.borrowers -= 1
            seat.used_at = self._clock()

    async def destroy(self, is_doomed: Callable[[Owner], bool]) -> None:
        lives = [self._vacate(owner) for owner in list(self._seats) if is_doomed(owner)]
        for life in lives:
            await life.wait_until_gone()

    async def reap(self) -> None:
        long_ago = self._clock() - self._settings.sandbox_idle_seconds
        await self.destroy(lambda owner: not self._seats[owner].borrowers and self._seats[owner].used_at < long_ago)
        if not self._seats:
            self._end_warm_ones()
        if self._backend:
            await self._backend.remove_leftovers()

    def _add_seat(self, owner: Owner) -> _Seat:
        if len(self._seats) >= self._settings.max_sandboxes:
            idle = [other for other, seat in self._seats.items() if not seat.borrowers]
            if not idle:
                raise NoSandboxError("Every sandbox is busy. Try again shortly, or raise KIBITZ_MAX_SANDBOXES.")
            self._vacate(min(idle, key=lambda other: self._seats[other].used_at))
        seat = self._seats[owner] = _Seat(self._warm.popleft() if self._warm else self._start(), self._clock())
        return seat

    def _vacate(self, owner: Owner) -> Life:
        life = self._seats.pop(owner).life
        life.end()
        return life

    async def _live_sandbox(self, owner: Owner, seat: _Seat) -> Sandbox:
        """A sandbox may have died while it waited. That is found out first, so that the code is not blamed."""
        while not await seat.life.answers():
            seat.life.end()
            if self._seats.get(owner) is not seat:
                raise NoSandboxError("The sandbox was destroyed.")
            if not self._warm:
                seat.life = self._start()
                break
            seat.life = self._warm.popleft()
        return await seat.life.sandbox()

    def _warm_up(self, owner: Owner) -> None:
        # With its seat gone, the pool may be closing.
        while owner in self._seats and len(self._warm) < WARM_SANDBOXES:
            self._warm.append(self._start())

    def _end_warm_ones(self) -> None:
        while self._warm:
            self._warm.pop().end()

    def _start(self) -> Life:
        return Life(self._opened(), self._lives)

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator[Sandbox]:
        async with self._choosing:
            if not self._backend:
                self._backend = await asyncio.to_thread(make_backend, self._settings)
                await self._backend.remove_leftovers()
        async with Sandbox.open(self._backend, Limits.of(self._settings)) as sandbox:
            yield sandbox
