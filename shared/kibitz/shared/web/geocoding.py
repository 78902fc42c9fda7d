"""Every request to a geocoder. `state` paces and caches them for the whole deployment."""

import asyncio
import hashlib
import json
import logging
import os
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import BaseModel, TypeAdapter

from kibitz.contracts.v1.geocoding_pb2 import GeocoderAnswer, GeocoderPause, PermitRequest
from kibitz.contracts.v1.geocoding_rpc import GeocodingClient
from kibitz.shared.platform.errors import KibitzError, RateLimitedError
from kibitz.shared.web.fetch import Fetched, FetchError, fetch
from kibitz.shared.web.retry_after import retry_after

log = logging.getLogger(__name__)

PUBLIC_NOMINATIM = "https://nominatim.openstreetmap.org"
LONGEST_WAIT_SECONDS = 5
BUSY = "Too many places are being looked up. Try again in a few seconds."
_PUBLIC_HOSTS = ("nominatim.openstreetmap.org", "nominatim.osm.org")
# Requests do not take equally long to arrive.
_MARGIN = 1.1
_PAUSE_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 3600
_MAX_ANSWER_BYTES = 2**20
# The fault is the query's or one agent's, so others may still ask.
_BAD_REQUEST = (400, 404, 414)
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Lookup:
    url: str
    query: Mapping[str, str]
    requests_per_second: float
    check: Callable[[Any], object]
    """Raises `ValueError` at JSON that is no answer, and so must not be cached."""
    key_variable: str = ""
    """A server limits and refuses each key apart, so each has its own queue."""

    def permit_request(self) -> PermitRequest:
        address = urlsplit(self.url)
        server, rate = address.netloc.rpartition("@")[2].lower(), self.requests_per_second
        if (address.hostname or "").rstrip(".") in _PUBLIC_HOSTS:
            server, rate = _PUBLIC_HOSTS[0], min(rate, 1)
        elif self.key_variable:
            server += f" (with {self.key_variable})"
        return PermitRequest(server=server, digest=self._hash("digest").hex(), interval_seconds=_MARGIN / rate)

    def encrypted(self, answer: bytes) -> bytes:
        """An answer spells out the address that was asked for, so the query is its key."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + AESGCM(self._hash("key")).encrypt(nonce, zlib.compress(answer), None)

    def decrypted(self, stored: bytes) -> bytes:
        return zlib.decompress(AESGCM(self._hash("key")).decrypt(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:], None))

    def _hash(self, purpose: str) -> bytes:
        return hashlib.sha256(json.dumps([purpose, self.url, sorted(self.query.items())]).encode()).digest()


class _NominatimPlace(BaseModel):
    lat: float
    lon: float


_NOMINATIM_PLACES = TypeAdapter(list[_NominatimPlace])


def nominatim_search(url: str | None, query: Mapping[str, str], requests_per_second: float) -> Lookup:
    address = (url or PUBLIC_NOMINATIM).rstrip("/") + "/search"
    return Lookup(address, {**query, "format": "jsonv2"}, requests_per_second, _NOMINATIM_PLACES.validate_python)


class Geocoding:
    def __init__(self, state: GeocodingClient) -> None:
        self._state = state

    async def look_up(self, lookup: Lookup, seconds: float) -> Any:
        """Gives the server's JSON, for which it waits `seconds` once it has asked. "Not found" is cached too."""
        request = lookup.permit_request()
        if cached := await self._wait_for_permit(request):
            return json.loads(lookup.decrypted(cached))
        fetched = None
        try:
            fetched = await fetch(
                lookup.url, query=lookup.query, trusted=[lookup.url], max_bytes=_MAX_ANSWER_BYTES, seconds=seconds
            )
            lookup.check(answer := fetched.json())
        except (FetchError, ValueError) as error:
            # The answer is left out, for it may repeat the query or the key.
            cause = f"answered {fetched.status}, with no list of places" if fetched else f"gave no answer. {error}"
            message = f"The geocoder at {request.server} {cause.rstrip('.')}."
            log.warning("%s", message)
            if not (fetched and fetched.status in _BAD_REQUEST):
                await self._state.pause(GeocoderPause(server=request.server, seconds=_pause_after(fetched)))
            raise FetchError(message) from None
        with suppress(KibitzError):
            encrypted = lookup.encrypted(fetched.content)
            await self._state.cache_answer(GeocoderAnswer(digest=request.digest, encrypted=encrypted))
        return answer

    async def _wait_for_permit(self, request: PermitRequest) -> bytes:
        """Gives the cached answer instead, if there is one by then."""
        waited = 0.0
        while (permit := await self._state.request_permit(request)).wait_seconds:
            # Beyond its slot, it waits only for callers that were late.
            if (waited := waited + permit.wait_seconds) > LONGEST_WAIT_SECONDS + 1:
                raise RateLimitedError(BUSY)
            await asyncio.sleep(permit.wait_seconds)
            request.has_waited = True
        return permit.cached_answer


def _pause_after(fetched: Fetched | None) -> float:
    return min(max(retry_after(fetched.headers) if fetched else 0, _PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
