"""The part of `kibitz init` that is particular to a shop's address."""

import html
import re
import secrets
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from kibitz.gateway.auth import has_keys, is_loopback
from kibitz.shared.authoring.manifest.sources import is_url, run_blocking
from kibitz.shared.authoring.shops.discovery import FoundShop, discover
from kibitz.shared.authoring.sites.responses import SiteError
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings

_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods", ".xml", ".rss")
_BARE_HOST = re.compile(r"((?:[\w-]+\.)+[\w-]+|localhost)(?::\d+)?(?:/\S*)?")
_LOCAL_ADDRESS = "http://127.0.0.1:8000"


def find_shop(reference: str) -> FoundShop | None:
    """None for a file, and for the URL of one."""
    try:
        if is_url(reference):
            path = PurePosixPath(urlsplit(reference).path)
            is_file = path.suffix.lower() in _FILE_SUFFIXES and path.name != "products.json"
            return None if is_file else run_blocking(discover(reference))
    except ValueError as error:
        raise InvalidInputError(f"The address is malformed ({error}).") from error
    bare = _BARE_HOST.fullmatch(reference)
    if not bare or reference.lower().endswith(_FILE_SUFFIXES) or Path(reference.partition("/")[0]).exists():
        return None
    try:
        return run_blocking(discover(f"{'http' if is_loopback(bare[1]) else 'https'}://{reference}"))
    except SiteError as error:
        raise InvalidInputError(f"There is no file {reference}, so it was taken for an address. {error}") from error


def agent_name_for(shop: FoundShop) -> str:
    label = (urlsplit(shop.url).hostname or "").removeprefix("www.").partition(".")[0]
    return label if label[:1].isalpha() and label != "localhost" else "shop"


def going_live(shop: FoundShop, manifest: Path) -> Iterator[str]:
    """What is left for the owner to do."""
    settings, serve = Settings.read(), f"kibitz serve {shlex.quote(str(manifest))}"
    address = (settings.public_url or _LOCAL_ADDRESS).rstrip("/")
    tag = f'<script src="{html.escape(address)}/widget.js" data-agent="{html.escape(manifest.stem)}" async></script>'
    yield f"\nStart it, and it keeps in step with the shop:\n  {serve}"
    yield f"\nPut this before </body> in {shop.platform.theme_file}:\n  {tag}"
    missing = [] if has_keys(settings) else [f"KIBITZ_ADMIN_KEYS={secrets.token_urlsafe(24)}"]
    missing += [] if settings.public_url else ["KIBITZ_PUBLIC_URL=https://YOUR-ADDRESS"]
    if missing:
        yield f"\nSo far, only this machine can chat. For visitors, put an HTTPS proxy before {_LOCAL_ADDRESS},"
        yield "use its address in the tag, and add to .env before you start:"
        yield from (f"  {line}" for line in missing)
