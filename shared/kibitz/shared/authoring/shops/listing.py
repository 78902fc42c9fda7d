"""What the readers of all platforms have in common."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, JsonValue

from kibitz.shared.agents.bundle import FileEnding
from kibitz.shared.authoring.catalog.products import Product, ShopExport
from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.sites.responses import SiteError
from kibitz.shared.formats.tables.table import Row, Table

PlatformName = Literal["shopify", "woocommerce"]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]
"""A shop gives null for what is not filled in."""

_READS = 3
_LABELLED = {heading: heading for heading in ("description", "link", "image", "brand", "category")}


class ShiftedError(Exception):
    """Products were added or removed between two pages, so some may have been missed."""


@dataclass(frozen=True)
class Listing:
    export: ShopExport
    is_counted: bool
    """The shop's own count confirms that none is missing."""


@dataclass(frozen=True)
class Platform:
    name: PlatformName
    title: str
    theme_file: str
    """Where the widget's tag goes."""
    answers: Callable[[ShopClient], Awaitable[object]]
    """Raises `NotThereError` unless the shop has this platform's API."""
    listing: Callable[[ShopClient], Awaitable[Listing]]
    shop_name: Callable[[ShopClient], Awaitable[str]]
    pages: Callable[[ShopClient, Sequence[str]], Awaitable[list[str]]]
    """The addresses that may have policies and the like, given the home page's links."""

    async def read(self, client: ShopClient) -> Listing:
        for _ in range(_READS):
            with suppress(ShiftedError):
                return await self.listing(client)
        raise SiteError(f"{client.url}: its list of products changed between pages, in {_READS} reads in a row.")


def listing_of(
    client: ShopClient, products: list[Product], platform: PlatformName, currency: str, *, is_counted: bool
) -> Listing:
    # The newest first, as shops list them, and in an order that no edit changes.
    products.sort(key=lambda product: product.row.number, reverse=True)
    table = Table(client.url, [], [], "product", ending=FileEnding(after_any_row=True))
    return Listing(ShopExport(table, products, platform, currency, renamed=_LABELLED), is_counted)


def product_row(number: int, cells: Mapping[str, JsonValue]) -> Row:
    return Row(number, {heading: cell for heading, cell in cells.items() if cell})
