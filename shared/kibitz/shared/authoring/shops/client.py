"""Requests to one shop: one at a time, with pauses, and within limits."""

import asyncio
import time
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from kibitz.shared.authoring.sites.responses import (
    LockedError,
    NotThereError,
    PassingError,
    SiteError,
    check_status,
    with_retries,
)
from kibitz.shared.web.fetch import Fetched, FetchError, fetch
from kibitz.shared.web.urls import shown

MAX_PAGE_BYTES = 32 * 2**20
MAX_BYTES = 4 * 2**30
MAX_REQUESTS = 10_000
REQUEST_SECONDS = 60
BRIEF_SECONDS = 15
MAX_SECONDS = 4 * 3600
RETRY_SECONDS = (1, 3)

Answer = TypeVar("Answer")


class ShopClient:
    """Its limits hold for all its requests together. Only the shop's own address may be a private one."""

    def __init__(self, url: str, *, is_patient: bool = True) -> None:
        """One that is not patient tries once, and briefly."""
        self._waits = RETRY_SECONDS if is_patient else ()
        self._seconds = REQUEST_SECONDS if is_patient else BRIEF_SECONDS
        self.url = url.rstrip("/")
        self.requests = 0
        self._bytes = 0
        self._deadline = time.monotonic() + MAX_SECONDS
        self._pause = 0.0

    async def get(self, url: str, query: Mapping[str, str] | None = None) -> Fetched:
        if (fetched := await self.start_of(url, query)).is_cut:
            raise SiteError(f"{shown(url)}: it is larger than {MAX_PAGE_BYTES // 2**20} MiB.")
        return fetched

    async def start_of(self, url: str, query: Mapping[str, str] | None = None) -> Fetched:
        return await with_retries(lambda: self._get(url, query), self._waits)

    async def json(
        self, path: str, form: TypeAdapter[Answer], query: Mapping[str, str] | None = None
    ) -> tuple[Answer, Mapping[str, str]]:
        """The answer, and its headers."""
        fetched = await self.get(self.url + path, query)
        try:
            # Some WordPress plugins put a byte order mark before everything.
            return form.validate_json(fetched.content.removeprefix(b"\xef\xbb\xbf")), fetched.headers
        except ValidationError as error:
            first = error.errors()[0]
            place = " ".join(map(str, first["loc"])) or "the answer"
            page = f", page {query['page']}" if query and "page" in query else ""
            raise NotThereError(
                f"{self.url}{path}{page}: it is cut off, or not what the shop's API gives ({place}: {first['msg']})."
            ) from None

    async def _get(self, url: str, query: Mapping[str, str] | None) -> Fetched:
        if self.requests >= MAX_REQUESTS or self._bytes > MAX_BYTES or time.monotonic() > self._deadline:
            limits = f"{MAX_REQUESTS:,} requests, {MAX_BYTES // 2**30} GiB or {MAX_SECONDS // 3600} hours"
            raise SiteError(f"{self.url}: reading it takes more than {limits}. Use an export or a feed.")
        await asyncio.sleep(self._pause)
        self.requests += 1
        began, name = time.monotonic(), shown(url)
        try:
            fetched = await fetch(url, query=query, trusted=[self.url], max_bytes=MAX_PAGE_BYTES, seconds=self._seconds)
        except FetchError as error:
            raise PassingError(f"{name}: it is down, cut off or out of reach. {error}") from error
        # The slower the shop is, the longer it rests.
        self._pause = time.monotonic() - began
        self._bytes += len(fetched.content)
        _check(name, fetched)
        return fetched


def _check(name: str, fetched: Fetched) -> None:
    if urlsplit(fetched.url).path.endswith(("/password", "/wp-login.php")):
        raise LockedError(f"{name}: the shop is locked with a password. Kibitz reads only what is public.")
    check_status(name, fetched)
