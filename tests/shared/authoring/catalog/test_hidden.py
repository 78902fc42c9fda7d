"""What a workbook or a document hides from its readers."""

import json
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from kibitz.cli.main import app
from kibitz.shared.authoring.catalog.truncation import truncation_cause
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.errors import InvalidInputError

ITEMS = [
    ["id", "name", "price", "shelf", "floor", "stock"],
    ["a", "Tea", 3, "S1", "F1", 5],
    ["b", "Prototype", 4, "S2", "F2", 5],
    ["c", "Pot", 9, "S3", "F3", 0],
]


def workbook(name, rows, hide_rows=(), hide_columns="", change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for number in hide_rows:
        book.active.row_dimensions[number].hidden = True
    for letter in hide_columns:
        book.active.column_dimensions[letter].hidden = True
    change(book.active)
    book.save(name)
    return name


def load(items, **keys):
    Path("shop.json").write_text(json.dumps({"catalog": {"items": items, **keys}}))
    return load_agent(Path("shop.json"))


def test_hidden_rows_and_columns_are_left_out_and_check_says_so():
    shop = load(workbook("items.xlsx", ITEMS, [3], "D"))
    assert [item.name for item in shop.items] == ["Tea", "Pot"]
    assert shop.items[0].fields == {"price": 3, "floor": "F1", "stock": 5}
    said = CliRunner().invoke(app, ["check", "shop.json"]).output
    assert "items.xlsx, row 3: it is hidden, and left out (1 in all)" in said
    assert "left out as hidden in the sheet: shelf." in said


def test_every_way_to_hide_counts():
    def hide(sheet):
        sheet.column_dimensions.group("D", "E", hidden=True)
        sheet.row_dimensions[3].height = 0.1
        sheet["C2"].number_format = ";;;"
        sheet["G2"] = "A note with no heading"

    shop = load(workbook("items.xlsx", ITEMS, hide_columns="G", change=hide))
    assert [item.fields for item in shop.items] == [{"stock": 5}, {"price": 9, "stock": 0}]


def test_hidden_ids_and_stock_still_do_their_job():
    shop = load(workbook("items.xlsx", ITEMS, hide_columns="AF"))
    assert [(item.id, item.in_stock) for item in shop.items] == [("a", True), ("b", True), ("c", False)]
    assert "stock" not in shop.items[0].fields


def test_the_owner_confirms_or_shows_a_hidden_column():
    shop = load(workbook("items.xlsx", ITEMS, hide_columns="DE"), private=["shelf"], public=["floor"])
    assert (shop.items[0].fields, shop.warnings) == ({"price": 3, "floor": "F1", "stock": 5}, [])


def test_hiding_most_rows_is_no_cut():
    whole = load(workbook("items.xlsx", ITEMS))
    assert truncation_cause(whole, load(workbook("items.xlsx", ITEMS, [3, 4]))) is None
    assert "cut short" in truncation_cause(whole, load(workbook("items.xlsx", ITEMS[:2])))


def test_a_hidden_header_is_still_the_header():
    assert len(load(workbook("items.xlsx", ITEMS, [1])).items) == 3


def test_hidden_reviews_are_left_out():
    rows = [["item_id", "review", "comment"], ["a", "A known moaner", "Lovely."], ["a", "Spam", "Buy pills."]]
    shop = load(workbook("items.xlsx", ITEMS), reviews=workbook("reviews.xlsx", rows, [3], "AB"))
    assert [(review.item_id, review.text) for review in shop.reviews] == [("a", "Lovely.")]
    assert len(shop.warnings) == 2


@pytest.mark.parametrize(
    ("rows", "columns", "cause"), [([2, 3, 4], "", "every row is hidden"), ([], "BDE", "The sheet hides name")]
)
def test_when_too_much_is_hidden_the_error_says_so(rows, columns, cause):
    with pytest.raises(InvalidInputError, match=cause):
        load(workbook("items.xlsx", ITEMS, rows, columns))


@pytest.mark.parametrize("named", ["docs", "docs/terms.html"])
def test_check_tells_of_hidden_text_in_a_document(named):
    Path("docs").mkdir()
    Path("docs/terms.html").write_text("<html><p>We open at nine.</p><p hidden>The code is 4711.</p></html>")
    Path("help.yaml").write_text(f"knowledge: {named}")
    said = CliRunner().invoke(app, ["check", "help.yaml"]).output
    assert "terms.html: text that it hides from its readers is left out." in said
