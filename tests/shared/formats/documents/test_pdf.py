import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NullObject,
    NumberObject,
    RectangleObject,
    TextStringObject,
)

from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.documents import drawn_pdf, rule, sections_of, text

PROSE = "The shop is open on every day of the week, and on most holidays too."
PRICES = [["Item", "Small", "Medium", "Large"], ["Tea", "2", "", "4"], ["", "", "3", "5"], ["Cake", "6", "", ""]]


def text_of(*pages, edit=None):
    return "\n\n".join(text for _, text in sections_of("a.pdf", drawn_pdf(*pages, edit=edit)))


def lines(x, y, *texts, **style):
    return [text(x, y + 12 * at, each, **style) for at, each in enumerate(texts) if each]


def cells(rows, top=100):
    return [
        text(54 + 80 * x, top + 14 + 20 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell
    ]


def borders(columns, rows):
    across = [rule(50, 100 + 20 * y, 50 + 80 * columns, 100 + 20 * y) for y in range(rows + 1)]
    return across + [rule(50 + 80 * x, 100, 50 + 80 * x, 100 + 20 * rows) for x in range(columns + 1)]


def markdown(header, *rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


@pytest.mark.parametrize("rules", [borders(4, 4), []])
def test_empty_cells_leave_each_value_in_its_row_and_column(rules):
    assert text_of(rules + cells(PRICES)) == markdown(*PRICES)


def test_a_merged_cell_stands_in_each_of_its_rows():
    rules = [each for each in borders(3, 3) if each != rule(50, 140, 290, 140)] + [rule(130, 140, 290, 140)]
    rows = [["Item", "Size", "Fee"], ["Tea", "S", "2"], ["", "L", "4"]]
    assert text_of(rules + cells(rows)) == markdown(*rows[:2], ["Tea", "L", "4"])


def test_rows_with_no_rule_between_them_stay_rows():
    rules = [each for each in borders(3, 3) if each != rule(50, 140, 290, 140)]
    rows = [["Item", "Count", "Fee"], ["Tea", "1", "2.50"], ["Pot", "2", "9.00"]]
    assert text_of(rules + cells(rows)) == markdown(*rows)


def test_a_cell_may_have_several_lines():
    row = [*lines(54, 134, "Green", "tea"), text(134, 134, "2"), *lines(214, 134, "Served", "hot")]
    marks = [*cells([["Item", "Fee", "Note"]]), *row, *cells([["Pot", "9", "Clay"]], 150)]
    assert text_of(marks) == markdown(["Item", "Fee", "Note"], ["Green tea", "2", "Served hot"], ["Pot", "9", "Clay"])


def test_a_table_keeps_its_header_on_the_next_page():
    header, *rows = [["Item", "Size", "Fee"], ["Tea", "S", "2"], ["Pot", "L", "9"], ["Mug", "M", "4"]]
    assert text_of(cells([header, rows[0]]), cells(rows[1:])).endswith(markdown(header, *rows[1:]))


@pytest.mark.parametrize("header", [[], [["Item", "Note", "Fee"]]])
@pytest.mark.parametrize("following", [[], [["Pot", "Clay", "9"]]])
def test_a_row_that_a_pages_end_cuts_is_whole(header, following):
    first, second = [["Item", "Note", "Fee"], ["Tea", "Served very", "2"]], [*header, ["", "hot", ""], *following]
    read = text_of(borders(3, 2) + cells(first), borders(3, len(second)) + cells(second))
    tables = [markdown(first[0], row) for row in (["Tea", "Served very hot", "2"], *following)]
    assert read == "\n\n".join(tables)


def test_a_page_may_begin_with_a_row_that_has_no_label():
    first, second = [["Item", "Size", "Fee"], ["Tea", "small", "2"]], [["", "large", "4"], ["Pot", "small", "9"]]
    assert text_of(borders(3, 2) + cells(first), borders(3, 2) + cells(second)).endswith(markdown(first[0], *second))


def test_lists_keep_their_numbers_and_lines():
    marks = [
        *lines(50, 100, "3. Be kind to everyone that you meet here, and to those who are", "new above all."),
        *lines(70, 124, "• Greet them", "• Help them"),
        text(50, 148, "4."),
        text(80, 148, "No selling"),
    ]
    assert [line for line in text_of(marks).splitlines() if line] == [
        "3. Be kind to everyone that you meet here, and to those who are new above all.",
        "   - Greet them",
        "   - Help them",
        "4. No selling",
    ]


def test_code_is_exact_across_pages():
    first = [text(50, 80, PROSE), *lines(50, 100, "server:", "  port:   80", "", "  hosts:", font="Courier")]
    second = [text(74, 100, "- <a>", font="Courier")]
    assert text_of(first, second) == f"{PROSE}\n\n```\nserver:\n  port:   80\n\n  hosts:\n    - <a>\n```"


LEFT = [
    "The kettle must be filled with fresh water",
    "before it is put on the stove, and then the",
    "leaves are put in the pot, which was then",
]
RIGHT = [
    "warmed with some of the water, and at last",
    "the rest of it is poured over the leaves to",
    "steep for three or four minutes in all.",
]


@pytest.mark.parametrize("is_line_by_line", [False, True])
def test_columns_are_read_one_after_the_other(is_line_by_line):
    left, right = lines(50, 100, *LEFT), lines(300, 100, *RIGHT)
    marks = [each for pair in zip(left, right, strict=True) for each in pair] if is_line_by_line else left + right
    assert text_of(marks) == " ".join(LEFT + RIGHT)


def test_the_recognised_text_of_a_scan_is_not_code():
    assert text_of(["3 Tr", text(50, 100, PROSE, font="Courier")]) == PROSE


def test_what_is_drawn_last_is_read_where_it_stands():
    assert text_of([text(50, 100, "One."), text(50, 200, "Three."), text(50, 150, "Two.")]) == "One.\n\nTwo.\n\nThree."


def test_text_on_a_turned_page_is_read():
    assert text_of(["0 1 -1 0 800 0 cm", *borders(4, 4), *cells(PRICES)]) == markdown(*PRICES)


def test_running_headers_and_footers_are_left_out():
    pages = [
        [text(50, 40, "Acme manual"), text(50, 200, f"{word}."), text(50, 800, f"On {word} - page {number + 6}")]
        for number, word in enumerate(["Tea", "Pots", "Mugs"])
    ]
    assert text_of(*pages) == "Tea.\n\nPots.\n\nMugs."


def test_a_struck_out_price_is_left_out_and_an_underlined_one_is_not():
    marks = [text(50, 100, "Now $5 $4 only."), rule(73, 97, 84, 97), rule(87, 101.5, 98, 101.5)]
    assert text_of(marks) == "Now $4 only."


def test_a_word_is_joined_over_a_lines_end():
    marks = lines(
        50,
        100,
        "It is well known that there is a very good deal of tea in the cup-",
        "board of this shop, and that it is kept in a way that is just as well-",
        "known.",
    )
    assert all(word in text_of(marks) for word in ("cupboard", "well-known"))


CHAPTERS = [
    [text(50, 80, "Shop rules", 24), text(50, 130, "1 Returns", 16), text(50, 150, PROSE)],
    [text(50, 100, "Keep the receipt."), text(50, 130, "Fees", font="Helvetica-Bold"), text(50, 150, "None.")],
]


def test_sections_follow_the_headings_and_link_to_their_page():
    sections, _ = read_sections("a.pdf", drawn_pdf(*CHAPTERS), "a.pdf", link="https://a.example/a.pdf")
    assert [(section.title, section.text, section.link) for section in sections] == [
        ("Shop rules > 1 Returns > pp. 1–2", f"{PROSE}\n\nKeep the receipt.", "https://a.example/a.pdf#page=1"),
        ("Shop rules > 1 Returns > Fees > p. 2", "None.", "https://a.example/a.pdf#page=2"),
    ]


def test_bookmarks_come_before_headings():
    def mark(writer):
        writer.add_outline_item(title="Returns", page_number=0)
        writer.add_outline_item(title="Receipts", page_number=1)

    assert sections_of("a.pdf", drawn_pdf(*CHAPTERS, edit=mark)) == [
        ("Shop rules > 1 Returns > p. 1", PROSE),
        ("Shop rules > Receipts > p. 2", "Keep the receipt.\n\nFees\n\nNone."),
    ]


def entries(**values):
    def typed(value):
        if isinstance(value, str):
            return NameObject(value) if value.startswith("/") else TextStringObject(value)
        return NumberObject(value) if isinstance(value, int) else value

    return DictionaryObject({NameObject(f"/{key}"): typed(value) for key, value in values.items()})


def widget(x, y, width, **values):
    return entries(Subtype="/Widget", Rect=RectangleObject([x, 838 - y, x + width, 852 - y]), **values)


def test_a_filled_form_has_each_value_with_its_label():
    marks = [
        text(50, 100, "Name: __________ City: __________"),
        text(50, 140, "Your dish"),
        text(70, 200, "Vegan"),
        text(170, 200, "Parking"),
    ]
    widgets = [
        widget(82, 100, 55, FT="/Tx", T="Text1", V="Ada"),
        widget(163, 100, 55, Parent=entries(FT="/Tx", T="Text2", V="Leeds")),
        widget(50, 156, 90, FT="/Ch", V="2", Opt=ArrayObject([ArrayObject(map(TextStringObject, ["2", "Soup"]))])),
        widget(50, 200, 12, FT="/Btn", V="/Yes", AS="/Yes"),
        widget(150, 200, 12, FT="/Btn", AS="/Off"),
        widget(50, 300, 90, FT="/Tx", TU="Member number", V="17"),
        widget(50, 350, 90, FT="/Tx", T="Unfilled", V=NullObject()),
        widget(50, 400, 90, FT="/Tx", V="s3cret", F=2),
    ]
    assert text_of(marks, edit=lambda writer: [writer.add_annotation(0, each) for each in widgets]).split("\n\n") == [
        "Name: Ada",
        "City: Leeds",
        "Your dish: Soup",
        "☒ Vegan",
        "☐ Parking",
        "Member number: 17",
    ]


def test_drawings_that_multiply_are_refused():
    def nest(writer):
        inner = entries()
        for _ in range(9):
            drawing = DecodedStreamObject()
            drawing.update(entries(Subtype="/Form", Resources=entries(XObject=inner)))
            drawing.set_data(b"/X Do " * 10)
            inner = entries(X=writer._add_object(drawing))
        writer.pages[0]["/Resources"][NameObject("/XObject")] = inner

    with pytest.raises(InvalidInputError, match=r"a\.pdf: page 1 unpacks to more than 32 MiB"):
        text_of(["/X Do"], edit=nest)


PLACES = st.tuples(st.integers(0, 7), st.integers(0, 12))


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(PLACES, st.sampled_from(["Helvetica", "Helvetica-Bold", "Courier"]), st.sampled_from([8, 10, 13])),
        min_size=1,
        unique_by=lambda each: each[0],
    ),
    st.lists(st.tuples(PLACES, st.integers(1, 6), st.integers(1, 6)), max_size=5),
)
def test_no_layout_loses_a_word(words, boxes):
    marks = [text(54 + 60 * x, 212 + 16 * y, f"W{at}x", size, font) for at, ((x, y), font, size) in enumerate(words)]
    marks += [f"{50 + 60 * x} {642 - 16 * y} {60 * width} {-16 * height} re S" for (x, y), width, height in boxes]
    read = str(sections_of("a.pdf", drawn_pdf(marks)))
    assert [at for at in range(len(words)) if f"W{at}x" not in read] == []
