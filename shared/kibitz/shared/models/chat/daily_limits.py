"""The daily limits on what models may cost."""

import math

from kibitz.contracts.v1.spending_pb2 import Spending
from kibitz.shared.models.chat.usage import tokens_of
from kibitz.shared.platform.errors import ModelCappedError, OverBudgetError
from kibitz.shared.platform.settings import Settings

DEFAULT_PUBLIC_TOKENS = 20_000_000
# So that one person cannot use up everyone's day.
_PUBLIC_SHARES = 10
# Making an image reports no tokens.
_LEAST_TOKENS_A_CALL = 1000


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
