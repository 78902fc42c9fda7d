"""Drops private columns, before anything else can read them."""

from collections.abc import Iterable, Iterator

from pydantic import JsonValue

from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.manifests.vocabulary.lookup import did_you_mean, match
from kibitz.shared.tables.table import Row, Table, heading_key


def drop_private(table: Table, spec: CatalogSpec) -> tuple[Table, list[str]]:
    """The table without its private columns and nested keys, and the names of those."""
    layout = spec.layout
    names = dict.fromkeys([*table.columns, *(key for row in table.rows for key in _keys(row.cells.values()))])
    declared = {heading_key(name): name for name in layout.private}
    used = [*layout.roles.model_dump().values(), layout.id, layout.name, *(rule.field for rule in spec.filters)]
    shown = {heading_key(name) for name in (*used, *layout.public) if name}
    if both := [name for key, name in declared.items() if key in shown]:
        raise InvalidInputError(
            f"{table.name}: “{both[0]}” is private, so it cannot also be under `columns`, `filters` or `public`."
        )
    private = [
        name
        for name in names
        if heading_key(name) in declared or (layout.hide_costs and heading_key(name) not in shown and _is_cost(name))
    ]
    if not private:
        return table, []
    gone = set(private)
    rows = [Row(row.number, _mapping_without(row.cells, gone)) for row in table.rows]
    return table.with_rows(rows, without=gone), private


def check_all_dropped(table: Table, declared: Iterable[str], dropped: Iterable[str]) -> None:
    """A private column that is not there has probably been misspelt or renamed, and would be shown."""
    keys = set(map(heading_key, dropped))
    for name in declared:
        if heading_key(name) not in keys:
            hint = did_you_mean(name, [*table.columns, *dropped])
            raise InvalidInputError(f"{table.name}: there is no column “{name}”, which `private` names.{hint}")


def _is_cost(name: str) -> bool:
    return bool(match("private", name)) and not match("not_private", name)


def _keys(cells: Iterable[JsonValue]) -> Iterator[str]:
    for cell in cells:
        if isinstance(cell, dict):
            yield from cell
            yield from _keys(cell.values())
        elif isinstance(cell, list):
            yield from _keys(cell)


def _mapping_without(mapping: dict[str, JsonValue], gone: set[str]) -> dict[str, JsonValue]:
    return {key: _without(value, gone) for key, value in mapping.items() if key not in gone}


def _without(value: JsonValue, gone: set[str]) -> JsonValue:
    if isinstance(value, list):
        return [_without(entry, gone) for entry in value]
    return _mapping_without(value, gone) if isinstance(value, dict) else value
