"""The daily limits on what models may cost, and the meter that records calls and stops them at a limit."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.contracts.v1.spending_pb2 import GetSpendingRequest, ModelCalls, Spending, SpendRequest
from kibitz.contracts.v1.spending_rpc import SpendingClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.chat.usage import add_usage, tokens_of
from kibitz.shared.platform.bus.payer import PUBLIC, charged_turn, payer
from kibitz.shared.platform.errors import KibitzError, ModelCappedError, OverBudgetError
from kibitz.shared.platform.settings import Settings

DEFAULT_PUBLIC_TOKENS = 20_000_000
# So that one person cannot use up everyone's day.
_PUBLIC_SHARES = 10
# Making an image reports no tokens.
_LEAST_TOKENS_A_CALL = 1000

_FLUSH_SECONDS = 1


def public_tokens(settings: Settings) -> int:
    """What the public may use together in a day, or 0 for no limit. An owner's own cap replaces the default."""
    if settings.daily_public_tokens is not None:
        return settings.daily_public_tokens
    return 0 if settings.daily_tokens or settings.daily_model_calls else DEFAULT_PUBLIC_TOKENS


def public_tokens_each(settings: Settings) -> int:
    return settings.daily_tokens_per_user or math.ceil(public_tokens(settings) / _PUBLIC_SHARES)


def check_public(spending: Spending, daily_tokens: int) -> None:
    """`spending.own` must be that of the public as a whole."""
    if max(tokens_of(spending.own), spending.own.model_calls * _LEAST_TOKENS_A_CALL) >= daily_tokens:
        message = (
            f"The model has reached its daily limit for visitors, {daily_tokens:,} tokens. It is back at midnight UTC."
        )
        raise ModelCappedError(message).with_retry_after(spending.seconds_left_today)


def check_own_budget(spending: Spending, daily_tokens: int | None) -> None:
    if daily_tokens and tokens_of(spending.own) >= daily_tokens:
        message = f"You have used today's budget of {daily_tokens:,} tokens. It starts again at midnight UTC."
        raise OverBudgetError(message).with_retry_after(spending.seconds_left_today)


def check_caps(spending: Spending, settings: Settings) -> None:
    caps = {
        "tokens": (tokens_of(spending.total), settings.daily_tokens),
        "calls": (spending.total.model_calls, settings.daily_model_calls),
    }
    for unit, (spent, cap) in caps.items():
        if cap and spent >= cap:
            message = f"The model has reached its owner's daily cap of {cap:,} {unit}. It is back at midnight UTC."
            raise ModelCappedError(message).with_retry_after(spending.seconds_left_today)


class SpendingMeter:
    """With no limit set, calls are recorded once a second. Only public users' calls wait, for one read a second."""

    def __init__(self, runtime: Runtime) -> None:
        self._settings = settings = runtime.settings
        self._is_limited = bool(settings.daily_tokens or settings.daily_model_calls or settings.daily_tokens_per_user)
        self._asking = runtime.client(SpendingClient)
        self._recording = runtime.client(SpendingClient, retry_seconds=0)
        self._unrecorded: list[ModelCalls] = []
        self._running = 0
        self._clock = runtime.clock
        self._public_tokens = public_tokens(settings)
        self._public = Spending()
        self._public_read_at = -math.inf

    @classmethod
    @asynccontextmanager
    async def open(cls, runtime: Runtime) -> AsyncIterator["SpendingMeter"]:
        meter = cls(runtime)
        runtime.every(_FLUSH_SECONDS, "Recording model calls", meter.flush)
        try:
            yield meter
        finally:
            await meter.flush()

    @asynccontextmanager
    async def counting(self, spent: Usage, model: str = "") -> AsyncIterator[None]:
        """Around one call, which fills in `spent`. Raises `ModelCappedError` at a limit."""
        account = payer.get()
        if self._is_limited:
            await self._check(account)
        if self._public_tokens and account.startswith(PUBLIC):
            check_public(await self._spent_by_public(), self._public_tokens)
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            self._unrecorded.append(ModelCalls(payer=account, turn_id=charged_turn.get(), model=model, usage=spent))
            if account.startswith(PUBLIC):
                add_usage(self._public.own, spent)
        if self._is_limited:  # So that the next call is judged with this one.
            await self.flush()

    async def _check(self, account: str) -> None:
        await self.flush()
        spending = await self._asking.get_spending(GetSpendingRequest(payer=account))
        spending.total.model_calls += self._running
        check_caps(spending, self._settings)
        try:
            check_own_budget(spending, self._settings.daily_tokens_per_user)
        except OverBudgetError as error:
            raise ModelCappedError(str(error)).with_retry_after(error.retry_after) from None

    async def _spent_by_public(self) -> Spending:
        """As `state` last said, with what has been spent here since."""
        if self._clock() - self._public_read_at >= _FLUSH_SECONDS:
            await self.flush()
            self._public = await self._asking.get_spending(GetSpendingRequest(payer=PUBLIC))
            self._public_read_at = self._clock()
        return self._public

    async def flush(self) -> None:
        if not self._unrecorded:
            return
        unrecorded, self._unrecorded = self._unrecorded, []
        with suppress(KibitzError):
            # A turn that is stopped has still spent this.
            await asyncio.shield(self._recording.spend(SpendRequest(calls=unrecorded)))
            return
        self._unrecorded += unrecorded
