"""Which addresses belong to a site, and which of them are one page."""

import mimetypes
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

import httpx2

from kibitz.shared.formats.documents.read import SUFFIXES
from kibitz.shared.platform.errors import InvalidInputError

MAX_URL_CHARACTERS = 2000
_INDEX = re.compile(r"/index\.(html?|php)$", re.IGNORECASE)
_TRACKING = re.compile(r"(utm_\w+|gclid|fbclid|phpsessid|jsessionid|sessionid|highlight)=", re.IGNORECASE)
_PAGE_SUFFIXES = (".php", ".asp", ".aspx", ".jsp", ".xhtml", *SUFFIXES)
_URL_CHARACTERS = "%/:?@!$&'*+,;=~[]"
# Python's own table, since the system's differs from one machine to the next.
_TYPES = mimetypes.MimeTypes()


def normalised(url: str) -> str:
    """As a response spells it: the host in lower case and ASCII, and no dots in the path."""
    try:
        return str(httpx2.URL(url))
    except (httpx2.InvalidURL, UnicodeError):
        raise InvalidInputError("A site's address is malformed or too long.") from None


@lru_cache(2**16)
def own_address(site: str, url: str) -> str:
    """The URL as `site`, an origin, spells it. Empty if it is another's. `www.` and the scheme make no other site."""
    try:
        parts, own = urlsplit(url), urlsplit(site)
        hosts = {((each.hostname or "").removeprefix("www."), _port(each.port)) for each in (parts, own)}
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or len(hosts) > 1 or len(url) > MAX_URL_CHARACTERS:
        return ""
    # A server resolves these, so that the page would lie outside the path that it seems to be in.
    if ".." in unquote(parts.path).split("/"):
        return ""
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair))
    return site + quote((parts.path or "/") + f"?{query}" * bool(query), _URL_CHARACTERS, errors="replace")


def _port(port: int | None) -> int | None:
    return None if port in (80, 443) else port


def moved_to(site: str, url: str) -> str:
    """The same path on `site`. A site that is built for one address is often served at another."""
    try:
        return own_address(site, site + urlsplit(url)._replace(scheme="", netloc="").geturl())
    except ValueError:
        return ""


@lru_cache(2**16)
def page_key(url: str) -> str:
    """The same for all spellings of a page's address on one site."""
    parts = urlsplit(url)
    query = "&".join(sorted(parts.query.split("&")))
    return _INDEX.sub("", re.sub("//+", "/", unquote(parts.path))).rstrip("/") + f"?{query}" * bool(query)


def path_of(url: str) -> str:
    return unquote(urlsplit(url).path) or "/"


def suffix_of(url: str) -> str:
    return posixpath.splitext(path_of(url))[1].lower()


def is_under(url: str, folder: str) -> bool:
    return f"{path_of(url)}/".startswith(folder)


def is_media(name: str) -> bool:
    """Pictures, sound, films and fonts."""
    kind = (_TYPES.guess_type(name.lower())[0] or "").partition("/")[0]
    return kind in ("image", "audio", "video") or name.lower().endswith((".webp", ".woff", ".woff2", ".ttf", ".otf"))


def repeats_itself(url: str) -> bool:
    """As when a relative link is followed from a page that answers at every address."""
    return max(Counter(filter(None, path_of(url).split("/"))).values(), default=0) > 3


def is_next_in_series(url: str, following: str) -> bool:
    """Whether they differ only in numbers or in the query, as the pages of a calendar do."""
    return re.sub(r"[-\d]+", "", path_of(url)) == re.sub(r"[-\d]+", "", path_of(following))


def site_folder(named: str, landed: str, linked: Iterable[str], listed: Iterable[str]) -> str:
    """The path that a site lies in, from the address that the owner `named` and the page that it led to."""
    links = [path_of(link) for link in linked]
    folder = _folder_of(path_of(landed), [*links, *map(path_of, listed)])
    own, above = _closed(path_of(landed)), _closed(_INDEX.sub("", path_of(named)))
    if own == above or not folder.startswith(above):
        return folder
    # /docs/ may lead to its first chapter, which links to the others, or to one version among many, which does not.
    inside = [posixpath.dirname(link) for link in links if link.startswith(above) and not own.startswith(_closed(link))]
    return _closed(posixpath.commonpath([folder, *inside]))


def _folder_of(path: str, others: list[str]) -> str:
    """A page with nothing beneath it stands for the folder that it is in."""
    own, parent = _closed(path), _closed(posixpath.dirname(path.rstrip("/")))
    if path.lower().endswith(_PAGE_SUFFIXES):
        return parent
    has_pages = any(other.startswith(own) and _closed(_INDEX.sub("", other)) != own for other in others)
    return own if has_pages or (path == own and parent == "/") else parent


def _closed(path: str) -> str:
    return f"{path.rstrip('/')}/"
