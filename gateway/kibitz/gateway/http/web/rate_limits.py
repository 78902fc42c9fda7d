"""The page's rate limits, for each visitor and each address. Each replica counts for itself."""

import ipaddress
import math
from contextlib import suppress

from fastapi import Request

from kibitz.gateway.rate_limiter import RateLimiter
from kibitz.shared.platform.errors import RateLimitedError
from kibitz.shared.platform.runtime import Clock

HANDOFFS_A_DAY = 50
_IPV6_HOUSEHOLD_PREFIX = 64


class RateLimit:
    """Allows `amount` at once, and refills evenly over `seconds`. `what` names it in a refusal."""

    def __init__(self, what: str, amount: int, seconds: int, clock: Clock) -> None:
        self._what = what
        self._limiter = RateLimiter(amount, seconds)
        self._clock = clock
        self._last_read, self._elapsed = clock(), 0.0

    def take(self, who: str, cost: int = 1) -> None:
        if not (decision := self._limiter.acquire(who, self._now(), cost)).allowed:
            wait = math.ceil((decision.retry_after_ms or 0) / 1000)
            raise RateLimitedError(f"That is too many {self._what}. Try again in {wait} s.").with_retry_after(wait)

    def is_overdrawn(self, who: str) -> bool:
        return not self._limiter.acquire(who, self._now(), 0).allowed

    def charge(self, who: str, cost: int) -> None:
        """For a cost that is known only afterwards. It may overdraw the allowance."""
        self._limiter.acquire(who, self._now(), cost, overdraw=True)

    def _now(self) -> float:
        """Never goes back, because a clock that is set back would shut out everyone who was recently here."""
        previous, self._last_read = self._last_read, self._clock()
        self._elapsed += max(0, self._last_read - previous)
        return self._elapsed


class RateLimits:
    def __init__(self, messages_per_minute: int, clock: Clock) -> None:
        self.requests_by_address = RateLimit("requests", max(1200, 20 * messages_per_minute), 60, clock)
        self.identities_by_address = RateLimit("new visitors from your network", 60, 3600, clock)
        self.messages = RateLimit("messages", messages_per_minute, 60, clock)
        self.messages_by_address = RateLimit("messages from your network", 5 * messages_per_minute, 60, clock)
        self.handoffs_by_address = RateLimit("hand-offs from your network", HANDOFFS_A_DAY, 24 * 3600, clock)
        self.uploaded_mebibytes = RateLimit("uploads", 100, 3600, clock)
        self.uploaded_mebibytes_by_address = RateLimit("uploads from your network", 250, 3600, clock)
        self.rendering_ms = RateLimit("long replies to show", 15_000, 60, clock)
        self.rendering_ms_by_address = RateLimit("long replies to show to your network", 30_000, 60, clock)


def address_of(request: Request) -> str:
    """Uvicorn has already replaced a trusted proxy's address with the one that it forwards."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((address, _IPV6_HOUSEHOLD_PREFIX), strict=False))
    return host
