"""Graceful shutdown on a signal, with a forced exit if it takes too long."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any

from kibitz.shared.platform.tasks import DRAIN_SECONDS, begin_draining, cancel

log = logging.getLogger(__name__)

_EXIT_SECONDS = 0.5
_THREADS_SECONDS = 2


async def until_stopped(work: Callable[[AsyncExitStack], Coroutine[Any, Any, None]]) -> None:
    """Runs the work until it returns or a signal comes, and then closes what it has put on the stack."""
    signalled = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    # The stack is closed here and not in the task, where a repeated cancellation would cut the drain short.
    async with AsyncExitStack() as stack:
        working, waiting = asyncio.create_task(work(stack)), asyncio.create_task(signalled.wait())
        await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        failure = working.exception() if working.done() else None
        begin_draining()
        _exit_after(DRAIN_SECONDS - _EXIT_SECONDS, status=1 if failure else 0)
        for task in (working, waiting):
            cancel(task)
        await asyncio.wait([working, waiting])
        if not working.cancelled():
            working.result()
    _exit_after(_THREADS_SECONDS, status=0)


def _exit_after(seconds: float, status: int) -> None:
    """Python waits for its threads before it exits, and a busy one cannot be stopped."""

    def leave() -> None:
        log.warning("Exiting with work still running. Any turn left over is resumed at the next start")
        os._exit(status)

    timer = threading.Timer(seconds, leave)
    timer.daemon = True
    timer.start()
