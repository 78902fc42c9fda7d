"""WooCommerce's Store API, and the pages of the WordPress around it."""

import html
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Annotated, Literal, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from kibitz.shared.authoring.catalog.products import Product, Variant
from kibitz.shared.authoring.catalog.vocabulary import values
from kibitz.shared.authoring.importers.woocommerce import NOT_IN_A_CART
from kibitz.shared.authoring.shops.client import ShopClient
from kibitz.shared.authoring.shops.listing import Listing, Platform, ShiftedError, Text, listing_of, product_row
from kibitz.shared.authoring.sites.responses import LockedError, NotThereError, SiteError
from kibitz.shared.language.text import words

Answer = TypeVar("Answer")

_PRODUCTS = "/wc/store/v1/products"
_PAGE_SIZE = "100"
_INCLUDED = re.compile(r"[?&]include=([\d,]+)")


class _Term(BaseModel, coerce_numbers_to_str=True):
    name: str
    slug: str = ""


class _Attribute(BaseModel):
    name: str
    terms: list[_Term] = []


class _Choice(BaseModel, coerce_numbers_to_str=True):
    name: Text = ""
    value: str | None = None
    """A term's slug. None allows any."""


class _Variation(BaseModel):
    id: int
    attributes: list[_Choice] = []


class _Image(BaseModel):
    src: str


class _Link(BaseModel):
    href: str


class _Links(BaseModel):
    cross_sells: list[_Link] = []


class _Prices(BaseModel):
    """In minor units, such as cents."""

    price: float | Literal[""] | None = None
    regular_price: float | Literal[""] | None = None
    currency_code: Text = ""
    currency_minor_unit: Annotated[int, Field(ge=0, le=18)]

    def amount(self, minor: float | Literal[""] | None) -> float | None:
        return minor / 10**self.currency_minor_unit if isinstance(minor, float) else None


class _Product(BaseModel):
    id: int
    name: str
    prices: _Prices
    type: str = "simple"
    permalink: Text = ""
    sku: Text = ""
    short_description: Text = ""
    description: Text = ""
    average_rating: float | Literal[""] = 0
    images: list[_Image] = []
    categories: list[_Term] = []
    tags: list[_Term] = []
    brands: list[_Term] = []
    attributes: list[_Attribute] = []
    variations: list[_Variation] = []
    is_purchasable: bool = True
    is_in_stock: bool | None = None
    is_password_protected: bool = False
    links: _Links = Field(_Links(), alias="_links")


class _Site(BaseModel):
    name: Text = ""


class _Page(BaseModel):
    slug: str
    link: str


_LIST, _SITE, _PAGES = TypeAdapter(list[_Product]), TypeAdapter(_Site), TypeAdapter(list[_Page])


class _Api:
    """A WordPress with plain permalinks has no `/wp-json`, and takes the route as a parameter."""

    def __init__(self, client: ShopClient) -> None:
        self._client = client
        self._has_paths: bool | None = None

    async def get(self, route: str, form: TypeAdapter[Answer], **query: str) -> tuple[Answer, Mapping[str, str]]:
        if self._has_paths is not False:
            try:
                answer = await self._client.json(f"/wp-json{route}", form, query)
            except NotThereError:
                if self._has_paths:
                    raise
                self._has_paths = False
            else:
                self._has_paths = True
                return answer
        return await self._client.json("/", form, {"rest_route": route, **query})

    async def products(self, **query: str) -> tuple[dict[int, _Product], bool]:
        """By id, and whether the shop's count confirms them."""
        found: dict[int, _Product] = {}
        totals: set[str | None] = set()
        for number in map(str, count(1)):
            page, headers = await self.get(
                _PRODUCTS, _LIST, per_page=_PAGE_SIZE, page=number, orderby="id", order="desc", **query
            )
            totals.add(headers.get("X-WP-Total"))
            if len(totals) > 1 or any(each.id in found for each in page):
                raise ShiftedError
            found |= {each.id: each for each in page}
            last = headers.get("X-WP-TotalPages")
            if not page and last and last.isdecimal() and int(number) <= int(last):
                raise SiteError(f"{self._client.url}: it is cut off, for page {number} of {last} has no products.")
            if number == last or not page:
                break
        return found, totals == {str(len(found))}


