import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.shared.formats.documents.blocks import SECTION_CHARACTERS
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import pdf, word

MARKDOWN = """\
# Café rules

## Returns

Within 30 days.

### Fees

| Item | Fee | Time |
|---|---|---|
| Mug | 2 € | a day |

## Closed on Mondays
"""
HTML = """\
<!doctype html><title>Site</title><style>p {}</style><nav><a href="/">Home</a></nav>
<h1>Caf&eacute; rules</h1><h2>Returns</h2><p>Within <span>30</span>
days.<script>track("<p>")</script><h3>Fees</h3>
<table><tr><th>Item<th>Fee<th>Time<tr><td><p>Mug</p><td>2&nbsp;€<td>a day</table><h2>Closed on Mondays</h2>
"""
WORD = word(
    ("Title", "Café rules"),
    ("Heading 1", "Returns"),
    ("Normal", "Within 30 days."),
    ("Heading 2", "Fees"),
    [["Item", "Fee", "Time"], ["Mug", "2 €", "a day"]],
    ("Heading 1", "Closed on Mondays"),
)
SAME_DOCUMENT = {
    "rules.md": MARKDOWN.encode(),
    "windows.md": MARKDOWN.replace("\n", "\r\n").encode("cp1252"),
    "front matter.md": MARKDOWN.replace("# Café rules", "---\ntitle: Café rules\n---").encode("utf-16"),
    "page": HTML.encode(),
}
TWO_PAGES = pdf(["Returns are taken within", "thirty days at the café."], ["No refunds on food."])


def read(name, content):
    return [(passage.title, passage.text) for passage in read_sections(name, content, name)[0]]


@pytest.mark.parametrize("name", SAME_DOCUMENT)
def test_every_format_gives_the_same_passages(name):
    assert read(name, SAME_DOCUMENT[name]) == [
        ("Café rules > Returns", "Within 30 days."),
        ("Café rules > Returns > Fees", "| Item | Fee | Time |\n| --- | --- | --- |\n| Mug | 2 € | a day |"),
        ("Café rules > Closed on Mondays", "Closed on Mondays"),
    ]


def test_a_pdf_is_cited_by_page():
    assert read("house_rules.pdf", TWO_PAGES) == [
        ("house rules > p. 1", "Returns are taken within thirty days at the café."),
        ("house rules > p. 2", "No refunds on food."),
    ]


def test_links_and_code_are_kept():
    markdown = b"Use [the form](https://example.com/f).\n\n```\nif a < b:\n    go()\n```\n"
    assert read("a.md", markdown) == [("a", markdown.decode().strip())]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("<tr><th>Open<th>9 to 5", "Open; 9 to 5"),
        (
            "<tr><th colspan=2>Fees<tr><th>Item<th>Fee<tr><td>Mug<td>2",
            "Fees\n\n| Item | Fee |\n| --- | --- |\n| Mug | 2 |",
        ),
    ],
)
def test_a_header_that_labels_no_row_is_kept(rows, text):
    assert read("a.html", f"<table>{rows}</table>".encode()) == [("a", text)]


def test_unclosed_tags_lose_nothing():
    assert read("a.html", b"<div>" * 5000 + b"Deep.") == [("a", "Deep.")]


BROKEN = {
    "cut.pdf": (TWO_PAGES[:-200], "cut short"),
    "locked.pdf": (pdf(["Secret"], password="open"), "needs a password"),
    "scan.pdf": (pdf([]), "OCR"),
    "signin.pdf": (b"<html>Sign in", "not what its name says"),
    "cut.docx": (WORD[:2000], "damaged or cut short"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "Save it as docx"),
    "photo.png": (b"\x89PNG\0\0", "not text"),
    "empty.txt": (b" \n", "no text"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_document_gets_its_name_and_cause(name):
    content, message = BROKEN[name]
    with pytest.raises(InvalidInputError, match=f"{name}: .*{message}"):
        read(name, content)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\n\n", "x" * 900, "long words " * 90]), max_size=12))
def test_cutting_loses_nothing_and_keeps_passages_short(pieces):
    text = "Start " + "".join(pieces)
    texts = [text for _, text in read("a.txt", text.encode())]
    assert "".join("".join(texts).split()) == "".join(text.split())
    assert max(map(len, texts)) <= SECTION_CHARACTERS


def test_front_matter_may_have_stray_spaces():
    (passage,), _ = read_sections("a.md", b"\n--- \ntitle: Hours \n--- \nWe open at nine.", "a.md")
    assert (passage.title, passage.text) == ("Hours", "We open at nine.")
