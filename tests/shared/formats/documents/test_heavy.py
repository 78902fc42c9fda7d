"""Shapes that cost a careless reader quadratic time or memory."""

import pytest

from kibitz.shared.formats.documents.markup import read_html, read_markdown
from kibitz.shared.formats.documents.read import read_document
from kibitz.shared.platform.errors import InvalidInputError


@pytest.mark.parametrize(
    "read",
    [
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


def test_cells_that_reach_down_from_above_count_towards_the_limit():
    with pytest.raises(InvalidInputError, match="more than 2,000,000 cells"):
        read_html("<table>" + "<tr><td colspan=1000 rowspan=0>" * 70)


def test_a_line_with_a_million_spaces_is_read():
    assert read_document("a.txt", b"a" + b" " * 10**6 + b"b").sections[0].blocks == ["a b"]
