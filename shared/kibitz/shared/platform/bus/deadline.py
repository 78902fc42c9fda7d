"""A deadline that calls carry between services."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from kibitz.shared.platform.errors import DeadlineError

TIMEOUT_HEADER = "Kibitz-Timeout"

_due: ContextVar[float | None] = ContextVar("due", default=None)


def seconds_left() -> float | None:
    due = _due.get()
    return None if due is None else due - time.monotonic()


@asynccontextmanager
async def deadline(seconds: float | None, work: str) -> AsyncIterator[None]:
    if seconds is None:
        yield
        return
    token = _due.set(min(time.monotonic() + seconds, _due.get() or float("inf")))
    try:
        async with asyncio.timeout(seconds) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        raise DeadlineError(f"{work} took longer than {seconds:.3g} s.") from None
    finally:
        _due.reset(token)
