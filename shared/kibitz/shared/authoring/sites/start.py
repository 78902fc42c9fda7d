"""The page that a site's address leads to."""

import re
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from protego import Protego

from kibitz.shared.authoring.knowledge.copies import DocumentCopy, SourceCopy
from kibitz.shared.authoring.sites.addresses import normalised, own_address, page_key
from kibitz.shared.authoring.sites.client import CutShortError, SiteClient
from kibitz.shared.authoring.sites.listings import USER_AGENT, read_robots
from kibitz.shared.authoring.sites.pages import PERMANENT_REDIRECTS, page_copy
from kibitz.shared.authoring.sites.responses import MissingError, SiteError
from kibitz.shared.authoring.sites.web_page import WebPage, absolute, is_html
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.web.fetch import MAX_REDIRECTS
from kibitz.shared.web.urls import origin, shown

_SEPARATOR = re.compile(r"\s+[|·»\u2013\u2014]\s+")
_WEAK_SEPARATOR = re.compile(r"\s+-\s+|:\s+")
_VERSION = re.compile(r"\s+v?\d+\.\d.*")


@dataclass(frozen=True)
class Start:
    url: str
    robots: Protego
    page: DocumentCopy | None = None
    problem: str = ""
    """Why there is no page. The site may still list others."""
    title: str = ""
    is_temporary: bool = False
    """A redirect on the way is one, as that to a sign-in or status page would be."""


async def find_start(client: SiteClient, named: str, old: SourceCopy) -> Start:
    """Follows redirects one by one, because each host has its own robots.txt."""
    url = first = own_address(origin(named), named)
    rules: dict[str, Protego] = {}
    is_temporary = False
    for _ in range(MAX_REDIRECTS + 1):
        if (site := origin(url)) not in rules:
            rules[site] = await read_robots(client, site)
        if not rules[site].can_fetch(url, USER_AGENT):
            cause = f"{shown(url)}: the site's robots.txt forbids reading it. Allow the user agent {USER_AGENT} there."
            return Start(url, rules[site], problem=cause)
        before = old.documents.get(page_key(url), DocumentCopy(url))
        try:
            conditions = before.conditions if before.sections and before.url == url else {}
            fetched = await client.get(url, conditions, follows=lambda _: False)
        except CutShortError:
            raise
        except MissingError as error:
            return Start(url, rules[site], problem=str(error))
        page = WebPage(fetched) if fetched.status == HTTPStatus.OK and is_html(fetched) else None
        following = page.forwards_to if page else ""
        if fetched.status not in (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED):
            following = absolute(url, fetched.headers.get("Location", ""))
            is_temporary |= fetched.status not in PERMANENT_REDIRECTS
        if not following:
            is_named = bool(urlsplit(first).query) and urlsplit(url).query == urlsplit(first).query
            copy = page_copy(fetched, before, site, is_named=is_named)
            return Start(
                url, rules[site], copy, title=_site_name(page) if page else old.title, is_temporary=is_temporary
            )
        with suppress(InvalidInputError):
            following = normalised(following)
        if not (url := own_address(origin(following), following)):
            break
    raise SiteError(f"{shown(named)}: its redirects lead to no page.")


def _site_name(page: WebPage) -> str:
    """A page's title ends with the site's name, and the home page's is the name and a slogan."""
    title, heading = page.first("//title"), page.first("//h1")
    parts = (_SEPARATOR if _SEPARATOR.search(title) else _WEAK_SEPARATOR).split(title)
    names = [_VERSION.sub("", _WEAK_SEPARATOR.split(part)[0]) for part in (parts[-1], parts[0])]
    is_slogan = len(names[0].split()) > len(names[1].split()) + 3
    return page.site_name or names[is_slogan] or heading
