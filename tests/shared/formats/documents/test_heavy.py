"""Shapes that cost a careless reader quadratic time or memory."""

import io
import zipfile

import pytest
from docx.styles.styles import Styles

from kibitz.shared.formats.documents.markup import read_html, read_markdown
from kibitz.shared.formats.documents.read import read_document
from kibitz.shared.formats.documents.word import read_word
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import word


def with_body(body):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(word())) as blank, zipfile.ZipFile(content, "w") as archive:
        for name in blank.namelist():
            archive.writestr(name, blank.read(name).replace(b"<w:body>", f"<w:body>{body}".encode()))
    return content.getvalue()


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def paragraphs(body):
    return read_word("a.docx", with_body(body)).sections[0].blocks


def test_styles_are_not_searched_for_each_paragraph(monkeypatch):
    monkeypatch.delattr(Styles, "get_by_id")
    assert paragraphs(paragraph("Tea") * 3000) == ["Tea"] * 3000


def test_a_cell_merged_down_a_long_table_is_in_every_row():
    first = cell(paragraph("Tea"), '<w:vMerge w:val="restart"/>') + cell(paragraph("3"))
    assert paragraphs(table(first, *[cell("", "<w:vMerge/>") + cell(paragraph("3"))] * 2000)) == ["Tea; 3"] * 2001


def test_nested_tables_are_read_once():
    body = paragraph("Deep.")
    for _ in range(60):
        body = table(cell(body))
    assert paragraphs(body) == ["Deep."]


@pytest.mark.parametrize(
    "read",
    [
        lambda long: paragraphs(table(cell(paragraph(long)) * 3, *[cell(paragraph("a")) * 3] * 200)),
        lambda long: read_html(f"<table><tr><th>{long}{f'<tr><td>{long[:1000]}' * 200}"),
        lambda long: read_html(f"<h2>{long}</h2>{'<h3>a</h3>' * 200}"),
        lambda long: read_html(f"<table><tr><td colspan=200>{long}<td>a"),
        lambda long: read_markdown(f"[a]: https://{long}\n\n{'[a] ' * 200}"),
    ],
)
def test_text_that_repeats_counts_towards_the_limit(read):
    with pytest.raises(InvalidInputError, match="more than 10,000,000 characters"):
        read("x" * 100_000)


@pytest.mark.parametrize("tail", ["<a ", "<!--", "</", "<?", "<![x["])
def test_a_tag_that_never_ends_is_dropped(tail):
    assert read_html("<p>R&D" + tail * 500).sections[0].blocks == ["R&D"]


@pytest.mark.parametrize(("depth", "tail"), [(6000, b"</i>"), (5000, b"<body>"), (0, b"<b>")])
def test_nesting_has_a_limit(depth, tail):
    with pytest.raises(InvalidInputError, match=r"deep\.html: its HTML is nested too deeply"):
        read_document("deep.html", b"<b>" * depth + tail * 120_000)


def test_a_long_list_whose_entries_are_never_closed_is_read():
    assert read_html("<div><b>Tea</b>" * 10_000).sections[0].blocks == ["**Tea**"] * 10_000
