"""The workers of one process. Each kind of work has its own, so that a long job is never ahead of a short one."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from kibitz.shared.platform.workers.fair_queue import FairQueue
from kibitz.shared.platform.workers.processes import WorkerProcesses

LONG_JOB_SECONDS = 60
SHORT_JOB_SECONDS = 5
BATCHES = "batches"
"""The name under which all batch work queues, so that it gets one worker, as a person does."""
# With two, one person's work always leaves a worker free.
_COUNT = min(max(2, (os.cpu_count() or 1) // 2), 4)

Result = TypeVar("Result")

_THREAD_NAME = "worker"


def on_worker_thread() -> bool:
    """Work on one must start no threads of its own, for the other cores are for turns."""
    return threading.current_thread().name.startswith(_THREAD_NAME)


class WorkerThreads:
    """For libraries that let go of the interpreter's lock, and whose data is too large to copy."""

    def __init__(self, count: int) -> None:
        self._queue = FairQueue(count)
        self._threads = ThreadPoolExecutor(count, _THREAD_NAME)

    async def run(self, person: str, step: Callable[[], Result]) -> Result:
        """A thread cannot be stopped, so long work comes in short steps, and is cancelled between them."""
        async with self._queue.slot(person):
            return await asyncio.get_running_loop().run_in_executor(self._threads, step)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class Workers:
    long_jobs: WorkerProcesses
    short_jobs: WorkerProcesses
    threads: WorkerThreads

    @classmethod
    @asynccontextmanager
    async def open(cls) -> AsyncIterator["Workers"]:
        workers = cls(
            long_jobs=WorkerProcesses(_COUNT, niceness=10, seconds=LONG_JOB_SECONDS),
            short_jobs=WorkerProcesses(_COUNT, niceness=0, seconds=SHORT_JOB_SECONDS),
            threads=WorkerThreads(_COUNT),
        )
        try:
            yield workers
        finally:
            workers.threads.close()
            await workers.long_jobs.close()
            await workers.short_jobs.close()
