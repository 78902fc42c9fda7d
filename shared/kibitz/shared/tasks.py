"""Background tasks that someone answers for."""

import asyncio
import contextvars
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from kibitz.shared.errors import LeaseLostError, UnavailableError

Result = TypeVar("Result")
log = logging.getLogger(__name__)

DRAIN_SECONDS = 20
_CANCEL_AGAIN_SECONDS = 3


def _cancel_until_done(task: asyncio.Task[Any]) -> None:
    """A cancellation can be lost: by the NATS client, and by Python 3.11's `wait_for` if a result comes with it."""
    if task.cancel():
        task.get_loop().call_later(_CANCEL_AGAIN_SECONDS, _cancel_until_done, task)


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

    async def wait_for_room(self, limit: int) -> None:
        while len(self._running) >= limit:
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)

    async def __aenter__(self) -> "Tasks":
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._running and self._grace_seconds:
                await asyncio.wait(self._running, timeout=self._grace_seconds)
        finally:
            for task in self._running:
                _cancel_until_done(task)
            await asyncio.gather(*self._running, return_exceptions=True)
