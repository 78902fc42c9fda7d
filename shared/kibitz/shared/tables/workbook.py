"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from pydantic import JsonValue

from kibitz.shared.errors import InvalidInputError
from kibitz.shared.tables.grid import IsHeading, table_from_grid
from kibitz.shared.tables.table import MAX_BYTES, Table

MAX_UNPACKED_BYTES = 4 * MAX_BYTES

_LOCALE_TAG = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?!YYY|MMM|DDD|RED)[A-Z]{3}\b")


def read_workbook(name: str, content: bytes, is_heading: IsHeading) -> Table:
    """The first visible sheet with a table under known headings, or else the first with any table."""
    try:
        sheets = _sheets(name, content, is_heading)
    except InvalidInputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InvalidInputError(f"{name}: this is not a whole xlsx workbook. Is it cut short? ({error})") from error
    tables = {title: sheet for title, sheet in sheets.items() if isinstance(sheet, Table) and sheet.rows}
    known = [title for title, table in tables.items() if any(map(is_heading, table.columns))]
    if not known and (fault := next((s for s in sheets.values() if isinstance(s, InvalidInputError)), None)):
        raise fault
    if not tables:
        raise InvalidInputError(f"{name}: no sheet has any rows.")
    chosen = (known or list(tables))[0]
    if others := [title for title in sheets if title != chosen]:
        tables[chosen].warnings.append(f"{name}: read the sheet “{chosen}”, and not {', '.join(others)}.")
    return tables[chosen]


def _sheets(name: str, content: bytes, is_heading: IsHeading) -> dict[str, Table | InvalidInputError]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInputError(f"{name}: it unpacks to more than {MAX_UNPACKED_BYTES // 2**20:,} MiB.")
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
        workbook: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    sheets: dict[str, Table | InvalidInputError] = {}
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Some programs state the size wrongly.
        if sheet.sheet_state == "visible" and any(cell is not None for row in sheet.values for cell in row):
            try:
                sheets[sheet.title] = table_from_grid(name, _grid(sheet), is_heading)
            except InvalidInputError as error:
                sheets[sheet.title] = error
    return sheets


def _grid(sheet: Any) -> Iterator[list[JsonValue]]:
    for row in sheet.iter_rows():
        yield [_shown(cell.value, cell.number_format or "") for cell in row]


def _shown(value: object, number_format: str) -> JsonValue:
    """The value, with the leading zeros or the currency that the cell's format shows."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        if re.fullmatch("00+", number_format) and value == int(value):
            return str(int(value)).zfill(len(number_format))
        if currency := _CURRENCY.search(_LOCALE_TAG.sub(r" \1 ", number_format)):
            return f"{currency[0]}{value:.2f}" if currency[0] in "$£¥₹" else f"{value:.2f} {currency[0]}"
        return f"{value * 100:g}%" if number_format.endswith("%") else round(value, 10)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
