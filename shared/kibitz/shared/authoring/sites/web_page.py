"""A fetched page: its text in the charset that it came in, its links, and what it tells a crawler."""

import codecs
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urljoin

from bs4 import UnicodeDammit
from bs4.dammit import EncodingDetector
from lxml import etree, html

from kibitz.shared.web.fetch import Fetched

_REFRESH = re.compile(r"\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SHOWN = "not(ancestor::script or ancestor::noscript or ancestor::style or ancestor::template)"
_PROSE = "self::p or self::li or self::pre or self::td or self::h1 or self::h2"
_PLACEHOLDER_CHARACTERS = 50
# Browsers read these as Windows-1252, and so pages are written in that.
_LATIN = ("iso-8859-1", "latin1", "us-ascii")


def is_html(fetched: Fetched) -> bool:
    start = fetched.content[:1000].removeprefix(codecs.BOM_UTF8).lstrip().lower()
    # Some servers call every file HTML, a table or a feed too.
    is_markup = start.startswith(b"<") and not start.startswith((b"<?xml", b"<rss", b"<feed"))
    is_page = start.startswith((b"<!doctype html", b"<html")) or (start.startswith(b"<?xml") and b"<html" in start)
    return is_page or (fetched.media_type == "text/html" and is_markup)


def text_of(fetched: Fetched) -> str:
    """A byte order mark counts first, then the response's charset, then the page's own."""
    charset = fetched.charset or EncodingDetector.find_declared_encoding(fetched.content, is_html=True) or "utf-8"
    encodings = ["cp1252" if charset in _LATIN else charset, "utf-8", "cp1252"]
    return UnicodeDammit(fetched.content, user_encodings=encodings).unicode_markup or ""


def file_of(fetched: Fetched) -> bytes:
    """The content as a file, which has no header to name its charset. The mark overrules what the page says."""
    is_text = fetched.media_type.startswith("text/") and not fetched.content.startswith((b"%PDF-", b"PK\x03\x04"))
    return text_of(fetched).encode("utf-8-sig") if fetched.charset and is_text else fetched.content


def absolute(base: str, link: str) -> str:
    """Without its fragment. Empty if it is malformed."""
    link = link.strip().partition("#")[0]
    if link[:1] not in ("", "?") and "?" not in base and base.count("/") > 2:
        base = base[: base.rindex("/") + 1]  # The pages of a folder have the same menu, so most links are cached.
    return _joined(base, link)


@lru_cache(2**14)
def _joined(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link)
    return ""


class WebPage:
    def __init__(self, fetched: Fetched) -> None:
        try:
            self.root = html.document_fromstring(text_of(fetched).encode(), html.HTMLParser(encoding="utf-8"))
        except etree.ParserError:
            self.root = html.Element("html")
        self._base = absolute(fetched.url, self.first("/html/head/base/@href")) or fetched.url

    def first(self, path: str) -> str:
        return " ".join(str(self.root.xpath(f"string({path})")).split())

    def links(self, path: str = "//a/@href") -> list[str]:
        found = (absolute(self._base, link) for link in self.root.xpath(path, smart_strings=False))
        return list(dict.fromkeys(filter(None, found)))

    def meta(self, attribute: str, *names: str) -> str:
        tags = self.root.iter("meta")
        return ",".join(tag.get("content", "") for tag in tags if tag.get(attribute, "").lower() in names)

    @property
    def site_name(self) -> str:
        return self.first("//meta[@property='og:site_name']/@content")

    @property
    def forwards_to(self) -> str:
        """Where a static site, which cannot redirect, sends its reader."""
        refresh = _REFRESH.match(self.meta("http-equiv", "refresh"))
        return absolute(self._base, refresh[1]) if refresh and not self._has_prose(200) else ""

    @property
    def needs_scripts(self) -> bool:
        """Whether it is only the frame that its scripts would fill."""
        if self.root.find(".//script") is None:
            return False
        has_blocks = self.root.xpath(f"boolean(//body//*[{_PROSE}][normalize-space()][{_SHOWN}][1])")
        return not (has_blocks or self._has_prose(_PLACEHOLDER_CHARACTERS))

    def _has_prose(self, characters: int) -> bool:
        return sum(len(text.strip()) for text in self.root.xpath(f"//body//text()[{_SHOWN}]")) > characters
