"""A shop's web pages: their links, and their text without the theme's."""

import re
from contextlib import suppress
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree, html

from kibitz.shared.agents.knowledge import Section
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.web.fetch import Fetched
from kibitz.shared.web.urls import shown

_CONTENT = ("//*[contains(@class, 'shopify-policy__container')]", "//main", "//*[@role='main']", "//article")
_WORDPRESS_PAGE = re.compile(r"page_id=\d+")
_NO_DOCUMENT = {"home", "woocommerce-shop", "woocommerce-cart", "woocommerce-checkout", "woocommerce-account"}
"""Classes of `body`."""


def is_html(fetched: Fetched) -> bool:
    start = fetched.content[:100].lstrip().lower()
    # Some servers call every file HTML, a table or a feed too.
    is_markup = start.startswith(b"<") and not start.startswith((b"<?xml", b"<rss", b"<feed"))
    return start.startswith((b"<!doctype html", b"<html")) or (fetched.media_type == "text/html" and is_markup)


class WebPage:
    def __init__(self, fetched: Fetched) -> None:
        self._url = fetched.url
        try:
            self._root = html.document_fromstring(fetched.text.encode(), html.HTMLParser(encoding="utf-8"))
        except etree.ParserError:
            self._root = html.Element("html")

    def first(self, path: str) -> str:
        return " ".join(str(self._root.xpath(f"string({path})")).split())

    def links(self) -> list[str]:
        """The last first, since policies and contacts are in the footer."""
        links = []
        for link in reversed(self._root.xpath("//a/@href")):
            with suppress(ValueError):
                links.append(urldefrag(urljoin(self._url, link.strip())).url)
        return list(dict.fromkeys(links))

    @property
    def is_document(self) -> bool:
        return _NO_DOCUMENT.isdisjoint(self.first("//body/@class").split())

    def content(self) -> bytes:
        """With the head, whose style sheets say what is hidden."""
        own = next((found[0] for path in _CONTENT if len(found := self._root.xpath(path)) == 1), None)
        parts = [self._root] if own is None else [*self._root.xpath("/html/head"), own]
        return b"<html>" + b"".join(html.tostring(part, encoding="utf-8", with_tail=False) for part in parts)


def source_of(url: str) -> str:
    """What a citation shows. Any other query may be a secret."""
    query = urlsplit(url).query
    return shown(url) + (f"?{query}" if _WORDPRESS_PAGE.fullmatch(query) else "")


def page_sections(url: str, fetched: Fetched) -> list[Section]:
    content = WebPage(fetched).content() if is_html(fetched) else fetched.content
    return read_sections(shown(url), content, source_of(url))[0]
