"""Rate limits that each process counts for itself. `state` counts the one that holds across replicas."""

import sys
from collections.abc import Hashable
from functools import lru_cache

from pyrate_limiter import Decision, InMemoryStateStore, Rate, TokenBucket

MAX_KEYS = 100_000


class RateLimiter:
    """A token bucket for each key: `amount` at once, refilled evenly over `seconds`.

    Past `MAX_KEYS`, the key that was used longest ago is forgotten.
    """

    def __init__(self, amount: int, seconds: int) -> None:
        self._rates = [Rate(amount, seconds * 1000)]
        self._with_overdraft = [Rate(amount, seconds * 1000, burst=sys.maxsize)]
        self._bucket_of = lru_cache(MAX_KEYS)(lambda _: InMemoryStateStore())

    def acquire(self, key: Hashable, now: float, cost: int = 1, *, overdraw: bool = False) -> Decision:
        """A refusal costs nothing. With `overdraw` there is none, and later calls wait until the debt is paid."""
        rates = self._with_overdraft if overdraw else self._rates
        decision: Decision = self._bucket_of(key).check(TokenBucket(), rates, int(now * 1000), cost)  # type: ignore[no-untyped-call]
        return decision
