"""Reads the pages that a site lists or links to, given the copy from the last sync."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from kibitz.shared.agents.bundle import UnreadDocument
from kibitz.shared.authoring.hints import listing
from kibitz.shared.authoring.knowledge.copies import DocumentCopy, Parse, SourceCopy, unread_document
from kibitz.shared.authoring.manifest.keys import DocumentSource
from kibitz.shared.authoring.sites import addresses
from kibitz.shared.authoring.sites.addresses import is_under, normalised, own_address, page_key, path_of, suffix_of
from kibitz.shared.authoring.sites.client import REQUESTS_AT_ONCE, CutShortError, SiteClient
from kibitz.shared.authoring.sites.duplicates import distinct, text_key, with_repeats_marked
from kibitz.shared.authoring.sites.listings import Listings
from kibitz.shared.authoring.sites.pages import NEEDS_SCRIPTS, is_document, page_copy
from kibitz.shared.authoring.sites.responses import MissingError, PassingError, SiteError
from kibitz.shared.authoring.sites.scope import Scope
from kibitz.shared.authoring.sites.start import Start, find_start
from kibitz.shared.platform.workers.background import in_background
from kibitz.shared.web.urls import origin, shown

MAX_SERIES = 50
"""Of pages in a row that are found only through the one before, and differ from it only in numbers or the query."""
_REQUESTS_A_PAGE = 3
_FAILURES_BEFORE_A_CHECK = 8


@dataclass(frozen=True)
class _Link:
    url: str
    place_in_series: int = 0
    is_from_duplicate: bool = False


async def read_site(entry: DocumentSource, old: SourceCopy, parse: Parse, on_page: Callable[[], object]) -> SourceCopy:
    if time.time() < old.not_before:
        return old
    named = normalised(entry.site)
    async with aclosing(SiteClient(named)) as client:
        try:
            start = await find_start(client, named, old)
            listings = Listings(client, origin(start.url), start.robots, old.documents)
            beneath = path_of(start.url) + "/" * (not (suffix_of(start.url) or start.url.endswith("/")))
            mapped, for_models = await listings.sitemap_pages(beneath), await listings.llms_pages(beneath)
            if start.page:
                folder = addresses.site_folder(named, start.url, start.page.links, [*mapped, *for_models])
            else:
                folder = old.folder or beneath[: beneath.rindex("/") + 1]
            scope = Scope(entry, start.robots, folder, has_sitemap=any(is_under(url, folder) for url in mapped))
            crawl = _Crawl(client, start, scope, entry.max_pages, old, parse, on_page)
            await crawl.run(mapped, for_models)
            return crawl.copy(listings.copies)
        except SiteError as error:
            failed = old.failed(origin(named) + quote(addresses.site_folder(named, named, (), ())), str(error))
            return replace(failed, not_before=time.time() + error.wait_seconds if error.wait_seconds else 0)


class _Crawl:
    def __init__(
        self,
        client: SiteClient,
        start: Start,
        scope: Scope,
        max_pages: int,
        old: SourceCopy,
        parse: Parse,
        on_page: Callable[[], object],
    ) -> None:
        self._client, self._start, self._scope, self._max_pages, self._old = client, start, scope, max_pages, old
        self._parse, self._on_page = parse, on_page
        self._site, self._home = origin(start.url), page_key(start.url)
        self._address = self._site + scope.folder
        self._pages = {self._home: start.page} if start.page else {}
        self._tried = {start.url}
        self._gone: set[str] = set()
        self._texts: dict[int, str] = {}
        self._duplicates: set[str] = set()
        self._reached: dict[str, None] = {}
        self._loops: list[str] = []
        self._failures = 0
        self._parsing = asyncio.Lock()
        self._cut: SiteError | None = None
        self._is_full = False

    async def run(self, mapped: list[str], for_models: list[str]) -> None:
        """Given the pages that the sitemaps and llms.txt list."""
        start = self._start
        if start.page:
            self._count(self._home)
        # Known pages come first, so that a limit never costs one that the agent has.
        known = [page.url for page in self._old.documents.values() if page.sections]
        await self._read_all([url for each in known if (url := addresses.moved_to(self._site, each))])
        await self._follow([start.url, *mapped])
        # llms.txt mostly lists pages again, as Markdown. A citation should lead to the page that is made for people.
        await self._follow([url for url in for_models if not self._is_read_as_html(url)])
        if start.problem and not self._reached:
            if not self._texts:
                raise self._cut or SiteError(start.problem)
            self._cut = self._cut or SiteError(start.problem)

    def _is_read_as_html(self, url: str) -> bool:
        plain = url.removesuffix(".md")
        keys = map(page_key, (plain, f"{plain}.html"))
        return plain != url and any(key in self._reached and self._pages[key].sections for key in keys)

    async def _follow(self, urls: Iterable[str]) -> None:
        """Level by level, so that the same site gives the same pages whichever request ends first."""
        level = [_Link(url) for url in urls]
        seen, with_query = {link.url for link in level}, list[_Link]()
        while level:
            await self._read_all([link.url for link in level])
            following: list[_Link] = []
            for link in level:
                for found in self._links_of(link, seen):
                    (with_query if "?" in found.url else following).append(found)
            # Filters and sort orders multiply without end, so addresses with a query wait for all others.
            level, with_query = (following, with_query) if following else (with_query, [])

    def _links_of(self, link: _Link, seen: set[str]) -> Iterable[_Link]:
        if (key := page_key(link.url)) in self._reached or key not in self._pages:
            return
        self._reached[key] = None
        is_duplicate = key in self._duplicates
        # The owner asked for what the first page leads to, so there `nofollow` is meant for others.
        is_closed = self._pages[key].is_nofollow and not (self._start.page and self._start.page.is_nofollow)
        if is_closed or (is_duplicate and link.is_from_duplicate):
            return
        for url in self._pages[key].links:
            if url in seen or not self._scope.may_read(url):
                continue
            place = link.place_in_series + 1 if addresses.is_next_in_series(link.url, url) else 0
            if place > MAX_SERIES or addresses.repeats_itself(url):
                self._loops.append(url)
            else:
                seen.add(url)
                yield _Link(url, place, is_duplicate)

    async def _read_all(self, urls: Sequence[str]) -> None:
        waiting = [url for url in dict.fromkeys(urls) if self._scope.may_read(url)]
        while waiting := [url for url in waiting if url not in self._tried and page_key(url) not in self._pages]:
            room = min(self._max_pages - len(self._texts), self._max_pages * _REQUESTS_A_PAGE + 100 - len(self._tried))
            if room <= 0 and not self._cut:
                self._is_full = True
                self._cut = SiteError(
                    f"{self._address}: it has more than {self._max_pages:,} pages, and the rest is not read. "
                    "Raise `max_pages`, or leave some out with `exclude`."
                )
            if self._cut:
                return
            # Another spelling of a page's address is tried only if the first has nothing.
            spellings: dict[str, str] = {}
            for url in waiting:
                spellings.setdefault(page_key(url), url)
            batch = list(spellings.items())[:room]
            queue = iter(batch)
            await asyncio.gather(*(self._work(queue) for _ in range(REQUESTS_AT_ONCE)))
            for key, _ in batch:
                self._count(key)

    def _count(self, key: str) -> None:
        page = self._pages.get(key)
        if (
            page
            and page.sections
            and self._scope.is_wanted(page)
            and self._texts.setdefault(text_key(page), key) != key
        ):
            self._duplicates.add(key)

    async def _work(self, queue: Iterable[tuple[str, str]]) -> None:
        for key, url in queue:
            if self._cut:
                return
            self._tried.add(url)
            try:
                await self._read(key, url)
                self._on_page()
                if self._failures >= _FAILURES_BEFORE_A_CHECK:
                    self._failures = 0
                    await self._client.get(self._start.url if self._start.page else f"{self._site}/robots.txt")
            except (CutShortError, PassingError) as error:
                self._cut = error
            except SiteError:
                continue  # The site is up.

    async def _read(self, key: str, url: str) -> None:
        old = self._old.documents.get(key, DocumentCopy(url))

        def follows(target: str) -> bool:
            own = own_address(self._site, target)
            return bool(own) and page_key(own) == key and self._scope.may_read(own)

        try:
            fetched = await self._client.get(url, old.conditions, follows=follows, reads=partial(is_document, url))
        except CutShortError:
            raise
        except MissingError:
            self._gone.add(key)
            return
        except SiteError as error:
            self._failures += isinstance(error, PassingError)
            self._pages[key] = old.failed(str(error))
            return
        self._failures = 0
        if not fetched.content:
            self._pages[key] = page_copy(fetched, old, self._site)
            return
        # On a thread, or a long PDF would run the other requests out of time.
        async with self._parsing:
            work = partial(page_copy, fetched, old, self._site)
            page = await asyncio.wrap_future(in_background(partial(self._parse, work)))
        # Every page repeats the site's menu, and a worker process sends new strings each time.
        self._pages[key] = replace(page, links=tuple(map(sys.intern, page.links)))

    def copy(self, listings: dict[str, DocumentCopy]) -> SourceCopy:
        old = self._old
        pages = {key: self._pages[key] for key in self._reached}
        if self._cut:
            had = {key: page for key, page in old.documents.items() if page.url and self._scope.may_read(page.url)}
            # A limit that is lowered must take effect.
            pages = {key: page for key, page in had.items() if not (self._is_full or key in self._gone)} | self._pages
        # In the old order, so that the same one of two equal pages is kept.
        pages = {key: pages[key] for key in old.documents if key in pages} | pages
        wanted = self._scope.used(pages, old)
        used = distinct(wanted, self._home)
        self._check_outcome(used, pages)
        # Until the site has been read whole on this disk, only the version in service has what a failure hides.
        is_partial = not old.is_whole
        unread = list(self._unread({**wanted, **listings}, used, self._address if is_partial else ""))
        seen = None
        if is_partial and any(each.source for each in unread):
            seen = tuple(sorted({*(old.sources_seen or ()), *(wanted[key].sections[0].source for key in used)}))
        return SourceCopy(
            sources_seen=seen,
            documents=pages | with_repeats_marked({key: pages[key] for key in used}) | listings,
            used=tuple(used),
            warnings=(*(each for key in sorted(wanted) for each in wanted[key].warnings), *self._warnings(wanted)),
            unread=tuple(unread),
            title=self._start.title,
            folder=self._scope.folder,
            not_before=time.time() + self._cut.wait_seconds if self._cut and self._cut.wait_seconds else 0,
        )

    def _check_outcome(self, used: list[str], pages: dict[str, DocumentCopy]) -> None:
        """A site that has nothing to say, or one thing at every address, is broken rather than empty."""
        if used:
            had = [key for key in self._old.used if key in self._pages and self._pages[key].sections]
            if len(had) > 1 and len({text_key(self._pages[key]) for key in had}) == 1:
                raise SiteError(f"{self._address}: all its pages have the same text, as during maintenance.")
            had_titles = {section.title for section in self._old.sections}
            had_urls = {page.url for page in self._old.documents.values() if page.sections}
            is_elsewhere = had_titles.isdisjoint(section.title for key in used for section in pages[key].sections)
            if had_titles and is_elsewhere and self._start.is_temporary and self._start.url not in had_urls:
                raise SiteError(f"For now, the site redirects to {shown(self._start.url)}.")
            return
        if any(page.needs_scripts for page in pages.values()):
            raise SiteError(f"{self._address}: {NEEDS_SCRIPTS}")
        if any(page.is_noindex and page.sections and self._scope.is_wanted(page) for page in pages.values()):
            raise SiteError(
                f"{self._address}: its pages now ask not to be indexed. To read them, set `ignore_noindex: true`."
            )
        causes = [self._start.problem, str(self._cut or ""), *(page.problem for page in pages.values())]
        nothing = f"{self._address}: no page there has text that robots.txt, `include` and `exclude` allow."
        raise SiteError(next(filter(None, causes), nothing), self._cut.wait_seconds if self._cut else 0)

    def _warnings(self, pages: dict[str, DocumentCopy]) -> Iterable[str]:
        if scripted := [path_of(page.url) for page in pages.values() if page.needs_scripts]:
            yield f"{self._address}: left out, since they need JavaScript to show their text: {listing(scripted, 5)}."
        if loops := [shown(url) for url in self._loops if page_key(url) not in self._reached]:
            yield f"{loops[0]}: the links here loop or go on without end, and are followed no further."

    def _unread(self, pages: dict[str, DocumentCopy], used: list[str], whole: str) -> Iterable[UnreadDocument]:
        if self._cut:
            yield UnreadDocument(whole, str(self._cut), is_folder=True)
        texts = {text_key(pages[key]) for key in used}
        for key, page in sorted(pages.items()):
            if page.problem and not (page.sections and key not in used and text_key(page) in texts):
                yield unread_document(whole, page.problem, has_copy=bool(page.sections or page.links), is_folder=True)
