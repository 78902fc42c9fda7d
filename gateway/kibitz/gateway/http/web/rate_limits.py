"""How often a visitor, and all the visitors at one address, may do something. Each replica counts for itself."""

import ipaddress
import math
from collections import OrderedDict
from contextlib import suppress

from fastapi import Request

from kibitz.shared.platform.errors import RateLimitedError
from kibitz.shared.platform.runtime import Clock

_MOST_REMEMBERED = 100_000
_IPV6_HOUSEHOLD = 64


class Rate:
    """Allows `amount` at once, and refills evenly over `seconds`."""

    def __init__(self, what: str, amount: int, seconds: float, clock: Clock) -> None:
        self._what = what
        self._seconds = seconds
        self._amount = amount
        self._clock = clock
        self._spent: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, who: str, cost: int = 1) -> None:
        if (excess := self._spent_by(who) + cost - self._amount) > 0:
            wait = math.ceil(excess * self._seconds / self._amount)
            raise RateLimitedError(f"That is too many {self._what}. Try again in {wait} s.").with_retry_after(wait)
        self.owe(who, cost)

    def owe(self, who: str, cost: float) -> None:
        """For a cost that is known only afterwards. It may overdraw the allowance."""
        self._spent[who] = self._spent_by(who) + cost, self._clock()
        self._spent.move_to_end(who)
        if len(self._spent) > _MOST_REMEMBERED:
            self._spent.popitem(last=False)

    def _spent_by(self, who: str) -> float:
        spent, then = self._spent.get(who, (0, 0))
        return max(0, spent - max(0, self._clock() - then) * self._amount / self._seconds)


class Rates:
    def __init__(self, messages_per_minute: int, clock: Clock) -> None:
        self.requests_by_address = Rate("requests", max(1200, 20 * messages_per_minute), 60, clock)
        self.identities_by_address = Rate("new visitors from your network", 60, 3600, clock)
        self.messages = Rate("messages", messages_per_minute, 60, clock)
        self.messages_by_address = Rate("messages from your network", 5 * messages_per_minute, 60, clock)
        self.uploaded_mebibytes = Rate("uploads", 100, 3600, clock)
        self.uploaded_mebibytes_by_address = Rate("uploads from your network", 250, 3600, clock)
        self.typesetting_seconds = Rate("long replies to show", 15, 60, clock)
        self.typesetting_seconds_by_address = Rate("long replies to show to your network", 30, 60, clock)


def address_of(request: Request) -> str:
    """Uvicorn has already replaced a trusted proxy's address with the one that it forwards."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((address, _IPV6_HOUSEHOLD), strict=False))
    return host
