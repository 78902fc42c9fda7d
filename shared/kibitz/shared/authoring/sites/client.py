"""Requests to one site: a few at once, at the pace that it asks for, and within limits."""

import asyncio
import base64
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

import httpx2

from kibitz.shared.authoring.sites.responses import (
    MAX_WAIT_SECONDS,
    PassingError,
    SiteError,
    check_status,
    with_retries,
)
from kibitz.shared.formats.documents.document import MAX_BYTES as MAX_PAGE_BYTES
from kibitz.shared.web.fetch import Fetched, FetchError, PrivateAddressError, fetch, new_connections
from kibitz.shared.web.urls import origin, shown

REQUESTS_AT_ONCE = 4
REQUEST_SECONDS = 60
RETRY_SECONDS = (1, 3)
MAX_BYTES = 4 * 2**30
MAX_SECONDS = 4 * 3600


class CutShortError(SiteError):
    """No further request will be made."""


class SiteClient:
    """Only the host and port that the owner named may be private, and only they get the owner's password."""

    def __init__(self, named: str) -> None:
        self.delay = 0.0
        """Between the starts of two requests."""
        self._origin = origin(named)
        self._connections: defaultdict[str, httpx2.AsyncClient] = defaultdict(new_connections)
        parts = urlsplit(named)
        login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
        self._login = {"Authorization": f"Basic {login}"} if parts.username else {}
        self._bytes = 0
        self._deadline = time.monotonic() + MAX_SECONDS
        self._started_at = self._resume_at = 0.0

    async def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        follows: Callable[[str], bool] | None = None,
        reads: Callable[[str], bool] | None = None,
    ) -> Fetched:
        """The page, a redirect that was not followed, or word that it has not changed."""
        is_named = origin(url) in (self._origin, self._origin.replace("http:", "https:", 1))
        sent = {**(headers or {}), **(self._login if is_named else {})}

        async def request() -> Fetched:
            await self._wait_for_turn()
            try:
                fetched = await fetch(
                    url,
                    headers=sent,
                    trusted=[self._origin],
                    max_bytes=MAX_PAGE_BYTES,
                    seconds=REQUEST_SECONDS,
                    follows=follows,
                    reads=reads,
                    connections=self._connections[origin(url)],
                )
            except PrivateAddressError as error:
                raise SiteError(f"{shown(url)}: {error}") from error
            except FetchError as error:
                raise PassingError(f"{shown(url)}: it is down, cut off or out of reach. {error}") from error
            self._bytes += len(fetched.content)
            self._check(shown(url), fetched)
            return fetched

        return await with_retries(request, RETRY_SECONDS)

    async def aclose(self) -> None:
        for connections in self._connections.values():
            await connections.aclose()

    async def _wait_for_turn(self) -> None:
        while (wait := max(self._started_at + self.delay, self._resume_at) - time.monotonic()) > 0:
            if time.monotonic() + wait > self._deadline:
                break
            await asyncio.sleep(wait)
        if self._bytes > MAX_BYTES or time.monotonic() + max(wait, 0) > self._deadline:
            limits = f"{MAX_BYTES // 2**30} GiB or {MAX_SECONDS // 3600} hours"
            raise CutShortError(f"{self._origin}: reading it takes more than {limits}. Leave some out with `exclude`.")
        self._started_at = time.monotonic()

    def _check(self, name: str, fetched: Fetched) -> None:
        if HTTPStatus.MULTIPLE_CHOICES < fetched.status < HTTPStatus.BAD_REQUEST:
            return
        try:
            check_status(name, fetched)
        except PassingError as error:
            if error.wait_seconds > MAX_WAIT_SECONDS:
                raise CutShortError(str(error), error.wait_seconds) from error
            # The wait is asked of every request, not only of this one.
            self._resume_at = max(self._resume_at, time.monotonic() + error.wait_seconds)
            raise
        if fetched.is_cut:
            raise SiteError(f"{name}: it is larger than {MAX_PAGE_BYTES // 2**20} MiB.")
