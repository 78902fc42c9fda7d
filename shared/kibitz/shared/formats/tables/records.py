"""JSON: a list of objects, an object that holds one, or one object after another."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import JsonValue

from kibitz.shared.agents.bundle import FileEnding
from kibitz.shared.formats.tables.table import MAX_CELL_CHARACTERS, MAX_COLUMNS, MAX_DEPTH, MAX_ROWS, Row, Table
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.storable import UNSTORABLE

_NOT_SPACE = re.compile(r"\S")


def read_json(name: str, text: str) -> Table:
    documents = list(json_documents(name, text))
    if len(documents) == 1:
        return table_from_records(name, enumerate(_records_in(documents[0][1]), 1), "record")
    return replace(table_from_records(name, documents, "line"), ending=FileEnding(after_any_row=True))


def json_documents(name: str, text: str) -> Iterator[tuple[int, JsonValue]]:
    """Each JSON value in the text, with the line that it starts on."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_duplicates, strict=False)
    line, start, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            cause = "the JSON stops in the middle. Is the file cut short?" if cut else f"not valid JSON ({error.msg})."
            raise InvalidInputError(f"{name}, line {error.lineno}, column {error.colno}: {cause}") from error
        except RecursionError as error:
            raise InvalidInputError(f"{name}, line {line}: nested more than {MAX_DEPTH} deep.") from error
        except ValueError as error:
            raise InvalidInputError(f"{name}, in the value that starts on line {line}: {error}") from error
        yield line, value


def table_from_records(name: str, records: Iterable[tuple[int, JsonValue]], unit: str) -> Table:
    headings: dict[str, str] = {}
    rows: list[Row] = []
    for number, record in records:
        where = f"{name}, {unit} {number}"
        if not isinstance(record, dict):
            raise InvalidInputError(f'{where}: expected an object such as {{"name": "..."}}.')
        cells: dict[str, JsonValue] = {}
        for key, value in record.items():
            heading = headings.setdefault(key.strip().casefold(), UNSTORABLE.sub("", key.strip()))
            if (cell := checked_value(value, where)) is not None and cell != "":
                cells[heading] = cell
        if len(headings) > MAX_COLUMNS or len(rows) >= MAX_ROWS:
            raise InvalidInputError(f"{where}: more than {MAX_COLUMNS:,} different keys or {MAX_ROWS:,} records.")
        if cells:
            rows.append(Row(number, cells))
    return Table(name, list(headings.values()), rows, unit)


def checked_value(value: JsonValue, where: str, depth: int = 0) -> JsonValue:
    """Checks the limits, and removes what a database cannot hold: NUL, lone surrogates, NaN and infinity."""
    if depth > MAX_DEPTH:
        raise InvalidInputError(f"{where}: nested more than {MAX_DEPTH} deep.")
    if isinstance(value, str):
        if len(value) > MAX_CELL_CHARACTERS:
            raise InvalidInputError(f"{where}: a value has more than {MAX_CELL_CHARACTERS:,} characters.")
        return UNSTORABLE.sub("", value).strip()
    if isinstance(value, list):
        return [checked_value(entry, where, depth + 1) for entry in value]
    if isinstance(value, dict):
        return {UNSTORABLE.sub("", key): checked_value(entry, where, depth + 1) for key, entry in value.items()}
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _records_in(document: JsonValue) -> list[JsonValue]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict) and document:
        by_id = [{"id": key, **value} for key, value in document.items() if isinstance(value, dict)]
        if len(by_id) == len(document):
            return list(by_id)
        lists = [v for v in document.values() if isinstance(v, list) and v and all(isinstance(e, dict) for e in v)]
        # With a name of its own, the object is a single item that has a list among its fields.
        if len(lists) == 1 and ("name" not in document or "name" in str(lists[0][0])):
            return lists[0]
    return [document]


def _without_duplicates(pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    mapping: dict[str, JsonValue] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key “{key}” appears twice in one object.")
        mapping[key] = value
    return mapping
