"""A shop's products and variants, as every shop importer gives them, and their folding into one row a product."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date

from pydantic import JsonValue

from kibitz.shared.agents.agent import Layout
from kibitz.shared.authoring.catalog.cells import as_text
from kibitz.shared.authoring.catalog.columns import column_meaning, means
from kibitz.shared.authoring.catalog.numbers import decimal_mark, is_number, to_number
from kibitz.shared.authoring.catalog.stock import is_offered, stock_columns
from kibitz.shared.authoring.catalog.vocabulary import match
from kibitz.shared.formats.tables.table import Row, Table

LaterPrices = dict[int, dict[date, JsonValue]]
"""By the number of a product's row, its price from each day on which a sale starts or ends."""

_IN_STOCK = "In stock"


@dataclass(frozen=True)
class Sale:
    price: JsonValue
    starts: date
    ends: date
    """The first day without it."""


@dataclass(frozen=True)
class Variant:
    row: Row
    """Its price, and any SKU and stock under headings that a catalog knows."""
    options: dict[str, str] = field(default_factory=dict)
    """By name, such as Size. Several values are separated by a comma and a space."""
    sale: Sale | None = None


@dataclass(frozen=True)
class Product:
    row: Row
    variants: list[Variant]
    is_hidden: bool = False


@dataclass(frozen=True)
class ShopExport:
    products: list[Product]
    price_column: str
    internal_columns: list[str]
    """Left out of the catalog, unless the manifest names them."""


@dataclass(frozen=True)
class ShopImporter:
    read: Callable[[Table], ShopExport | None]
    """Gives None for a table that is not in its format."""
    needed_meanings: tuple[str, ...] = ()
    """Hidden columns of a workbook are dropped, except those with these keys of `[headings]` in `catalog.toml`."""


def option_columns(table: Table) -> list[tuple[str, str]]:
    """Pairs of a numbered column that names an option, such as `Option1 Name`, and the one with its values."""
    names, listed = (
        {found[1]: column for column in table.columns if (found := match(pattern, column))}
        for pattern in ("option_name", "option_value")
    )
    return [(names[number], listed[number]) for number in names if number in listed]


def fold_variants(table: Table, export: ShopExport, layout: Layout) -> tuple[Table, LaterPrices]:
    """One row for each product, with every SKU, and the options and prices of the variants that can be bought."""
    of_variants = table.with_rows([variant.row for product in export.products for variant in product.variants])
    stock, sku = stock_columns(of_variants, layout.stock), column_meaning(of_variants, "sku")
    listed = [column for column in stock if means(column, "listed")]
    in_stock = table.find(layout.stock or "") or _IN_STOCK
    later: LaterPrices = {}
    for product in export.products:
        offered = [variant for variant in product.variants if is_offered(variant.row, stock)]
        shown = offered or product.variants
        days = {day for each in shown if each.sale for day in (each.sale.starts, each.sale.ends)} - {date.max}
        later[product.row.number] = {day: _price_range(shown, export.price_column, day) for day in days}
        merged = {
            **_options(shown),
            export.price_column: _price_range(shown, export.price_column),
            sku: _one_or_all(row.text(sku) for row in (product.row, *(each.row for each in product.variants))),
            in_stock: bool(offered) and is_offered(product.row, listed) and not product.is_hidden,
        }
        product.row.cells.update({column: cell for column, cell in merged.items() if column and cell not in (None, [])})
    kept = {in_stock, *(table.find(name) for name in (*layout.public, *layout.roles.model_dump().values()) if name)}
    rows = [product.row for product in export.products]
    return table.with_rows(rows, without={*export.internal_columns, *stock} - kept), later


def _options(variants: list[Variant]) -> dict[str, JsonValue]:
    options: dict[str, dict[str, None]] = {}
    for variant in variants:
        for name, text in variant.options.items():
            options.setdefault(name, {}).update((part.strip(), None) for part in text.split(", ") if part)
    return {name: list(choices) for name, choices in options.items()}


def _price_range(variants: list[Variant], column: str, day: date | None = None) -> JsonValue:
    """With the sales that are on that day, if a day is given."""
    prices = (
        sale.price if day and (sale := each.sale) and sale.starts <= day < sale.ends else each.row.cells.get(column)
        for each in variants
    )
    cells: list[JsonValue] = [price for price in prices if price is not None]
    if all(cell == cells[0] for cell in cells):
        return next(iter(cells), None)
    mark = decimal_mark(cells) or "."
    amounts = sorted(filter(is_number, cells), key=lambda cell: to_number(cell, mark))
    if len(amounts) > 1 and amounts[0] != amounts[-1]:
        return f"{as_text(amounts[0])} - {as_text(amounts[-1])}"
    return cells[0]


def _one_or_all(texts: Iterable[str]) -> JsonValue:
    # Exports put an apostrophe before what a spreadsheet would take for a number or a formula.
    distinct: list[JsonValue] = list(dict.fromkeys(text.removeprefix("'") for text in texts if text))
    return distinct[0] if len(distinct) == 1 else distinct
