"""Which errors are retried, and what a person is told of the others."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import aiohttp
import discord

from kibitz.shared.platform.errors import DeadlineError, InternalError, KibitzError, UnavailableError

log = logging.getLogger(__name__)

EXPECTED_ERRORS = (KibitzError, discord.HTTPException, aiohttp.ClientError, OSError)
"""Those that are not a sign of a bug."""
_LONGEST_WAIT_SECONDS = 30

Job = Callable[[], Awaitable[object]]


def is_transient(error: Exception) -> bool:
    if isinstance(error, discord.HTTPException):
        # 401 too: after a token is reset, the work waits for the new one.
        return error.status in (401, 429) or error.status >= 500
    return isinstance(error, UnavailableError | DeadlineError | aiohttp.ClientError | OSError)


async def with_retries(job: Job) -> None:
    """Runs the job again after each transient error, with back-off. Any other error is logged, and ends it."""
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


def error_text(error: KibitzError) -> str:
    """What a person is shown. Details of the deployment go only to its log."""
    if isinstance(error, UnavailableError | InternalError):
        return "That did not work just now. Try again in a moment."
    return str(error)
