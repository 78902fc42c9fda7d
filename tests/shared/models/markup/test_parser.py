import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.shared.agents.tags import SWITCH_OF
from kibitz.shared.language.markdown import fenced
from kibitz.shared.models.markup.escaping import escape, program
from kibitz.shared.models.markup.parser import FENCE, Element, Opened, Parser, Text
from kibitz.shared.models.markup.scanner import MAX_TAG_CHARACTERS
from kibitz.tag_interpreter.output import Callout, Gap, MarkdownLayout

NAMES = [*SWITCH_OF, "unknown"]
FRAGMENTS = [
    *("<", "</", ">", "/>", "<ll", "mi:", "<llmi", "<llmi:", "</llmi>", "</code>", "</note>", "<LLMI:Code>"),
    *(" ", "\t", "\n", "\n\n", "\r\n", "=", '"', "'", "“", "”", " id=1", ' a="b > c"', '\n  b="c"', "/"),
    *("<lms:code>", "</lms:code>", "<lm", "s:"),
    *("`", "``", "```", "```python\n", "\n```\n", "~~~", "~", "word", "é", "1 < 2", "&lt;"),
]
tags = st.builds(
    str.format, st.sampled_from(["<llmi:{}>", "</llmi:{}>", "<llmi:{}", "<llmi:{}/>"]), st.sampled_from(NAMES)
)
streams = st.lists(st.sampled_from(FRAGMENTS) | tags | st.text(max_size=3), max_size=30).map("".join)


def parse(*chunks):
    parser, events = Parser(), []
    for event in [*(event for chunk in chunks for event in parser.feed(chunk)), *parser.finish()]:
        if isinstance(event, Text) and events and isinstance(events[-1], Text) and events[-1].fenced == event.fenced:
            events[-1] = Text(events[-1].text + event.text, event.fenced)
        else:
            events.append(event)
    return events


def elements(text):
    return [(each.name, each.attributes, each.body) for each in parse(text) if isinstance(each, Element)]


def flowing_text(text):
    return "".join(each.text for each in parse(text) if isinstance(each, Text))


