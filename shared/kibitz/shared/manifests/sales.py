"""WooCommerce's sales, which may have a first and a last day."""

from datetime import date, datetime, time, timedelta

from kibitz.shared.manifests.columns import filled_column
from kibitz.shared.tables.table import Row, Table


def sale_columns(table: Table) -> tuple[str | None, str | None]:
    """Of the first and the last day, where any row has one."""
    return filled_column(table, "shop_sale_start"), filled_column(table, "shop_sale_end")


def rows_on_sale(table: Table, today: date | None) -> set[int]:
    """The numbers of those whose sale price holds. With no `today`, only a sale with no dates does."""
    columns = sale_columns(table)
    on_sale: set[int] = set()
    unread: list[Row] = []
    for row in table.rows:
        try:
            first, last = (date.fromisoformat(text[:10]) if (text := row.text(each)) else None for each in columns)
        except ValueError:
            unread.append(row)
            continue
        if not (first or last) or (today and (first or today) <= today <= (last or today)):
            on_sale.add(row.number)
    if unread:
        table.warnings.append(
            f"{table.where(unread[0])}: a day of the sale is not written as 2030-01-31, so the regular price is "
            f"used ({len(unread)} in all)."
        )
    return on_sale


def seconds_left_of_day(now: datetime) -> float:
    midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
    return midnight.timestamp() - now.timestamp()
