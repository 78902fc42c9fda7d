"""Shopify's product export: a row for each variant or picture, tied to its product by the handle."""

from kibitz.shared.authoring.catalog.cells import truth
from kibitz.shared.authoring.catalog.columns import column_meaning, columns_meaning
from kibitz.shared.authoring.catalog.variants import Product, ShopExport, ShopImporter, Variant, option_columns
from kibitz.shared.authoring.catalog.vocabulary import match
from kibitz.shared.formats.tables.table import Row, Table, heading_key

_PLACEHOLDER_OPTION = "title"  # What a product with no options has.


def read_export(table: Table) -> ShopExport | None:
    handle, options = column_meaning(table, "shop_handle"), option_columns(table)
    if not (handle and (options or table.find("Variant Price", "Variant SKU"))):
        return None
    _drop_unenforced_counts(table)
    groups: dict[str, list[Row]] = {}
    for row in table.rows:
        if not row.text(handle):
            raise table.error(row, f"“{handle}” is empty, so the row belongs to no product.")
        groups.setdefault(row.text(handle), []).append(row)
    name, price = column_meaning(table, "name"), column_meaning(table, "price")
    products = [_product(rows, name, price, options) for rows in groups.values()]
    return ShopExport(products, price, [column for column in table.columns if match("shop_internal", column)])


def _product(rows: list[Row], name: str, price: str, options: list[tuple[str, str]]) -> Product:
    main = next((row for row in rows if name in row.cells), rows[0])
    named = {main.text(key): column for key, column in options if heading_key(main.text(key)) != _PLACEHOLDER_OPTION}
    variants = [
        Variant(row, {option: row.text(column) or main.text(column) for option, column in named.items() if option})
        for row in [row for row in rows if price in row.cells] or rows  # A row with no price only adds a picture.
    ]
    return Product(main, variants)


def _drop_unenforced_counts(table: Table) -> None:
    """A variant that is not tracked, or that sells on when none are left, can be bought whatever its count."""
    tracker, policy = column_meaning(table, "shop_tracker"), column_meaning(table, "shop_policy")
    counts = columns_meaning(table, "stock")
    for row in table.rows:
        sells_anyway = row.text(policy).casefold() == "continue" or truth(row.cells.get(policy))
        if sells_anyway or (tracker and not row.text(tracker)):
            for count in counts:
                row.cells.pop(count, None)


IMPORTER = ShopImporter(read_export, needed_meanings=("shop_handle", "shop_tracker", "shop_policy"))
