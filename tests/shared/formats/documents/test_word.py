import pytest

from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import sections_of, word_xml


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if '<w:' in text else run(text)}</w:p>"


def item(text, number, level=0, more=""):
    return paragraph(text, f'{more}<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>')


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if '<w:' in content else paragraph(content)}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def style(key, name, more=""):
    return f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/>{more}</w:style>'


def scheme(key, *levels):
    entries = (
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for at, (start, kind, label) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="{key}">{"".join(entries)}</w:abstractNum>'


NUMBERING = (
    scheme(1, (1, "decimal", "%1."), (1, "lowerLetter", "%2."))
    + scheme(2, (7, "decimal", "Rule %1:"))
    + scheme(3, (1, "decimal", "%1"), (1, "decimal", "%1.%2"))
    + scheme(4, (4, "upperRoman", "%1."))
    + "".join(f'<w:num w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>' for key in (1, 2, 3, 4))
    + '<w:num w:numId="5"><w:abstractNumId w:val="1"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
COURIER = '<w:rFonts w:ascii="Courier New"/>'
STYLES = (
    style("H1", "heading 1")
    + style("H2", "heading 2")
    + style("T", "Title")
    + style("N", "List Number", '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>')
    + style("Code", "Code")
    + style("Conduct", "Code of conduct")
    + style("Typed", "Listing", f"<w:rPr>{COURIER}</w:rPr>")
    + style("Heir", "Small listing", '<w:basedOn w:val="Typed"/>')
)
NOTES = f'<w:footnote w:id="2">{paragraph("Not on Mondays.")}</w:footnote>'


def read(*blocks):
    return sections_of("a.docx", word_xml("".join(blocks), numbering=NUMBERING, styles=STYLES, footnotes=NOTES))


def text_of(*blocks):
    return "\n\n".join(text for _, text in read(*blocks))


@pytest.mark.parametrize(
    ("blocks", "text"),
    [
        ([item("A", 1), item("B", 1), paragraph("Aside."), item("C", 1)], "1. A\n2. B\n\nAside.\n\n3. C"),
        ([item("A", 1), item("B", 1), paragraph("Anew."), item("C", 5)], "1. A\n2. B\n\nAnew.\n\n1. C"),
        ([item("A", 1), item("B", 1, 1), item("C", 1, 1), item("D", 1)], "1. A\n\n   - a. B\n   - b. C\n2. D"),
        ([item("A", 1), item("B", 1), paragraph("Anew."), item("C", 5), item("D", 1)], "1. A 2. B Anew. 1. C 2. D"),
        (
            [item("A", 1), paragraph("Anew."), item("B", 5), paragraph("C", '<w:pStyle w:val="N"/>')],
            "1. A Anew. 1. B 2. C",
        ),
        ([item("A", 2), item("B", 2)], "- Rule 7: A\n- Rule 8: B"),
        ([item("A", 4), item("B", 4)], "- IV. A\n- V. B"),
        ([item("A", 1), item(run("Old", "<w:strike/>"), 1), item("C", 1)], "1. A\n3. C"),
        (
            [item("A", 1), item(f"<w:del>{run('B')}</w:del>", 1, more="<w:rPr><w:del/></w:rPr>"), item("C", 1)],
            "1. A\n2. C",
        ),
    ],
)
def test_a_list_has_the_numbers_that_word_shows(blocks, text):
    assert text_of(*blocks).split() == text.split()


def test_headings_keep_their_numbers():
    top, lower = '<w:pStyle w:val="H1"/>', '<w:pStyle w:val="H2"/>'
    blocks = [item("Rules", 3, 0, top), item("Voice", 3, 1, lower), paragraph("Mute.")]
    assert read(paragraph("Club", '<w:pStyle w:val="T"/>'), *blocks) == [("Club > 1 Rules > 1.1 Voice", "Mute.")]


TICK = '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox>{}</w:checkBox></w:ffData></w:fldChar></w:r>'
FIELD_END = '<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
BOX = f"<w:r><w:pict><v:textbox><w:txbxContent>{paragraph('Boxed')}</w:txbxContent></v:textbox></w:pict></w:r>"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("$5 ", "<w:strike/>") + run("$6 ", "<w:dstrike/>") + run("$4", '<w:strike w:val="0"/>'), "$4"),
        (f"{run('Open ')}<w:del>{run('never')}</w:del><w:ins>{run('daily')}</w:ins>", "Open daily"),
        (run("Name: ") + control(run("Ada")), "Name: Ada"),
        (run("Name: ") + control(run("Click here"), "<w:showingPlcHdr/>"), "Name:"),
        (control(run("☒")) + run(" Vegan"), "☒ Vegan"),
        (TICK.format("<w:checked/>") + FIELD_END + run(" Vegan"), "☒ Vegan"),
        (TICK.format('<w:default w:val="0"/>') + FIELD_END + run(" Vegan"), "☐ Vegan"),
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>'), "10³"),
        (run("Free") + '<w:r><w:footnoteReference w:id="2"/></w:r>', "Free¹\n\n> ¹ Not on Mondays."),
        (run("Before") + BOX, "Before\n\nBoxed"),
        (run("&lt;script&gt;*a*"), r"\<script>\*a\*"),
    ],
)
def test_a_paragraph_reads_as_it_is_shown(runs, text):
    assert text_of(paragraph(runs)) == text


def test_controls_around_blocks_rows_and_cells_are_read():
    rows = f"<w:tr>{cell('Phone')}{control(cell('555'))}</w:tr>" + control(f"<w:tr>{cell('Fax')}{cell('556')}</w:tr>")
    assert text_of(control(paragraph("Ada")), f"<w:tbl>{rows}</w:tbl>") == (
        "Ada\n\n|  |  |\n| --- | --- |\n| Phone | 555 |\n| Fax | 556 |"
    )


def test_a_merged_cell_stands_in_each_row_and_column():
    down = cell("Tea", '<w:vMerge w:val="restart"/>') + cell("2", '<w:gridSpan w:val="2"/>')
    text = text_of(table(cell("Item") + cell("S") + cell("L"), down, cell("", "<w:vMerge/>") + cell("") + cell("5")))
    assert text == "| Item | S | L |\n| --- | --- | --- |\n| Tea | 2 | 2 |\n| Tea |  | 5 |"


@pytest.mark.parametrize("key", ["Code", "Typed", "Heir", None])
def test_code_keeps_its_lines(key):
    lines = ["server {", "    root &lt;dir&gt;;", "", "}"]
    blocks = (paragraph(line, f'<w:pStyle w:val="{key}"/>') if key else paragraph(run(line, COURIER)) for line in lines)
    assert text_of(*blocks) == "```\nserver {\n    root <dir>;\n\n}\n```"


def test_a_style_is_not_code_for_having_the_word_in_its_name():
    assert text_of(paragraph("Be kind.", '<w:pStyle w:val="Conduct"/>')) == "Be kind."


def test_nested_tables_are_read_once():
    body = paragraph("Deep.")
    for _ in range(60):
        body = table(cell(body))
    assert text_of(body) == "Deep."


def test_a_merged_cell_counts_towards_the_limit_in_each_row():
    first = cell("x" * 100_000, '<w:vMerge w:val="restart"/>') + cell("3")
    with pytest.raises(InvalidInputError, match="more than 10,000,000 characters"):
        read(table(first, *[cell("", "<w:vMerge/>") + cell("3")] * 200))
