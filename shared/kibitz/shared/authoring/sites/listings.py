"""What a site says of itself: robots.txt, sitemaps and llms.txt."""

import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import quote

from lxml import etree
from protego import Protego

from kibitz.shared.authoring.knowledge.copies import DocumentCopy
from kibitz.shared.authoring.sites.addresses import moved_to, own_address
from kibitz.shared.authoring.sites.client import CutShortError, SiteClient
from kibitz.shared.authoring.sites.pages import with_validators
from kibitz.shared.authoring.sites.responses import LockedError, NotThereError, SiteError
from kibitz.shared.authoring.sites.web_page import absolute, is_html, text_of
from kibitz.shared.formats.documents.document import MAX_BYTES
from kibitz.shared.web.fetch import Fetched
from kibitz.shared.web.urls import shown

USER_AGENT = "Kibitz"
MAX_SITEMAPS = 200
MAX_LISTED = 500_000
_MAX_ROBOTS_BYTES = 512 * 1024
_MAX_FOLDERS = 4
_MARKDOWN_LINK = re.compile(r"\]\(<?([^\s()<>]+)")
_SITEMAP = "sitemap:"
"""Marks a link that leads to another sitemap."""


async def read_robots(client: SiteClient, site: str) -> Protego:
    """Raises if the server fails, since nothing may then be read. The client takes up the site's pace."""
    try:
        fetched = await client.get(f"{site}/robots.txt")
    except (NotThereError, LockedError):
        return Protego.parse("")
    robots = Protego.parse(text_of(replace(fetched, content=fetched.content[:_MAX_ROBOTS_BYTES])))
    client.delay = robots.crawl_delay(USER_AGENT) or 0
    return robots


class Listings:
    """One that fails is taken from the last sync."""

    def __init__(self, client: SiteClient, site: str, robots: Protego, old: Mapping[str, DocumentCopy]) -> None:
        self._client, self._site, self._robots, self._old = client, site, robots, old
        self.copies: dict[str, DocumentCopy] = {}

    async def sitemap_pages(self, path: str) -> list[str]:
        """From the sitemaps that robots.txt names, and from the one nearest to `path`."""
        waiting = [absolute(f"{self._site}/", url) for url in self._robots.sitemaps]
        nearest = await self._nearest(path, "sitemap.xml", _sitemap_links)
        nearest = nearest or ("" if waiting else await self._nearest(path, "sitemap.xml.gz", _sitemap_links))
        waiting, pages = list(dict.fromkeys(filter(None, [nearest, *waiting]))), list[str]()
        for number, url in enumerate(waiting):
            if number == MAX_SITEMAPS or len(pages) > MAX_LISTED:
                limits = f"{MAX_SITEMAPS} sitemaps or {MAX_LISTED:,} addresses"
                self.copies[self._site] = DocumentCopy(problem=f"{self._site}: it lists more than {limits}.")
                break
            links = await self._links(moved_to(self._site, url), _sitemap_links)
            if not links and not own_address(self._site, url):
                links = await self._links(url, _sitemap_links)
            nested = (link.removeprefix(_SITEMAP) for link in links if link.startswith(_SITEMAP))
            waiting += [link for link in dict.fromkeys(nested) if link not in waiting[: MAX_SITEMAPS + 1]]
            pages += self._own([link for link in links if not link.startswith(_SITEMAP)])
        return pages

    async def llms_pages(self, path: str) -> list[str]:
        url = await self._nearest(path, "llms.txt", _llms_links)
        return self._own(list(self.copies[url].links)) if url else []

    def _own(self, urls: list[str]) -> list[str]:
        """A list that has none of the site's addresses was made for another name of the site."""
        own = list(filter(None, (own_address(self._site, url) for url in urls)))
        return own or list(filter(None, (moved_to(self._site, url) for url in urls)))

    async def _nearest(self, path: str, name: str, read: Callable[[Fetched], list[str]]) -> str:
        folders = [path[: at + 1] for at, character in enumerate(path) if character == "/"][:_MAX_FOLDERS]
        for url in (f"{self._site}{quote(folder)}{name}" for folder in reversed(folders)):
            if await self._links(url, read):
                return url
        return ""

    async def _links(self, url: str, read: Callable[[Fetched], list[str]]) -> list[str]:
        if not url or (own_address(self._site, url) and not self._robots.can_fetch(url, USER_AGENT)):
            return []
        if url not in self.copies:
            self.copies[url] = await self._read(url, read)
        return list(self.copies[url].links)

    async def _read(self, url: str, read: Callable[[Fetched], list[str]]) -> DocumentCopy:
        old = self._old.get(url, DocumentCopy())
        try:
            fetched = await self._client.get(url, old.conditions)
            if fetched.status == HTTPStatus.NOT_MODIFIED:
                return old
            if old.links and not fetched.content.strip():
                return old.failed(f"{shown(url)}: it is empty, as after a failed build.")
            # Many sites answer every address with a page.
            links = () if is_html(fetched) else tuple(read(fetched))
        except CutShortError:
            raise
        except NotThereError:
            return DocumentCopy()
        except LockedError as error:  # Others forbid every address that they do not have.
            return old.failed(str(error)) if old.links else DocumentCopy()
        except SiteError as error:
            return old.failed(str(error))
        return with_validators(replace(old, links=links, problem=""), fetched)


def _sitemap_links(fetched: Fetched) -> list[str]:
    content = fetched.content
    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(wbits=31).decompress(content, MAX_BYTES)
        if not (text := text_of(replace(fetched, content=content)).lstrip()).startswith("<"):
            return [line for line in text.split() if line.startswith("http")]
        # Sitemaps that are written by hand leave the ampersands of their addresses bare.
        content = re.sub(r"&(?!#?\w+;)", "&amp;", text).encode()
        root = etree.fromstring(content, etree.XMLParser(encoding="utf-8", resolve_entities=False))
    except (zlib.error, etree.XMLSyntaxError) as error:
        raise SiteError(f"{shown(fetched.url)}: the sitemap is damaged, cut short or too large.") from error
    mark = _SITEMAP if etree.QName(root).localname == "sitemapindex" else ""
    found = (absolute(fetched.url, entry.text) for entry in root.iterfind("*/{*}loc") if entry.text)
    return [mark + link for link in found if link]


def _llms_links(fetched: Fetched) -> list[str]:
    return [absolute(fetched.url, link) for link in _MARKDOWN_LINK.findall(text_of(fetched))]
