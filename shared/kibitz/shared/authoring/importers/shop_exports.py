"""Shopify and WooCommerce give each variant of a product a row. This folds them into one row a product."""

from collections.abc import Iterable
from datetime import date

from pydantic import JsonValue

from kibitz.shared.agents.agent import Layout
from kibitz.shared.authoring.catalog.cells import as_text, truth
from kibitz.shared.authoring.catalog.columns import columns_meaning, means
from kibitz.shared.authoring.catalog.numbers import decimal_mark, is_number, to_number
from kibitz.shared.authoring.catalog.price_changes import Sale, dated_sales
from kibitz.shared.authoring.catalog.stock import is_offered, stock_columns
from kibitz.shared.authoring.catalog.vocabulary import match, values
from kibitz.shared.formats.tables.table import Row, Table, heading_key

Product = tuple[Row, list[Row]]
"""A product's own row, and the rows of what can be bought."""
LaterPrices = dict[int, dict[date, JsonValue]]
"""By the number of a product's row, its price from each day on which a sale starts or ends."""

_IN_STOCK = "In stock"
_PRICE = "Price"


def fold_shop_export(table: Table, layout: Layout) -> tuple[Table, LaterPrices]:
    """Any other table is returned as it is."""
    options = _option_columns(table)
    sales: dict[int, Sale] = {}
    if _column(table, "shop_handle") and (options or table.find("Variant Price", "Variant SKU")):
        products, price = _shopify_products(table), _column(table, "price")
        spent = []
    elif all(_column(table, meaning) for meaning in ("shop_regular_price", "shop_parent")):
        sales = dated_sales(table)
        products, price = _woocommerce_products(table, sales), _PRICE
        spent = [_column(table, meaning) for meaning in ("shop_type", "shop_sale_price")]
    else:
        return table, {}
    stock = stock_columns(table, layout.stock)
    in_stock = table.find(layout.stock or "") or _IN_STOCK
    hidden = _column(table, "shop_visibility")
    sku, sale_price = _column(table, "sku"), _column(table, "shop_sale_price")
    later: LaterPrices = {}
    for product, variants in products:
        offered = [variant for variant in variants if is_offered(variant, stock)]
        withdrawn = not is_offered(product, [column for column in stock if means(column, "listed")])
        withdrawn |= product.text(hidden) in values("unavailable")
        if prices := _later_prices(offered or variants, sales, sale_price):
            later[product.number] = prices
        merged = {
            **_options(product, offered or variants, options),
            price: _price_range(offered or variants, price),
            sku: _one_or_all(row.text(sku) for row in (product, *variants)),
            in_stock: bool(offered) and not withdrawn,
        }
        product.cells.update({column: cell for column, cell in merged.items() if column and cell not in (None, [])})
    kept = {in_stock, *(table.find(name) for name in (*layout.public, *layout.roles.model_dump().values()) if name)}
    internal = [column for column in table.columns if match("shop_internal", column)]
    return table.with_rows([product for product, _ in products], without={*internal, *stock, *spent} - kept), later


def _column(table: Table, meaning: str) -> str:
    return next(iter(columns_meaning(table, meaning)), "")


def _shopify_products(table: Table) -> list[Product]:
    handle, price = _column(table, "shop_handle"), _column(table, "price")
    tracker, policy = _column(table, "shop_tracker"), _column(table, "shop_policy")
    counts, name = columns_meaning(table, "stock"), _column(table, "name")
    groups: dict[str, list[Row]] = {}
    for row in table.rows:
        if not row.text(handle):
            raise table.error(row, f"“{handle}” is empty, so the row belongs to no product.")
        groups.setdefault(row.text(handle), []).append(row)
        sells_anyway = row.text(policy).casefold() == "continue" or truth(row.cells.get(policy))
        if sells_anyway or (tracker and not row.text(tracker)):
            for count in counts:
                row.cells.pop(count, None)
    # A row with no price only adds a picture.
    return [
        (next((row for row in rows if name in row.cells), rows[0]), [row for row in rows if price in row.cells] or rows)
        for rows in groups.values()
    ]


