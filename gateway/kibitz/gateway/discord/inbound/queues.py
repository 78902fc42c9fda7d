"""Jobs that run in order within one key, and concurrently across keys. Each is retried through an outage."""

from collections import deque
from collections.abc import Hashable, KeysView
from typing import Generic, TypeVar

from kibitz.gateway.discord.errors import Job, with_retries
from kibitz.shared.platform.tasks import Tasks

Key = TypeVar("Key", bound=Hashable)


class SerialQueues(Generic[Key]):
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._jobs: dict[Key, deque[Job]] = {}

    def busy(self) -> KeysView[Key]:
        """The keys with work. A cancelled queue stays among them, since its work was not done."""
        return self._jobs.keys()

    def waiting(self, key: Key) -> int:
        return len(self._jobs.get(key, ()))

    def add(self, key: Key, job: Job) -> None:
        if key not in self._jobs:
            self._jobs[key] = deque()
            self._tasks.spawn(self._work(key))
        self._jobs[key].append(job)

    async def _work(self, key: Key) -> None:
        while jobs := self._jobs[key]:
            await with_retries(jobs.popleft())
        del self._jobs[key]