def chunked(text, cuts):
    edges = [0, *sorted(cut % (len(text) + 1) for cut in cuts), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


@settings(max_examples=150)
@given(streams, st.lists(st.integers(0, 1000), max_size=8))
def test_any_chunking_gives_the_same_events(text, cuts):
    assert parse(*chunked(text, cuts)) == parse(text) == parse(*text)


@pytest.mark.parametrize("opening", ['<llmi:code a="', "<llmi:note ", "```", "`<llmi:code ", "<llmi:"])
@pytest.mark.parametrize("filler", ["x", "`", " "])
def test_chunking_makes_no_difference_at_the_length_limit(opening, filler):
    for length in range(MAX_TAG_CHARACTERS - 16, MAX_TAG_CHARACTERS + 2):
        text = opening + filler * length + '">`\nend'
        assert parse(*chunked(text, range(1980, 2020))) == parse(text)


@settings(max_examples=150)
@given(streams | st.text())
def test_the_parser_never_raises_and_places_every_element_in_the_stream(text):
    assert all(0 <= each.start <= each.end <= len(text) for each in parse(text) if isinstance(each, Element))


@settings(max_examples=150)
@given(streams)
def test_a_stream_cut_after_an_element_gives_that_element_again(text):
    """A resumed turn reads the cut stream."""
    for element in parse(text):
        if isinstance(element, Element) and element.name in ("code", "request", "wikipedia", "output", FENCE):
            again = [each for each in parse(text[: element.end]) if isinstance(each, Element)]
            assert (element.name, element.start, element.body) in [(e.name, e.start, e.body) for e in again]


@settings(max_examples=150)
@given(streams)
def test_no_tag_is_shown_outside_a_fence(text):
    page = MarkdownLayout()
    marks = [each if isinstance(each, Text) else Gap.NONE for each in parse(text)]
    shown = "".join(page.add(Text("fence") if isinstance(mark, Text) and mark.fenced else mark) for mark in marks)
    assert not re.search("</?llmi:", shown, re.IGNORECASE)


@pytest.mark.parametrize("block", ["```\nx\n```", "~~~~\nx\n~~~~"])
@pytest.mark.parametrize("gap", [Gap.NONE, Gap.WORD])
def test_a_fence_that_a_tag_gave_has_its_lines_to_itself(block, gap):
    marks = [Text("See "), gap, Text(block), gap, Text(" and"), gap, Text(" so on")]
    assert "".join(map(MarkdownLayout().add, marks)) == f"See\n{block}\nand so on"


@settings(max_examples=100)
@given(streams)
def test_escaped_text_holds_no_tag(text):
    assert {each.name for each in parse(escape(text)) if not isinstance(each, Text)} <= {FENCE}


@settings(max_examples=100)
@given(st.lists(st.text(" \nab<lmi:", max_size=8).map(Text) | st.sampled_from([*Gap, Callout("Tip"), Callout("")])))
def test_a_page_is_the_same_however_its_text_is_split(marks):
    def laid_out(marks):
        page = MarkdownLayout()
        return "".join(map(page.add, marks))

    split = [each for mark in marks for each in (map(Text, mark.text) if isinstance(mark, Text) else [mark])]
    assert laid_out(split) == laid_out(marks)


def test_text_flows_on_at_once():
    parser = Parser()
    assert "".join(each.text for each in parser.feed("If a < b, then <b>so")) == "If a < b, then <b>so"
    assert parser.feed(" <llmi:no") == [Text(" ")]
    assert parser.feed("te>Mind") == [Opened("note", {}), Text("Mind")]


@pytest.mark.parametrize(
    ("written", "attributes"),
    [
        ("id=1 execute=true", {"id": "1", "execute": "true"}),
        ("""a="x > y" B = 'it is'""", {"a": "x > y", "b": "it is"}),
        ("title=The Early Years context=true", {"title": "The Early Years", "context": "true"}),
        ('title="Never closed', {"title": "Never closed"}),
        ("title=“Curly quotes”", {"title": "Curly quotes"}),
        ('a="R&amp;D &copy"\n   b="next line"\n', {"a": "R&D &copy", "b": "next line"}),
    ],
)
def test_attributes_as_models_write_them(written, attributes):
    assert elements(f"<llmi:chapter {written}>body</llmi:chapter>") == [("chapter", attributes, "body")]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("<llmi:code>if a<b and c>d: pass</llmi:code>", [("code", "if a<b and c>d: pass")]),
        ('<llmi:code>print("<llmi:note></code>")</llmi:code>', [("code", 'print("<llmi:note></code>")')]),
        ("<llmi:code>x = 1", [("code", "x = 1")]),
        ("<llmi:code\nx = 1 > 0\n</llmi:code", [("code", "\nx = 1 > 0\n")]),
        ("<llmi:code>x\n</code>", [("code", "x\n")]),
        ("<lms:code>x</llm:code>", [("code", "x")]),
        ("<LLMI:Code>x</llmi>", [("code", "x")]),
        ("<llmi:code>x\n<llmi:output>1</llmi:output>", [("code", "x\n"), ("output", "1")]),
        ("<llmi:fact>a <llmi:fact>b</llmi:fact>", [("fact", "a "), ("fact", "b")]),
        ("<llmi:note>a<llmi:reason>b</llmi:note>c</llmi:reason>", [("note", "ab"), ("reason", "bc")]),
        ("<llmi:think>\n<llmi:code>x</llmi:code></llmi:think>", [("think", "\n<llmi:code>x</llmi:code>")]),
        ('<llmi:wikipedia page="Tea"/>', [("wikipedia", "")]),
    ],
)
def test_repairs(text, found):
    assert [(name, body) for name, _, body in elements(text)] == found


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a <llmi:sparkle x=1>b</llmi:sparkle> c", "a b c"),
        ("a</llmi:code> b", "a b"),
        ("a <llmi:sparkle and so on\nb", "a  and so on\nb"),
        ("Use `<llmi:code>` for that.", "Use `llmi:code` for that."),
        ("<p>HTML</p> and </code> stay", "<p>HTML</p> and </code> stay"),
    ],
)
def test_what_means_nothing_degrades_to_text(text, shown):
    assert flowing_text(text) == shown
    assert not elements(text)


def test_a_tag_in_a_fence_is_text():
    text = "````xml\n<llmi:code>x</llmi:code>\n```\n````\n"
    assert flowing_text(text) == text
    assert elements(text) == [(FENCE, {"language": "xml"}, "<llmi:code>x</llmi:code>\n```\n")]


def test_an_open_fence_is_closed():
    assert flowing_text("```py\nx = 1") == "```py\nx = 1\n```"


def test_text_cannot_close_its_own_fence():
    assert elements(fenced("```\n<llmi:code>")) == [(FENCE, {"language": ""}, "```\n<llmi:code>\n")]


@pytest.mark.parametrize(
    "body",
    [
        "\n    if x:\n        y()\n  ",
        "  if x:\n      y()",
        "\n```python\nif x:\n    y()\n```\n",
        "\r\nif x:\n    y()\r\n",
    ],
)
def test_a_program_loses_its_wrapping(body):
    assert program(body) == "if x:\n    y()"
