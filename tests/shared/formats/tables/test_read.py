import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.shared.formats.files import InputFile
from kibitz.shared.formats.tables import read
from kibitz.shared.formats.tables.read import read_table
from kibitz.shared.platform.errors import InvalidInputError

ROWS = [
    {"id": "001", "name": "Café Olé", "note": "Smooth, “round”\nand nutty"},
    {"id": "002", "name": "Piñata", "note": "5 € well spent; really"},
]
CLEAN = 'id,name,note\n001,Café Olé,"Smooth, “round”\nand nutty"\n002,Piñata,5 € well spent; really\n'


def cells(content, name="items.csv"):
    content = content.encode() if isinstance(content, str) else content
    return [row.cells for row in read_table(InputFile(name, content), lambda text: text == "name").rows]


def delimited(separator, rows=ROWS):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "CSV in a Markdown fence": f"```csv\n{CLEAN}```\n",
    "JSON in a Markdown fence": f"\n```\n{json.dumps(ROWS)}\n```",
    "separator hint": "sep=|\r\n" + delimited("|"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": delimited("\t").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "title and blank rows": "Our range,,\n\n" + CLEAN + ",,\n\n",
    "title of two cells": "Exported,today\n" + CLEAN,
    "no last line break": CLEAN.rstrip(),
    "repeated header": CLEAN + "id,name,note\n",
    "row numbers": delimited(",", [{"": at, **row} for at, row in enumerate(ROWS)]),
    "json": json.dumps(ROWS),
    "wrapped json": json.dumps({"count": 2, "products": ROWS}),
    "json by id": json.dumps({row["id"]: {"name": row["name"], "note": row["note"]} for row in ROWS}),
    "json lines": "\n\n".join(map(json.dumps, ROWS)),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_rows(form):
    assert cells(SAME_TABLE[form]) == ROWS


@pytest.mark.parametrize("name", ["蚕弛敖煌蚕弛敖煌", "Ñ", "É¡ñ¿", "👩‍🔧"])
def test_short_utf8_is_never_taken_for_another_encoding(name):
    assert cells(f"name\n{name}\n") == [{"name": name}]


def test_decimal_commas_do_not_outvote_the_semicolons():
    assert cells("name;price\nTea, green;1,50\nMug, red;2,75\n")[0] == {"name": "Tea, green", "price": "1,50"}


def test_a_single_column_is_a_table():
    assert cells("name\nTea\nMug") == [{"name": "Tea"}, {"name": "Mug"}]


BROKEN = {
    "open quote": ('name,note\nTea,fine\nMug,"holds a', "items.csv, row 3: a quote opens"),
    "cut row": ("name,price,note\nTea,1,fine\nMug,2", "row 3: the file ends after 2 of this row's 3 cells"),
    "extra cell": ("name,price\nTea,1\nMug,2,50\nCup,3\n", "row 3: it has 3 cells and the header has 2"),
    "same heading": ("name,Price,price\nTea,1,2\n", "columns 2 and 3 are both headed"),
    "empty": ("\n \n", "the file is empty"),
    "nothing": ("", "the file is empty"),
    "cut json": ('[{"name": "Tea"},\n{"name": "Mu', "line 2.*cut short"),
    "bad json line": ('{"name": "Tea"}\n{name: 1}\n{"name": "Cup"}', "line 2.*not valid JSON"),
    "same key": ('[{"name": "Tea", "name": "Mug"}]', "“name” appears twice"),
    "not objects": ('["Tea"]', "record 1: expected an object"),
    "deep": ('[{"name": ' + "[" * 40 + "]" * 40 + "}]", "nested more than 32"),
    "very deep": ("[" * 100_000, "nested more than 32"),
    "huge cell": ("name\n" + "x" * 1_000_001, "row 2: a cell has more than"),
    "wide": (",".join(f"c{at}" for at in range(1001)), "more than 1,000 columns"),
    "web page": ("<!DOCTYPE html><p>Sign in", "web page"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
    "another encoding": ("name\n茶、お茶\n".encode("utf-16-le"), "not text in a known encoding"),
    "old excel": (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as xlsx"),
    "cut workbook": (saved(openpyxl.Workbook())[:900], "not a whole xlsx"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_gets_its_cause(fault):
    content, message = BROKEN[fault]
    with pytest.raises(InvalidInputError, match=message):
        cells(content)


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(read, "MAX_BYTES", 10)
    with pytest.raises(InvalidInputError, match="larger than"):
        cells(CLEAN)


def test_a_workbook_is_read_as_its_cells_are_shown():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    workbook.active.append(["Prices include tax"])
    sheet = workbook.create_sheet("Range")
    for row in (["Spring list"], [], ["id", "name", "price"], [1, "Tea", 12.5]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    sheet["C4"].number_format = "#,##0.00\\ [$€-C0A]"
    table = read_table(InputFile("range.xlsx", saved(workbook)), lambda text: text == "name")
    assert [(row.number, row.cells) for row in table.rows] == [(4, {"id": "001", "name": "Tea", "price": "12.50 €"})]
    assert "read the sheet “Range”" in table.warnings[0]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.text('añ1 ,;|\t"\n', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_what_a_spreadsheet_writes_comes_back(texts, separator, encoding):
    rows = [{"name": text, "note": text[::-1]} for text in texts]
    assert cells(delimited(separator, rows).encode(encoding)) == rows
