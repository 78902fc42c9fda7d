"""Runs background tasks, logs their errors and cancels them on close."""

import asyncio
import contextvars
import logging
import math
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from kibitz.shared.platform.errors import LeaseLostError, UnavailableError

Result = TypeVar("Result")
log = logging.getLogger(__name__)

DRAIN_SECONDS = 20
"""A process that is asked to stop ends within this time."""
_CLOSING_SECONDS = 2
_CANCEL_AGAIN_SECONDS = 3

_work_ends_at = math.inf


def begin_draining() -> None:
    """Starts the shutdown deadline. The parts of a process stop one after another, and all share it."""
    global _work_ends_at
    _work_ends_at = min(_work_ends_at, time.monotonic() + DRAIN_SECONDS - _CLOSING_SECONDS)


def grace_left(seconds: float = DRAIN_SECONDS) -> float:
    """The time that work under way may still take: `seconds`, or what is left of the shutdown deadline."""
    return max(0, min(seconds, _work_ends_at - time.monotonic()))


def cancel(task: asyncio.Task[Any]) -> None:
    """Cancels the task repeatedly until it is done.

    A cancellation can be lost: by the NATS client, and by Python 3.11's `wait_for` if a result comes with it.
    """
    if task.cancel():
        again = task.get_loop().call_later(_CANCEL_AGAIN_SECONDS, cancel, task)
        task.add_done_callback(lambda _: again.cancel())


class Tasks:
    """Unlike in a `TaskGroup`, one task's failure is logged and leaves the others running."""

    def __init__(self, grace_seconds: float = 0) -> None:
        self._grace_seconds = grace_seconds
        self._running: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def spawn(
        self, work: Coroutine[Any, Any, Result], context: contextvars.Context | None = None
    ) -> asyncio.Task[Result]:
        task = asyncio.create_task(work, context=context)
        self._running.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, UnavailableError | LeaseLostError):
            log.warning("A background task stopped: %s", error)
        elif error:
            log.error("A background task failed", exc_info=error)

    async def wait_for_slot(self, limit: int) -> None:
        while len(self._running) >= limit:
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)

    async def __aenter__(self) -> "Tasks":
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._running and self._grace_seconds:
                await asyncio.wait(self._running, timeout=grace_left(self._grace_seconds))
        finally:
            for task in self._running:
                cancel(task)
            await asyncio.gather(*self._running, return_exceptions=True)


async def repeat(seconds: float, job: Callable[[], Awaitable[object]], *ignored: type[Exception]) -> None:
    """Runs the job after each pause, until it is cancelled or fails with an error that is not `ignored`."""
    while True:
        await asyncio.sleep(seconds)
        with suppress(*ignored):
            await job()
