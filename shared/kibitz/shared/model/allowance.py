"""The daily limits on what models may cost."""

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.contracts.v1.spending_pb2 import Spending
from kibitz.shared.errors import ModelCappedError, OverBudgetError
from kibitz.shared.settings import Settings


def tokens_of(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens


def check_own_budget(spending: Spending, daily_tokens: int | None) -> None:
    if daily_tokens and tokens_of(spending.own) >= daily_tokens:
        message = f"You have used today's budget of {daily_tokens:,} tokens. It starts again at midnight UTC."
        raise OverBudgetError(message).lasting(spending.seconds_left_today)


def check_caps(spending: Spending, settings: Settings) -> None:
    caps = {
        "tokens": (tokens_of(spending.total), settings.daily_tokens),
        "calls": (spending.total.model_calls, settings.daily_model_calls),
    }
    for unit, (spent, cap) in caps.items():
        if cap and spent >= cap:
            message = f"The model has reached its owner's daily cap of {cap:,} {unit}. It is back at midnight UTC."
            raise ModelCappedError(message).lasting(spending.seconds_left_today)
