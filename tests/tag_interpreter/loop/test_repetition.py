import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.shared.models.markup.parser import Parser
from kibitz.tag_interpreter.loop.repetition import RepetitionFilter, passages_of
from kibitz.tag_interpreter.scope import StopPoint
from tests.support.interpreter import blocks

LEAD, TAG = "Let me count.\n", "<llmi:request>SELECT 6 * 7</llmi:request>"


def stopped_at_its_tag(text):
    return passages_of(text, StopPoint(Parser().feed(text)[-1], job=None))


SAID = (
    stopped_at_its_tag(LEAD + TAG)
    | stopped_at_its_tag("It is <llmi:recall/>")
    | stopped_at_its_tag("I find it <llmi:output>refused</llmi:output>")
)


def filtered(*chunks):
    repeats = RepetitionFilter(SAID)
    return "".join(map(repeats.feed, chunks)) + repeats.finish()


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (f"Let  me count. {TAG} So 42.", " So 42."),
        (f"{TAG}So 42.", "So 42."),
        (f"{LEAD}So 42.", "\nSo 42."),
        (f"{LEAD}{TAG}\n", TAG),
        (LEAD, ""),
        ("Let me", "Let me"),
        ("It is 42.", "It is 42."),
        ("I find it <llmi:output>refused</llmi:output>.", " <llmi:output>refused</llmi:output>."),
        ("I find items.", "I find items."),
        (f"Once more: {TAG} Done.", f"Once more: {TAG} Done."),
    ],
)
def test_only_whole_passages_at_the_start_are_dropped(written, kept):
    assert filtered(written) == kept


@given(st.lists(st.sampled_from([LEAD, TAG, "It is ", "<llmi:recall/>", "I find it", " ", "\n", "x"]), max_size=6))
def test_any_chunking_gives_the_same_text(parts):
    assert filtered(*parts) == filtered("".join(parts)) == filtered(*"".join(parts))


def test_new_text_flows_on_at_once():
    assert RepetitionFilter(SAID).feed("So") == "So"


async def test_a_model_that_always_starts_from_the_top_is_read_once(bench):
    await bench.start(tags=["database"])
    bench.model.answer = f"{LEAD}{TAG}\n<llmi:output id=1>41</llmi:output>\nThat is all."
    result = await bench.say("6 * 7?")
    assert result.text == "Let me count.\n\n| 6 \\* 7 |\n| --- |\n| 42 |\n\nThat is all."
    assert (len(blocks(result, "request")), result.notices) == (1, [])
