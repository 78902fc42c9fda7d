"""A Shopify storefront's `/products.json`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal
from urllib.parse import quote

from pydantic import JsonValue, TypeAdapter
from pydantic.dataclasses import dataclass

from kibitz.shared.authoring.catalog.products import Product, Variant
from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.shops.listing import Listing, Platform, ShiftedError, Text, listing_of, product_row
from kibitz.shared.authoring.sites.responses import MissingError, SiteError

MAX_PRODUCTS = 25_000
"""Shopify serves no page beyond them."""
_PAGE_SIZE = 250
_NO_OPTIONS = {"Title": "Default Title"}
_POLICIES = (
    *("shipping-policy", "refund-policy", "contact-information", "terms-of-service", "privacy-policy"),
    *("subscription-policy", "legal-notice"),
)


@dataclass(slots=True)
class _Image:
    src: str


@dataclass(slots=True)
class _Option:
    name: str


@dataclass(slots=True)
class _Variant:
    id: int
    price: float
    compare_at_price: float | Literal[""] | None = None
    available: bool | None = None
    sku: str | None = None
    option1: str | None = None
    option2: str | None = None
    option3: str | None = None
    featured_image: _Image | None = None


@dataclass(slots=True)
class _Product:
    id: int
    handle: str
    title: str
    variants: list[_Variant]
    body_html: Text = ""
    vendor: Text = ""
    product_type: Text = ""
    tags: tuple[str, ...] | str = ()
    options: tuple[_Option, ...] = ()
    images: tuple[_Image, ...] = ()


@dataclass
class _Page:
    products: list[_Product]


@dataclass
class _Facts:
    """Of `/meta.json`. `/cart.js` has the currency too."""

    name: Text = ""
    currency: Text = ""
    published_products_count: int | None = None


_PAGE, _FACTS = TypeAdapter(_Page), TypeAdapter(_Facts)


async def _page(client: ShopClient, number: int = 1, size: int = 1) -> list[_Product]:
    page, _ = await client.json("/products.json", _PAGE, {"limit": str(size), "page": str(number)})
    return page.products


async def _facts(client: ShopClient, path: str = "/meta.json") -> _Facts:
    with suppress(MissingError):
        return (await client.json(path, _FACTS))[0]
    return _Facts()


async def _listing(client: ShopClient) -> Listing:
    facts = await _facts(client)
    count = facts.published_products_count
    if count and count > MAX_PRODUCTS:
        raise _too_many(client)
    products = await _products(client, count)
    if count is not None and (await _facts(client)).published_products_count != count:
        raise ShiftedError
    if count and len(products) < count and len(products) % _PAGE_SIZE == 0:
        raise SiteError(
            f"{client.url}: it is cut off, for its pages end after {len(products):,} of {count:,} products."
        )
    # The count may include products that this visitor's market lacks, so two reads that agree will do.
    if len(products) != count and products.keys() != (await _products(client, count)).keys():
        raise ShiftedError
    # A shop with several markets may show prices in the visitor's currency, which is that of their cart.
    currency = (await _facts(client, "/cart.js")).currency or facts.currency
    sold = [product for product in products.values() if product.variants]
    return listing_of(client, sold, "shopify", currency, is_counted=len(products) == count)


async def _products(client: ShopClient, count: int | None) -> dict[int, Product]:
    products: dict[int, Product] = {}
    for number in range(1, MAX_PRODUCTS // _PAGE_SIZE + 1):
        if not (page := await _page(client, number, _PAGE_SIZE)):
            return products
        if any(each.id in products for each in page):
            raise ShiftedError
        products |= {each.id: _product(each, client.url) for each in page}
    if len(products) != count:
        raise _too_many(client)
    return products


def _too_many(client: ShopClient) -> SiteError:
    return SiteError(f"{client.url}: Shopify lists at most {MAX_PRODUCTS:,} products. Use an export or a feed.")


def _product(product: _Product, url: str) -> Product:
    tags = product.tags.split(", ") if isinstance(product.tags, str) else product.tags
    cells: dict[str, JsonValue] = {
        "Handle": product.handle,
        "Title": product.title,
        "description": product.body_html,
        "brand": product.vendor,
        "Type": product.product_type,
        "Tags": list(filter(None, tags)),
        "image": product.images[0].src if product.images else "",
        "link": f"{url}/products/{quote(product.handle, safe='')}",
    }
    names = [option.name for option in product.options]
    return Product(product_row(product.id, cells), [_variant(variant, names) for variant in product.variants])


def _variant(variant: _Variant, names: Sequence[str]) -> Variant:
    values = variant.option1, variant.option2, variant.option3
    options = {name: value for name, value in zip(names, values, strict=False) if value}
    return Variant(
        {} if options == _NO_OPTIONS else options,
        variant.price,
        variant.compare_at_price or None,
        sku=variant.sku or "",
        in_stock=variant.available,
        image=variant.featured_image.src if variant.featured_image else "",
        shop_id=str(variant.id),
    )


async def _shop_name(client: ShopClient) -> str:
    return (await _facts(client)).name


async def _pages(client: ShopClient, links: Sequence[str]) -> list[str]:
    linked = [link for link in links if link.startswith((f"{client.url}/pages/", f"{client.url}/policies/"))]
    return [*(f"{client.url}/policies/{name}" for name in _POLICIES), *linked]


PLATFORM = Platform("shopify", "Shopify", "your theme's layout/theme.liquid", _page, _listing, _shop_name, _pages)