def _woocommerce_products(table: Table, sales: dict[int, Sale]) -> list[Product]:
    parent, id_column, sku = (_column(table, meaning) for meaning in ("shop_parent", "id", "sku"))
    _simplify_woocommerce_rows(table, sales)
    products: list[Product] = [(row, []) for row in table.rows if parent not in row.cells]
    by_reference = {key: found for row, found in products for key in (f"id:{row.text(id_column)}", row.text(sku))}
    for row in table.rows:
        if parent in row.cells:
            if row.text(parent) not in by_reference:
                raise table.error(row, f"its parent “{row.text(parent)}” is not in the file. Export every product.")
            by_reference[row.text(parent)].append(row)
    return [(row, variants or [row]) for row, variants in products]


def _simplify_woocommerce_rows(table: Table, sales: dict[int, Sale]) -> None:
    """Leaves each row one price, one description and one word on stock."""
    regular, sale = _column(table, "shop_regular_price"), _column(table, "shop_sale_price")
    description, short = _column(table, "description"), _column(table, "shop_short_description")
    stock = columns_meaning(table, "stock")
    for row in table.rows:
        cells = row.cells
        if sale in cells and row.number not in sales:
            cells[_PRICE] = cells[sale]
        elif regular in cells:
            cells[_PRICE] = cells[regular] if sale in cells else cells.pop(regular)
        if description not in cells and short in cells:
            cells[description] = cells.pop(short)
        for count in [column for column in stock if column in cells][1:]:
            del cells[count]  # The flag before it already allows for back orders.


def _later_prices(variants: list[Row], sales: dict[int, Sale], sale_price: str) -> dict[date, JsonValue]:
    own = {row.number: sales[row.number] for row in variants if row.number in sales and sale_price in row.cells}

    def on(day: date, row: Row) -> Row:
        is_on = (sale := own.get(row.number)) and sale.starts <= day < sale.ends
        return Row(row.number, {_PRICE: row.cells[sale_price]}) if is_on else row

    days = {day for sale in own.values() for day in (sale.starts, sale.ends)} - {date.max}
    return {day: _price_range([on(day, row) for row in variants], _PRICE) for day in days}


def _option_columns(table: Table) -> list[tuple[str, str]]:
    """Pairs of the column that names an option, such as Size, and the one with its values."""
    names, listed = (
        {found[1]: column for column in table.columns if (found := match(pattern, column))}
        for pattern in ("option_name", "option_value")
    )
    return [(names[number], listed[number]) for number in names if number in listed]


def _options(product: Row, variants: list[Row], columns: list[tuple[str, str]]) -> dict[str, JsonValue]:
    options: dict[str, JsonValue] = {}
    for name_column, own_column in columns:
        name = product.text(name_column)
        if not name or heading_key(name) == "title":  # Shopify's placeholder for a product with no options.
            continue
        texts = []
        for variant in variants:
            # WooCommerce numbers a variation's attributes afresh, and leaves one empty to allow any value.
            column = next((value for key, value in columns if variant.text(key) == name), None)
            column = column or (None if any(key in variant.cells for key, _ in columns) else own_column)
            texts.append(variant.text(column) or product.text(own_column))
        options[name] = list(dict.fromkeys(part.strip() for text in texts for part in text.split(", ") if part))
    return options


def _price_range(variants: list[Row], column: str) -> JsonValue:
    cells = [variant.cells[column] for variant in variants if column in variant.cells]
    amounts = sorted(filter(is_number, cells), key=lambda cell: to_number(cell, decimal_mark(cells) or "."))
    if len(amounts) > 1 and amounts[0] != amounts[-1]:
        return f"{as_text(amounts[0])} - {as_text(amounts[-1])}"
    return next(iter(cells), None)


def _one_or_all(texts: Iterable[str]) -> JsonValue:
    # Shopify puts an apostrophe before digits, for spreadsheets.
    distinct: list[JsonValue] = list(dict.fromkeys(text.removeprefix("'") for text in texts if text))
    return distinct[0] if len(distinct) == 1 else distinct
