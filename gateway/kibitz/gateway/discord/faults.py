"""Which failures pass by themselves, and what a person is told of the others."""

import aiohttp
import discord

from kibitz.shared.errors import DeadlineError, InternalError, KibitzError, UnavailableError

FAULTS = (KibitzError, discord.HTTPException, aiohttp.ClientError, OSError)
"""Everything that can go wrong with no bug of ours."""


def may_pass(error: Exception) -> bool:
    if isinstance(error, discord.HTTPException):
        # With a token that was reset, the work waits for the new one.
        return error.status in (401, 429) or error.status >= 500
    return isinstance(error, UnavailableError | DeadlineError | aiohttp.ClientError | OSError)


def explained(error: KibitzError) -> str:
    """The inside of the deployment is for its log, and not for a channel."""
    if isinstance(error, UnavailableError | InternalError):
        return "That did not work just now. Try again in a moment."
    return str(error)
