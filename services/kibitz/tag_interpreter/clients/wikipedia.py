"""Reads pages from a MediaWiki site."""

import asyncio
import time
from http import HTTPStatus
from importlib.metadata import version
from typing import NamedTuple

from cachetools import TTLCache
from pydantic import BaseModel, ValidationError

from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.web.fetch import fetch
from kibitz.shared.web.retry_after import retry_after

MAX_ANSWER_BYTES = 2 * 2**20
_SECONDS = 10
_MAX_QUERY_CHARACTERS = 250
_SEARCH_RESULTS = 3
# Wikimedia's rule for one client.
_REQUESTS_AT_ONCE = 3
_ANSWERS_KEPT = 64
_KEPT_SECONDS = 3600
_DEFAULT_PAUSE_SECONDS = 5


class Article(BaseModel):
    title: str = ""
    extract: str = ""
    index: int = 0
    pageprops: dict[str, str] = {}


class _Query(BaseModel):
    pages: list[Article] = []


class _Answer(BaseModel):
    query: _Query = _Query()
    error: dict[str, object] = {}


class WikiSite(NamedTuple):
    url: str
    contact: str


class Wikipedia:
    def __init__(self) -> None:
        self._agent = f"Kibitz/{version('kibitz')}"
        self._running = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._cache = TTLCache[tuple[str, str], list[Article]](_ANSWERS_KEPT, _KEPT_SECONDS)
        self._paused_until: dict[str, float] = {}

    async def read(self, site: WikiSite, title: str) -> list[Article]:
        """The whole page or, if none has that title, what a search for it finds."""
        # A bar would separate two titles.
        title = " ".join(title.replace("|", " ").replace("_", " ").split())[:_MAX_QUERY_CHARACTERS]
        return await self._query(site, titles=title, redirects="1") or await self.search(site, title)

    async def search(self, site: WikiSite, words: str) -> list[Article]:
        """The introductions of the best pages."""
        query = words[:_MAX_QUERY_CHARACTERS]
        return await self._query(site, generator="search", gsrsearch=query, gsrlimit=str(_SEARCH_RESULTS), exintro="1")

    async def _query(self, site: WikiSite, **parameters: str) -> list[Article]:
        key = site.url, repr(parameters)
        if (articles := self._cache.get(key)) is None:
            pages = sorted((await self._answer(site, parameters)).query.pages, key=lambda page: page.index)
            articles = [page for page in pages if page.extract and "disambiguation" not in page.pageprops]
            self._cache[key] = articles
        return articles

    async def _answer(self, site: WikiSite, parameters: dict[str, str]) -> _Answer:
        try:
            async with asyncio.timeout(_SECONDS), self._running:
                answer = _Answer.model_validate_json(await self._download(site, parameters))
        except TimeoutError:
            raise UnavailableError(f"Wikipedia took longer than {_SECONDS} s.") from None
        except ValidationError:
            raise UnavailableError("Wikipedia's answer is not MediaWiki's JSON. Check `tags.wikipedia.url`.") from None
        if answer.error:
            raise UnavailableError(f"Wikipedia answered with the error {answer.error.get('code')}.")
        return answer

    async def _download(self, site: WikiSite, parameters: dict[str, str]) -> bytes:
        if time.monotonic() < self._paused_until.get(site.url, 0):
            raise UnavailableError("Wikipedia has asked for a pause.")
        common = {"action": "query", "format": "json", "formatversion": "2", "explaintext": "1"}
        query = common | {"prop": "extracts|pageprops", "ppprop": "disambiguation"} | parameters
        headers = {"User-Agent": f"{self._agent} ({site.contact})" if site.contact else self._agent}
        fetched = await fetch(site.url, query=query, headers=headers, trusted=[site.url], max_bytes=MAX_ANSWER_BYTES)
        if fetched.status == HTTPStatus.TOO_MANY_REQUESTS:
            seconds = retry_after(fetched.headers) or _DEFAULT_PAUSE_SECONDS
            self._paused_until[site.url] = time.monotonic() + seconds
        if fetched.status != HTTPStatus.OK:
            raise UnavailableError(f"Wikipedia answered with HTTP {fetched.status}.")
        if fetched.is_cut:
            raise UnavailableError(f"Wikipedia's answer is over {MAX_ANSWER_BYTES // 2**20} MiB.")
        return fetched.content
