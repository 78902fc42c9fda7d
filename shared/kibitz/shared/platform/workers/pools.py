"""The workers of one process. Each kind of work has its own, so that a long job is never ahead of a short one."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from kibitz.shared.platform.workers.processes import WorkerProcesses
from kibitz.shared.platform.workers.threads import WorkerThreads

LONG_JOB_SECONDS = 60
SHORT_JOB_SECONDS = 5
BATCHES = "batches"
"""The name under which all batch work queues, so that it gets one worker, as a person does."""
# With two, one person's work always leaves a worker free.
_COUNT = min(max(2, (os.cpu_count() or 1) // 2), 4)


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
