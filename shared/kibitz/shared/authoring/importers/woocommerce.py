"""WooCommerce's product export: a row for each product, and one for each variation, which names its parent."""

from datetime import date, timedelta

from kibitz.shared.authoring.catalog.columns import column_meaning, columns_meaning, filled_column
from kibitz.shared.authoring.catalog.variants import Product, Sale, ShopExport, ShopImporter, Variant, option_columns
from kibitz.shared.authoring.catalog.vocabulary import match, values
from kibitz.shared.formats.tables.table import Row, Table

_PRICE = "Price"


def read_export(table: Table) -> ShopExport | None:
    if not (column_meaning(table, "shop_regular_price") and column_meaning(table, "shop_parent")):
        return None
    sales = _dated_sales(table)
    _simplify_rows(table, sales)
    attributes, visibility = option_columns(table), column_meaning(table, "shop_visibility")
    products = [
        Product(
            parent,
            [Variant(row, _options(row, parent, attributes), sales.get(row.number)) for row in variations or [parent]],
            is_hidden=parent.text(visibility) in values("unavailable"),
        )
        for parent, variations in _parents_with_variations(table)
    ]
    internal = [column for column in table.columns if match("shop_internal", column)]
    internal += [column_meaning(table, meaning) for meaning in ("shop_type", "shop_sale_price")]
    return ShopExport(products, _PRICE, internal)


def _parents_with_variations(table: Table) -> list[tuple[Row, list[Row]]]:
    parent, id_column, sku = (column_meaning(table, meaning) for meaning in ("shop_parent", "id", "sku"))
    parents: list[tuple[Row, list[Row]]] = [(row, []) for row in table.rows if parent not in row.cells]
    by_reference = {key: found for row, found in parents for key in (f"id:{row.text(id_column)}", row.text(sku))}
    for row in table.rows:
        if parent in row.cells:
            if row.text(parent) not in by_reference:
                raise table.error(row, f"its parent “{row.text(parent)}” is not in the file. Export every product.")
            by_reference[row.text(parent)].append(row)
    return parents


def _options(variation: Row, parent: Row, attributes: list[tuple[str, str]]) -> dict[str, str]:
    """A variation numbers its attributes afresh, and leaves one empty to allow any of its parent's values."""
    own = {variation.text(key): variation.text(column) for key, column in reversed(attributes) if variation.text(key)}
    return {
        name: (own.get(name) if own else variation.text(column)) or parent.text(column)
        for key, column in attributes
        if (name := parent.text(key))
    }


def _dated_sales(table: Table) -> dict[int, Sale]:
    """The sales that have a first or a last day, by the number of the row. One with an unreadable day is never on."""
    columns = filled_column(table, "shop_sale_start"), filled_column(table, "shop_sale_end")
    price = column_meaning(table, "shop_sale_price")
    sales: dict[int, Sale] = {}
    unread: list[Row] = []
    for row in table.rows:
        try:
            first, last = (date.fromisoformat(text[:10]) if (text := row.text(each)) else None for each in columns)
        except ValueError:
            unread.append(row)
            first = last = date.max
        if (first or last) and price in row.cells:
            ends = last + timedelta(days=1) if last and last < date.max else date.max
            sales[row.number] = Sale(row.cells[price], first or date.min, ends)
    if unread:
        table.warn(unread, "a day of the sale is not written as 2030-01-31, so the regular price is used")
    return sales


def _simplify_rows(table: Table, dated_sales: dict[int, Sale]) -> None:
    """Leaves each row one price, one description and one stock value."""
    regular, sale = column_meaning(table, "shop_regular_price"), column_meaning(table, "shop_sale_price")
    description, short = column_meaning(table, "description"), column_meaning(table, "shop_short_description")
    stock = columns_meaning(table, "stock")
    for row in table.rows:
        cells = row.cells
        if sale in cells and row.number not in dated_sales:
            cells[_PRICE] = cells[sale]
        elif regular in cells:
            cells[_PRICE] = cells[regular] if sale in cells else cells.pop(regular)
        if description not in cells and short in cells:
            cells[description] = cells.pop(short)
        for count in [column for column in stock if column in cells][1:]:
            del cells[count]  # The flag before it already allows for back orders.


IMPORTER = ShopImporter(read_export, needed_meanings=("shop_parent", "shop_visibility"))
