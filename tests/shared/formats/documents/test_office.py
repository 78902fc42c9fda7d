import datetime

import pytest
from openpyxl.styles import Font

from kibitz.shared.formats.documents.office import package
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import archive, book, sections_of, shape, slides, word_xml, workbook


def test_slides_are_cited_by_number_with_their_tables_and_notes():
    cell = "<a:tc><a:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></a:txBody></a:tc>"
    rows = "".join(f"<a:tr>{''.join(map(cell.format, row))}</a:tr>" for row in (["Item", "S", "L"], ["Tea", "", "4"]))
    table = (
        f"<p:graphicFrame><a:graphic><a:graphicData><a:tbl>{rows}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )
    first = shape("Smile.") + shape("Welcome", "title") + shape("s3cret", properties='hidden="1"')
    content = slides(first, shape("s3cret"), table, notes={1: "Say hello.", 2: "s3cret"}, hidden=[2])

    assert sections_of("a.pptx", content) == [
        ("a > Slide 1: Welcome", "Smile.\n\n> Say hello."),
        ("a > Slide 3", "| Item | S | L |\n| --- | --- | --- |\n| Tea |  | 4 |"),
    ]


def test_code_on_a_slide_keeps_its_lines():
    typed = '<a:rPr><a:latin typeface="Consolas"/></a:rPr><a:t>'
    content = slides((shape("hosts:") + shape("  - a")).replace("<a:t>", typed))
    assert sections_of("a.pptx", content) == [("a > Slide 1", "```\nhosts:\n  - a\n```")]


def test_a_header_of_two_rows_is_one():
    def fill(file):
        for row in (["Item", "Price"], [None, "Small", "Large"], ["Tea", 2, 4]):
            file.active.append(row)
        file.active.merge_cells("B1:C1")

    assert sections_of("a.xlsx", workbook(fill))[0][1].startswith("| Item | Price Small | Price Large |\n")


def sheet_of(*rows):
    return sections_of("a.xlsx", workbook(lambda file: [file.active.append(row) for row in rows]))[0][1]


def test_a_workbook_is_read_as_it_is_shown():
    def fill(file):
        sheet = file.active
        sheet.title = "Prices"
        sheet.append(["Item", "Price", "Off", "Zip", "Since", "Old", "Cost"])
        sheet.append(["Tea", 1234.5, 0.125, 501, datetime.date(2026, 3, 4), 9, "s3cret"])
        sheet.append(["s3cret"])
        for column, shown in zip("BCD", ['"$"#,##0.00', "0.0%", "00000"], strict=True):
            sheet[f"{column}2"].number_format = shown
        sheet["F2"].font = Font(strike=True)
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["G"].hidden = True
        file.create_sheet("Drafts").append(["s3cret"])
        file["Drafts"].sheet_state = "hidden"
        file.create_sheet("Hours").append(["We open at nine."])

    (prices, hours), warnings = read_sections("a.xlsx", workbook(fill), "a.xlsx")

    assert (prices.title, hours.title, hours.text) == ("a > Prices", "a > Hours", "We open at nine.")
    assert prices.text.splitlines()[::2] == [
        "| Item | Price | Off | Zip | Since | Old |",
        "| Tea | $1,234.50 | 12.5% | 00501 | 2026-03-04 |  |",
    ]
    assert "hides" in warnings[0]


def test_a_sheet_may_have_a_title_and_several_tables():
    assert sheet_of(["Prices"], [], ["Item", "Fee"], ["Tea", 2], [], ["Pot", 9], [], ["Day", "Open"], ["Mon", 9]) == (
        "Prices\n\n| Item | Fee |\n| --- | --- |\n| Tea | 2 |\n| Pot | 9 |\n\n"
        "| Day | Open |\n| --- | --- |\n| Mon | 9 |"
    )


def test_a_table_of_words_goes_on_after_an_empty_row():
    assert sheet_of(["Q", "A"], ["Why?", "So."], [], ["When?", "At 9."]).splitlines()[2:] == [
        "| Why? | So. |",
        "| When? | At 9. |",
    ]


def test_a_book_is_read_in_order_by_chapter():
    chapters = {
        "z.xhtml": '<h1>Leaves</h1><a id="x"/><p>Dry <del>wet</del> them.</p><p class="draft">s3cret</p>',
        "m.xhtml": "<p>Boil it.</p>",
        "a.xhtml": "<pre>pour\n  slowly</pre>",
    }
    assert sections_of("a.epub", book(chapters, {"z.xhtml": "One", "m.xhtml": "Water"})) == [
        ("Tea > Leaves", "Dry them."),
        ("Tea > Water", "Boil it.\n\n```\npour\n  slowly\n```"),
    ]


LOCK = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/a.xhtml"/></encryption>'}
BROKEN = {
    "locked.epub": (book({"a.xhtml": "?"}, **LOCK), "DRM"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0", "password"),
    "cut.pptx": (slides(shape("Tea"))[:-30], "damaged or cut short"),
    "torn.docx": (word_xml("<w:p>"), "damaged"),
    "deep.docx": (word_xml("<w:p>" * 300 + "</w:p>" * 300), "nested too deeply"),
    "signin.xlsx": (b"<html>Sign in", "not what its name says"),
    "photos.zip": (archive({"a.png": ""}), "this is not"),
    "blank.pptx": (slides(""), "no text"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gets_its_name_and_cause(name):
    content, cause = BROKEN[name]
    with pytest.raises(InvalidInputError, match=f"{name}: .*{cause}"):
        sections_of(name, content)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_UNPACKED_BYTES", "unpacks to more"), ("MAX_ELEMENTS", "too large")])
def test_a_file_that_explodes_is_refused(limit, cause, monkeypatch):
    monkeypatch.setattr(package, limit, 1000)
    with pytest.raises(InvalidInputError, match=rf"a\.docx: .*{cause}"):
        sections_of("a.docx", word_xml("<w:p/>" * 2000))
