"""`search_catalog`, `lookup_catalog` and `get_product`."""

from collections.abc import Sequence
from typing import Any

from kibitz.contracts.v1.retrieval_pb2 import LookUpProductsRequest, Product, ProductFilter, SearchProductsRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.gateway.http.mcp.tool import MAX_PAGE, Json, ServedAgent, Tool
from kibitz.gateway.http.mcp.ucp.envelope import LOOKUP, SEARCH, failure, message, response
from kibitz.gateway.http.mcp.ucp.money import NO_CURRENCY, in_major_units
from kibitz.gateway.http.mcp.ucp.products import options_of, product_json, remarks, selections
from kibitz.gateway.http.mcp.ucp.queries import search_for
from kibitz.gateway.http.mcp.ucp.requests import Call, Detail, Filtered, Lookup, Search
from kibitz.gateway.http.mcp.ucp.selection import effective_selection, having, options_with_signals
from kibitz.shared.agents.agent import Agent
from kibitz.shared.platform.storable import storable

MAX_VARIANTS_IN_SEARCH = 10

_NO_CURRENCY = (
    "The shop does not name its currency. Amounts are in hundredths, and `metadata.price` is as it writes it."
)


async def search_catalog(served: ServedAgent, call: Call[Search]) -> Json:
    """Searches the shop for products that can be bought now, the best first.

    Write `query` as a shopper would: "black helmet in medium under $100". Each product comes with the variants that
    fit. Amounts are in the currency's minor units.
    """
    asked, currency = call.catalog, _currency(served)
    wanted, messages = _filter(asked, currency)
    offset, limit = int(asked.pagination.cursor or 0), min(asked.pagination.limit, MAX_PAGE)
    request = SearchProductsRequest(search=await search_for(served, asked.query, limit), filter=wanted, offset=offset)
    found = await served.runtime.client(RetrievalClient).search_products(request)
    for value in found.unconverted:
        messages.append(message("warning", "filter_ignored", f"“{value}” is in another currency, and is not applied."))
    shown = [product_json(each, each.passing[:MAX_VARIANTS_IN_SEARCH], currency) for each in found.products]
    has_more = offset + limit < found.total
    pagination = {"has_next_page": has_more, "total_count": found.total}
    return response(
        SEARCH,
        [*messages, *_remarks(found.products, shown, currency)],
        products=shown,
        pagination=pagination | ({"cursor": str(offset + limit)} if has_more else {}),
    )


async def lookup_catalog(served: ServedAgent, call: Call[Lookup]) -> Json:
    """Finds products by product id, variant id or SKU, sold out or not. A variant's `inputs` say which led to it."""
    currency = _currency(served)
    found, messages = await _look_up(served, call.catalog.ids, call.catalog)
    known = {given for product in found for given in product.inputs}
    known |= {given for product in found for each in product.variants for given in each.inputs}
    messages += [message("info", "not_found", given) for given in dict.fromkeys(call.catalog.ids) if given not in known]
    products, shown = [], []
    for product in found:
        if inputs := {place: own for place in product.passing if (own := _inputs(product, place))}:
            products.append(product)
            shown.append(product_json(product, inputs, currency))
            for variant, own in zip(shown[-1]["variants"], inputs.values(), strict=True):
                variant["inputs"] = own
    return response(LOOKUP, [*messages, *_remarks(products, shown, currency)], products=shown)


async def get_product(served: ServedAgent, call: Call[Detail]) -> Json:
    """Gives one product in full, with the variants that have the `selected` options, and which values are available."""
    asked, currency = call.catalog, _currency(served)
    found, messages = await _look_up(served, [asked.id], asked)
    if not found:
        return failure(LOOKUP, "not_found", f"There is no product or variant {asked.id}.", "unrecoverable")
    product = found[0]
    named = [place for place, each in enumerate(product.variants) if each.inputs][:1]
    if named:
        selected = options_of(product.variants[named[0]].variant)
    else:
        selected = effective_selection(product, asked.selected, asked.preferences, served.agent.language)
    places = having(product, selected, product.passing)
    if not places or not set(named) <= set(places):
        return failure(LOOKUP, "not_found", f"No such variant of {asked.id} passes the filters.", "recoverable")
    if not (named or asked.selected):
        selected = options_of(product.variants[places[0]].variant)
        places = having(product, selected, places)
    shown = product_json(product, dict.fromkeys([*named, *places]), currency)
    if options := options_with_signals(product, selected):
        shown |= {"options": options, "selected": selections(selected)}
    return response(LOOKUP, [*messages, *_remarks([product], [shown], currency, "$.product")], product=shown)


async def _look_up(served: ServedAgent, ids: Sequence[str], asked: Filtered) -> tuple[Sequence[Product], list[Json]]:
    wanted, messages = _filter(asked, _currency(served))
    request = LookUpProductsRequest(agent=served.ref, ids=ids, filter=wanted)
    return (await served.runtime.client(RetrievalClient).look_up_products(request)).products, messages


def _inputs(product: Product, place: int) -> list[Json]:
    featured = product.inputs if place == product.passing[0] else []
    by_match = {"exact": product.variants[place].inputs, "featured": featured}
    return [{"id": given, "match": match} for match, own in by_match.items() for given in own]


def _currency(served: ServedAgent) -> str:
    return (served.agent.catalog.shop.currency if served.agent.catalog else "") or NO_CURRENCY


def _filter(asked: Filtered, currency: str) -> tuple[ProductFilter, list[Json]]:
    """With a warning for each filter that is not applied."""
    filters, theirs = asked.filters, asked.context.currency.upper()
    ignored = []
    if others := filters.model_extra:
        ignored.append(
            f"Only `categories` and `price` filter. Say this in `query`: {storable(', '.join(others)[:200])}."
        )
    least, most = (in_major_units(bound, currency) for bound in (filters.price.min, filters.price.max))
    if theirs and currency not in (theirs, NO_CURRENCY) and (least, most) != (None, None):
        ignored.append(f"The price filter is in {theirs[:10]}, and is not applied. Prices here are in {currency}.")
        least = most = None
    wanted = ProductFilter(categories=filters.categories, least_price=least, most_price=most)
    return wanted, [message("warning", "filter_ignored", text) for text in ignored]


def _remarks(
    products: Sequence[Product], shown: Sequence[Json], currency: str, path: str = "$.products[{}]"
) -> list[Json]:
    own = [each for at, product in enumerate(products) for each in remarks(product, shown[at], path.format(at))]
    has_amounts = any(each["price_range"]["max"]["amount"] for each in shown)
    return (
        [message("warning", "currency_unknown", _NO_CURRENCY), *own] if currency == NO_CURRENCY and has_amounts else own
    )


def _has_catalog(agent: Agent) -> bool:
    return agent.catalog is not None


TOOLS: list[Tool[Any]] = [
    Tool(search_catalog, Call[Search], _has_catalog),
    Tool(lookup_catalog, Call[Lookup], _has_catalog),
    Tool(get_product, Call[Detail], _has_catalog),
]
