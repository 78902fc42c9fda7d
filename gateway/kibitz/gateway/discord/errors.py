"""Which failures pass by themselves, and what a person is told of the others."""

import logging
from collections.abc import Awaitable

import aiohttp
import discord

from kibitz.shared.platform.errors import DeadlineError, InternalError, KibitzError, UnavailableError

log = logging.getLogger(__name__)

EXPECTED_ERRORS = (KibitzError, discord.HTTPException, aiohttp.ClientError, OSError)
"""Everything that can go wrong with no bug of ours."""


def is_transient(error: Exception) -> bool:
    if isinstance(error, discord.HTTPException):
        # With a token that was reset, the work waits for the new one.
        return error.status in (401, 429) or error.status >= 500
    return isinstance(error, UnavailableError | DeadlineError | aiohttp.ClientError | OSError)


async def is_accepted(first_response: Awaitable[object]) -> bool:
    """Discord takes one response to a command or a press, within three seconds."""
    try:
        await first_response
    except discord.HTTPException as error:
        log.warning("A command or a press came twice, or too late. Does another process use this token? %s", error)
        return False
    return True


def error_text(error: KibitzError) -> str:
    """The inside of the deployment is for its log, and not for a channel."""
    if isinstance(error, UnavailableError | InternalError):
        return "That did not work just now. Try again in a moment."
    return str(error)
