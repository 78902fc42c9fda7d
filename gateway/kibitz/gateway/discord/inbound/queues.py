"""Work that is done in order within its lane, holds up no other lane, and waits out an outage."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, KeysView
from typing import Generic, TypeVar

from kibitz.gateway.discord.errors import EXPECTED_ERRORS, is_transient
from kibitz.shared.platform.tasks import Tasks

log = logging.getLogger(__name__)

Key = TypeVar("Key", bound=Hashable)
Job = Callable[[], Awaitable[object]]

_LONGEST_WAIT_SECONDS = 30


class SerialQueues(Generic[Key]):
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._jobs: dict[Key, deque[Job]] = {}

    def busy(self) -> KeysView[Key]:
        """A lane that was cancelled stays busy, for its work was not done."""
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


async def with_retries(job: Job) -> None:
    """Until it is done, or fails in a way that waiting cannot cure."""
    wait = 1
    while True:
        try:
            await job()
            return
        except EXPECTED_ERRORS as error:
            if not is_transient(error):
                log.warning("An event from Discord was not handled: %s", error)
                return
            log.warning("An event from Discord waits %d s: %s", wait, error)
        except Exception:
            log.exception("An event from Discord was not handled")
            return
        await asyncio.sleep(wait)
        wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
