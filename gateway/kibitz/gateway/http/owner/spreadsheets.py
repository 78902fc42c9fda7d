"""CSV files that a spreadsheet opens with their text as text."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from fastapi import Response

Cell = str | float
CSV_ROUTE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"text/csv": {}}}}}


def csv_response(rows: Iterable[Iterable[Cell]]) -> Response:
    file = io.StringIO()
    # Where cells are parted by semicolons, one in an unquoted text would start a new cell.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    # Excel reads a file as UTF-8 only if it starts with the mark.
    return Response(file.getvalue().encode("utf-8-sig"), media_type="text/csv")


def text_cell(text: str) -> str:
    """A spreadsheet takes what starts with a sign or a digit for a formula, a number or a date."""
    line = " ".join(text.split())
    return line if not line or line[0].isalpha() or line[0] in "¿¡" else f"'{line}"
