"""SQL for a model: the tables that it wrote, an agent's catalog as one, and its queries over them."""

import csv
import json
import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from html.parser import HTMLParser

from pydantic import JsonValue

from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.agents.tags import DatabaseOptions
from kibitz.shared.platform.errors import InvalidInputError

CATALOG = "catalog"
MAX_COLUMNS = 500
MAX_TABLE_CHARACTERS = 100_000
_MAX_CELL_CHARACTERS = 10_000
# With a leading zero or this many digits it is a code, which arithmetic would spoil.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_MARKDOWN_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
MAX_VALUE_BYTES = 200_000
_MAX_SHOWN_CHARACTERS = 300
_INSTRUCTIONS_BETWEEN_CHECKS = 100
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


@dataclass(frozen=True)
class SqlTable:
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> "SqlTable":
        """Names the columns that have no heading or repeat one, and fills short rows."""
        width = max(map(len, [headings, *rows]))
        if width > MAX_COLUMNS:
            raise InvalidInputError(f"A table can have {MAX_COLUMNS} columns, and this one has {width}.")
        columns: dict[str, str] = {}
        for heading in [*headings, *[""] * (width - len(headings))]:
            name = heading or f"column_{len(columns) + 1}"
            while name.lower() in columns:
                name += "_"
            columns[name.lower()] = name
        return cls(list(columns.values()), [[*row, *[""] * (width - len(row))] for row in rows])

    def load(self, connection: sqlite3.Connection, name: str) -> None:
        columns = [
            f"{quoted(column)} {'TEXT' if self._holds_codes(index) else 'NUMERIC'} COLLATE NOCASE"
            for index, column in enumerate(self.columns)
        ]
        connection.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
        rows = ([cell[:_MAX_CELL_CHARACTERS] or None for cell in row] for row in self.rows)
        connection.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})", rows)
        connection.commit()

    def _holds_codes(self, index: int) -> bool:
        """A word among numbers, such as "unknown", does not make them compare as text."""
        return any(re.search(r"\d", row[index]) and not _NUMBER.fullmatch(row[index]) for row in self.rows)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_table(body: str) -> SqlTable:
    """HTML, Markdown or CSV, with the headings first."""
    if len(body) > MAX_TABLE_CHARACTERS:
        raise InvalidInputError(f"A table can have {MAX_TABLE_CHARACTERS:,} characters, and this one has more.")
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    if re.search(r"<t[rhd]\b", body, re.IGNORECASE):
        reader = _HtmlRows()
        # The parser raises on a marked section that it does not know.
        reader.feed(body.replace("<![", "&lt;!["))
        reader.close()
        rows = reader.rows
    elif lines and "|" in lines[0]:
        # Further down, dashes are values.
        lines = [line for number, line in enumerate(lines) if number > 1 or not _MARKDOWN_RULE.fullmatch(line)]
        cells = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
        rows = [[cell.replace("\\|", "|") for cell in row] for row in cells]
    else:
        delimiter = max(",;\t", key="".join(lines[:1]).count)
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    rows = [[" ".join(cell.split()) for cell in row] for row in rows if row]
    if not rows:
        raise InvalidInputError("The table is empty. Write a row of headings, and then its rows.")
    return SqlTable.of(rows[0], rows[1:])


class _HtmlRows(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = [[]]
        self._in_cell = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "tr":
            self.rows.append([])
            self._in_cell = False
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self._in_cell &= tag not in ("td", "th", "tr")

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self.rows[-1][-1] += data


@dataclass(frozen=True)
class CatalogTable:
    sample: dict[str, str]
    """A value of each column, which shows the model how values are written."""
    database: bytes

    @classmethod
    def of(cls, items: Sequence[CatalogItem]) -> "CatalogTable":
        own = ["id", "name", "in_stock"]
        fields = list(dict.fromkeys(name for item in items for name in item.fields))[: MAX_COLUMNS - len(own)]
        rows = [[item.id, item.name, *map(_cell, [item.in_stock, *map(item.fields.get, fields)])] for item in items]
        table = SqlTable.of([*own, *fields], rows)
        sample = {name: next((row[at] for row in rows if row[at]), "") for at, name in enumerate(table.columns)}
        with closing(sqlite3.connect(":memory:")) as connection:
            table.load(connection, CATALOG)
            return cls(sample, connection.serialize())


def _cell(value: JsonValue) -> str:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def run_query(
    sql: str, tables: Mapping[str, SqlTable], catalog: CatalogTable | None, limits: DatabaseOptions
) -> tuple[SqlTable, bool]:
    """Read-only, and with a time limit. Gives the rows, and whether there were more. Blocks."""
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            if catalog:
                connection.deserialize(catalog.database)
            for name, table in tables.items():
                table.load(connection, name)
            _restrict(connection, limits.seconds)
            cursor = connection.execute(sql)
            rows = [list(map(_shown, row)) for _, row in zip(range(limits.rows + 1), cursor, strict=False)]
        except sqlite3.Error as error:
            raise InvalidInputError(_cause(error, [*tables, *([CATALOG] if catalog else [])], limits)) from None
        if cursor.description is None:
            raise InvalidInputError("The request holds no SELECT statement.")
        return SqlTable([column[0] for column in cursor.description], rows[: limits.rows]), len(rows) > limits.rows


def _restrict(connection: sqlite3.Connection, seconds: float) -> None:
    due = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > due, _INSTRUCTIONS_BETWEEN_CHECKS)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)


def _shown(value: object) -> str:
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _MAX_SHOWN_CHARACTERS else text[:_MAX_SHOWN_CHARACTERS] + "…"


def _cause(error: sqlite3.Error, tables: list[str], limits: DatabaseOptions) -> str:
    if str(error) == "interrupted":
        return f"The request took longer than {limits.seconds:g} s."
    if "authoriz" in str(error):
        return "The tables are read-only: only SELECT is allowed."
    if str(error).startswith("no such table"):
        return f"SQLite: {error}. The tables are: {', '.join(tables) or 'none'}."
    return f"SQLite: {error}"
