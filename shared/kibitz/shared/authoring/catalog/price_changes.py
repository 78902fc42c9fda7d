"""WooCommerce's sales, which may have a first and a last day."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.authoring.catalog.columns import filled_column
from kibitz.shared.formats.tables.table import Row, Table


@dataclass(frozen=True)
class Sale:
    starts: date
    ends: date
    """The first day without it."""


def dated_sales(table: Table) -> dict[int, Sale]:
    """By the number of the row. One whose days cannot be read is never on."""
    columns = filled_column(table, "shop_sale_start"), filled_column(table, "shop_sale_end")
    sales: dict[int, Sale] = {}
    unread: list[Row] = []
    for row in table.rows:
        try:
            first, last = (date.fromisoformat(text[:10]) if (text := row.text(each)) else None for each in columns)
        except ValueError:
            unread.append(row)
            sales[row.number] = Sale(date.max, date.max)
            continue
        if first or last:
            ends = last + timedelta(days=1) if last and last < date.max else date.max
            sales[row.number] = Sale(first or date.min, ends)
    if unread:
        table.warnings.append(
            f"{table.where(unread[0])}: a day of the sale is not written as 2030-01-31, so the regular price is "
            f"used ({len(unread)} in all)."
        )
    return sales


def _today(agent: Agent, now: float) -> date:
    return datetime.fromtimestamp(now, ZoneInfo(agent.time_zone)).date()


def has_prices_due(agent: Agent, now: float) -> bool:
    return bool(agent.price_changes) and agent.price_changes[0].day <= _today(agent, now)


def with_prices_due(bundle: Bundle, now: float) -> Bundle:
    """Makes the price changes whose day has come."""
    agent = bundle.agent
    if not (has_prices_due(agent, now) and agent.catalog and (column := agent.catalog.roles.price)):
        return bundle
    today = _today(agent, now)
    prices = {change.item_id: change.price for change in agent.price_changes if change.day <= today}
    later = tuple(change for change in agent.price_changes if change.day > today)
    items = [_priced(item, column, prices[item.id]) if item.id in prices else item for item in bundle.items]
    return replace(bundle, agent=agent.model_copy(update={"price_changes": later}), items=items)


def _priced(item: CatalogItem, column: str, price: JsonValue) -> CatalogItem:
    fields = item.fields | {column: price}
    return replace(item, fields={name: cell for name, cell in fields.items() if cell is not None})
