"""A shop's web pages: their text, without the theme's."""

import codecs
import re
from urllib.parse import urlsplit

from lxml import html

from kibitz.shared.agents.knowledge import Section
from kibitz.shared.authoring.sites.web_page import WebPage, file_of, is_html
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.web.fetch import Fetched
from kibitz.shared.web.urls import shown

_CONTENT = ("//*[contains(@class, 'shopify-policy__container')]", "//main", "//*[@role='main']", "//article")
_WORDPRESS_PAGE = re.compile(r"page_id=\d+")
_NO_DOCUMENT = {"home", "woocommerce-shop", "woocommerce-cart", "woocommerce-checkout", "woocommerce-account"}
"""Classes of `body`."""


def is_document(page: WebPage) -> bool:
    return _NO_DOCUMENT.isdisjoint(page.first("//body/@class").split())


def _content(page: WebPage) -> bytes:
    """With the head, whose style sheets say what is hidden."""
    own = next((found[0] for path in _CONTENT if len(found := page.root.xpath(path)) == 1), None)
    parts = [page.root] if own is None else [*page.root.xpath("/html/head"), own]
    markup = b"".join(html.tostring(part, encoding="utf-8", with_tail=False) for part in parts)
    return codecs.BOM_UTF8 + b"<html>" + markup


def source_of(url: str) -> str:
    """What a citation shows. Any other query may be a secret."""
    query = urlsplit(url).query
    return shown(url) + (f"?{query}" if _WORDPRESS_PAGE.fullmatch(query) else "")


def page_sections(url: str, fetched: Fetched) -> list[Section]:
    content = _content(WebPage(fetched)) if is_html(fetched) else file_of(fetched)
    return read_sections(shown(url), content, source_of(url), link=source_of(url))[0]
