"""Looks up places that the catalog's own addresses do not show."""

import logging
import os
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kibitz.retrieval.rules.location.geometry import Point
from kibitz.shared.agents.agent import Geocoder

if TYPE_CHECKING:
    from geopy.geocoders import GoogleV3, Nominatim

_TIMEOUT_SECONDS = 3
_LONGEST_WAIT_SECONDS = 3
_REST_AFTER_FAILURE_SECONDS = 30
_log = logging.getLogger(__name__)


class GeocoderUnavailableError(Exception):
    pass


class Geocoding:
    """Blocks, so it runs on a worker thread. Answers are cached, "not found" too; failures are not."""

    def __init__(
        self,
        spec: Geocoder,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._spec = spec
        self._clock = clock
        self._sleep = sleep
        self._lock = threading.Lock()
        self._next_slot = -float("inf")
        self.find = lru_cache(maxsize=10_000)(self._find)

    def _find(self, query: str) -> Point | None:
        from geopy.exc import GeopyError  # Slow to import, and few agents have a geocoder.

        self._wait_for_slot()
        try:
            found = self._client().geocode(query)
        except (GeopyError, LookupError, ValueError, TypeError, AttributeError) as error:
            # The last four come from a reply of another shape. The message is left out, for it may hold the key.
            _log.warning("The geocoder %s failed: %s", self._spec.provider, type(error).__name__)
            with self._lock:
                self._next_slot = self._clock() + _REST_AFTER_FAILURE_SECONDS
            raise GeocoderUnavailableError from None
        return (found.latitude, found.longitude) if found else None

    def _wait_for_slot(self) -> None:
        with self._lock:
            now = self._clock()
            slot = max(now, self._next_slot)
            if slot - now > _LONGEST_WAIT_SECONDS:
                raise GeocoderUnavailableError
            self._next_slot = slot + 1 / self._spec.requests_per_second
        self._sleep(slot - now)

    def _client(self) -> "GoogleV3 | Nominatim":
        from geopy.adapters import URLLibAdapter
        from geopy.geocoders import GoogleV3, Nominatim

        options = {"user_agent": "kibitz", "timeout": _TIMEOUT_SECONDS, "adapter_factory": URLLibAdapter}
        if self._spec.url:
            url = urlsplit(self._spec.url)
            options |= {"scheme": url.scheme, "domain": url.netloc + url.path.rstrip("/")}
        if self._spec.provider == "google":
            return GoogleV3(api_key=os.environ.get(self._spec.api_key_variable), **options)
        return Nominatim(**options)
