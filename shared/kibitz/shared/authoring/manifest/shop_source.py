"""Reads the shop that a manifest's `catalog.items` names, and its pages."""

import time

from kibitz.shared.agents.knowledge import Section
from kibitz.shared.authoring.manifest.sources import SyncState, run_blocking
from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.shops.listing import Listing
from kibitz.shared.authoring.shops.pages import page_sections
from kibitz.shared.authoring.shops.platforms import PLATFORMS
from kibitz.shared.authoring.sites.responses import SiteError


def read_shop(platform: str, url: str, state: SyncState) -> Listing:
    listing, state.listing = state.listing, None
    try:
        return listing or run_blocking(PLATFORMS[platform].read(ShopClient(url)))
    except SiteError as error:
        state.wait_seconds = error.wait_seconds
        raise


def read_shop_page(url: str, shop_url: str, refresh_seconds: float, state: SyncState) -> list[Section]:
    """Products are read far more often than pages need to be."""
    page = state.pages.get(url)
    if page is None or time.monotonic() - page[0] >= refresh_seconds:
        fetched = run_blocking(ShopClient(shop_url, is_patient=False).get(url))
        page = state.pages[url] = time.monotonic(), page_sections(url, fetched)
    return page[1]
