"""The model calls and tokens that the chapters of one reply may spend together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.tags import ChapterOptions
from kibitz.shared.models.chat.client import REPLY_TOKENS

PARALLEL_CHAPTERS = 4
_FEWEST_USEFUL_TOKENS = 25


class BudgetSpentError(Exception):
    """The budget has no calls or tokens left."""


class ChapterBudget:
    def __init__(self, options: ChapterOptions) -> None:
        at_once = PARALLEL_CHAPTERS if options.parallel else 1
        self._calls = options.calls
        self._tokens = options.tokens
        self._share = min(REPLY_TOKENS, options.tokens // at_once)
        self._running = asyncio.Semaphore(at_once)

    @asynccontextmanager
    async def call(self, usage: Usage) -> AsyncIterator[int]:
        """Gives the call's token limit, and reserves that many so that parallel calls cannot overspend."""
        async with self._running:
            granted = min(self._share, self._tokens)
            if self._calls <= 0 or granted < _FEWEST_USEFUL_TOKENS:
                raise BudgetSpentError
            self._calls -= 1
            self._tokens -= granted
            try:
                yield granted
            finally:
                self._tokens += granted - usage.output_tokens

    def charge(self, usage: Usage) -> None:
        """For a call that an earlier attempt made."""
        self._calls -= 1
        self._tokens -= usage.output_tokens
