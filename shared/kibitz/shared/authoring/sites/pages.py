"""Turns a site's answer into the copy of a page."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.authoring.knowledge.copies import DocumentCopy
from kibitz.shared.authoring.sites.addresses import moved_to, own_address, page_key, suffix_of
from kibitz.shared.authoring.sites.web_page import WebPage, absolute, file_of, is_html
from kibitz.shared.formats.documents.read import SUFFIXES
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.web.fetch import Fetched
from kibitz.shared.web.urls import origin, shown

NEEDS_SCRIPTS = (
    "it needs JavaScript to show its text, and Kibitz runs none. "
    "Name the folder or the git repository that it is built from."
)
PERMANENT_REDIRECTS = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_SUFFIX_OF = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
}
_FOLLOWED = "//a[not(contains(@rel, 'nofollow'))]/@href | //frame/@src | //iframe/@src"
_FOR_ANOTHER_CRAWLER = re.compile(r"\s*(?!kibitz|max-|unavailable_after)[\w-]+\s*:")


def is_document(url: str, media_type: str) -> bool:
    """Whether it is worth downloading. A server that does not know a file's type says nothing of it."""
    return media_type in ("", *_SUFFIX_OF) or suffix_of(url) in SUFFIXES


def with_validators(copy: DocumentCopy, fetched: Fetched) -> DocumentCopy:
    modified = fetched.headers.get("Last-Modified", "")
    # The time is in whole seconds, so a page that changed in this very second may change again unnoticed.
    is_settled = modified != fetched.headers.get("Date")
    return replace(copy, etag=fetched.headers.get("ETag", ""), modified=modified if is_settled else "")


def read_fetched(fetched: Fetched, name: str, source: str, link: str) -> tuple[list[Section], list[str]]:
    """The response's type stands in for the suffix that its address may lack."""
    suffix = ".html" if is_html(fetched) else _SUFFIX_OF.get(fetched.media_type, "").replace(".html", "")
    # A sign-in page in place of a PDF must not be taken for the document.
    typed = name if name.lower().endswith((suffix, ".pdf", ".docx")) else name + suffix
    try:
        sections, warnings = read_sections(typed, file_of(fetched), source, link=link)
    except InvalidInputError as error:
        raise type(error)(str(error).replace(typed, name)) from error
    return sections, [warning.replace(typed, name) for warning in warnings]


def page_copy(fetched: Fetched, old: DocumentCopy, site: str, *, is_named: bool = False) -> DocumentCopy:
    """The query of an address that the owner named may be a secret."""
    if fetched.status == HTTPStatus.NOT_MODIFIED:
        return old
    if fetched.status != HTTPStatus.OK:
        return _redirect(fetched, old, site)
    url = own_address(site, fetched.url)
    if not is_document(url, fetched.media_type):
        return DocumentCopy(url)
    if old.sections and not fetched.content.strip():
        return old.failed(f"{shown(url)}: it is empty, as after a failed build.")
    header = fetched.headers.get("X-Robots-Tag", "").lower()
    read_as = digest(f"{url} {header} {fetched.media_type} {fetched.charset} ".encode() + fetched.content)
    if read_as == old.digest:
        return with_validators(old, fetched)
    rules, forwards_to = "" if _FOR_ANOTHER_CRAWLER.match(header) else header, ""
    new = replace(old, url=url, digest=read_as, is_html=is_html(fetched), needs_scripts=False)
    if new.is_html:
        page = WebPage(fetched)
        rules, forwards_to = f"{rules},{page.meta('name', 'robots', 'kibitz').lower()}", page.forwards_to
        links = _own(site, [forwards_to, *page.links(_FOLLOWED)])
        canonical = next((moved_to(site, link) for link in page.links("//link[@rel='canonical']/@href")), "")
        new = replace(new, links=links, canonical=canonical, needs_scripts=not forwards_to and page.needs_scripts)
    if new.needs_scripts and old.sections:  # As when a firewall asks for proof of a browser.
        return old.failed(f"{shown(url)}: for now, it needs JavaScript to show its text.")
    new = replace(new, is_noindex=_has_rule(rules, "noindex"), is_nofollow=_has_rule(rules, "nofollow"))
    if forwards_to or new.needs_scripts:
        return with_validators(replace(new, sections=(), warnings=(), problem=""), fetched)
    source = shown(url) if is_named else url
    new = new.parsed(shown(url), partial(read_fetched, fetched, shown(url), source, source))
    # A page of nothing but links is no cause for a warning.
    return with_validators(replace(new, warnings=()) if new.is_html else new, fetched)


def _has_rule(rules: str, rule: str) -> bool:
    return bool(re.search(rf"(^|[,\s]|kibitz:)({rule}|none)\b", re.sub(r"max-[\w-]+:\s*\w+", "", rules)))


def _redirect(fetched: Fetched, old: DocumentCopy, site: str) -> DocumentCopy:
    """A temporary one, as to a sign-in page or a notice of maintenance, does not say that the page has gone."""
    target = absolute(fetched.url, fetched.headers.get("Location", ""))
    if old.sections and fetched.status not in PERMANENT_REDIRECTS:
        place = shown(target) if target else origin(fetched.url)
        failed = old.failed(f"{shown(fetched.url)}: for now, it redirects to {place}.")
        return replace(failed, links=_own(site, [*old.links, target]))
    links = _own(site, [target])
    if links and page_key(links[0]) == page_key(fetched.url):
        return old.failed(f"{shown(fetched.url)}: it redirects to itself.")
    return DocumentCopy(own_address(site, fetched.url), links=links, canonical=next(iter(links), ""))


def _own(site: str, links: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (own_address(site, link) for link in links if link))))