async def _answers(client: ShopClient) -> None:
    await _Api(client).get(_PRODUCTS, _LIST, per_page="1")


async def _listing(client: ShopClient) -> Listing:
    api = _Api(client)
    # Unless it is asked not to, the API also lists what the owner has hidden.
    parents, is_counted = await api.products(catalog_visibility="visible")
    variations: dict[int, _Product] = {}
    if any(parent.variations for parent in parents.values()):
        variations, _ = await api.products(type="variation")
    products = [_product(parent, variations) for parent in parents.values() if not parent.is_password_protected]
    currency = next((parent.prices.currency_code for parent in parents.values()), "")
    return listing_of(client, products, "woocommerce", currency, is_counted=is_counted)


def _product(parent: _Product, variations: Mapping[int, _Product]) -> Product:
    cells: dict[str, JsonValue] = {
        "ID": str(parent.id),
        "Name": parent.name,
        "SKU": html.unescape(parent.sku),
        "description": parent.description or parent.short_description,
        "Short description": parent.description and parent.short_description,
        "brand": ", ".join(term.name for term in parent.brands),
        "Categories": [term.name for term in parent.categories],
        "Tags": [term.name for term in parent.tags],
        "Rating": parent.average_rating,
        "image": parent.images[0].src if parent.images else "",
        "link": parent.permalink,
    }
    names = {each.name: {term.slug: term.name for term in each.terms} for each in parent.attributes}
    variants = [
        _variant(variations[each.id], {it.name: _option(it, names) for it in each.attributes if it.name})
        for each in parent.variations
        if each.id in variations
    ]
    if not variants:
        variants = [_variant(parent, {})]
        if parent.type == "variable":
            variants[0].in_stock, variants[0].shop_id = False, ""
    attributes = {name: list(terms.values()) for name, terms in names.items()}
    cross_sells = [ids for link in parent.links.cross_sells for ids in _INCLUDED.findall(unquote(link.href))]
    return Product(product_row(parent.id, cells), variants, attributes, re.findall(r"\d+", " ".join(cross_sells)))


def _option(choice: _Choice, names: Mapping[str, Mapping[str, str]]) -> str:
    return names.get(choice.name, {}).get(choice.value or "", choice.value or "")


def _variant(product: _Product, options: dict[str, str]) -> Variant:
    prices, is_in_a_cart = product.prices, product.type not in NOT_IN_A_CART
    # One that has no price is listed at 0, and cannot be bought.
    price = prices.amount(prices.price if product.is_purchasable else prices.price or None)
    return Variant(
        options,
        price,
        prices.amount(prices.regular_price),
        sku=html.unescape(product.sku),
        in_stock=product.is_in_stock,
        image=product.images[0].src if options and product.images else "",
        shop_id=str(product.id) if is_in_a_cart and product.is_purchasable else "",
    )


async def _shop_name(client: ShopClient) -> str:
    return html.unescape((await _Api(client).get("/", _SITE, _fields="name"))[0].name)


async def _pages(client: ShopClient, links: Sequence[str]) -> list[str]:
    """A page that the home page does not link to may be meant for few, so its name must say that it is a policy."""
    pages: list[_Page] = []
    with suppress(NotThereError, LockedError):
        pages, _ = await _Api(client).get("/wp/v2/pages", _PAGES, per_page=_PAGE_SIZE, _fields="slug,link")
    named = [(page.slug, page.link) for page in pages] or [(urlsplit(link).path, link) for link in links]
    policies = [link for name, link in named if values("policy_word").intersection(words(name.replace("_", " ")))]
    return [*policies, *(page.link for page in pages if page.link in links)]


PLATFORM = Platform("woocommerce", "WooCommerce", "your theme's footer", _answers, _listing, _shop_name, _pages)
