"""Worker threads, for libraries that let go of the interpreter's lock and whose data is too large to copy."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kibitz.shared.platform.workers.fair_queue import FairQueue

Result = TypeVar("Result")

_NAME = "worker"


def on_worker_thread() -> bool:
    """Work on one must start no threads of its own, for the other cores are for turns."""
    return threading.current_thread().name.startswith(_NAME)


class WorkerThreads:
    def __init__(self, count: int) -> None:
        self._queue = FairQueue(count)
        self._threads = ThreadPoolExecutor(count, _NAME)

    async def run(self, person: str, step: Callable[[], Result]) -> Result:
        """A thread cannot be stopped, so long work comes in short steps, and is cancelled between them."""
        async with self._queue.slot(person):
            return await asyncio.get_running_loop().run_in_executor(self._threads, step)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
