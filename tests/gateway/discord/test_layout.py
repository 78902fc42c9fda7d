import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence, Fact, Item
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_RECOMMEND, Outcome
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, Turn
from kibitz.gateway.discord.outbound.buttons import Button, view_of
from kibitz.gateway.discord.outbound.layout import MAX_UPLOAD_BYTES, answer_parts, reply_parts
from kibitz.gateway.discord.outbound.markdown import FENCE, MESSAGE_LIMIT, length, split_messages

RUNS = st.builds(
    str.__mul__, st.sampled_from(["word ", "x", "😀", "line\n", "Stop. ", "文。", "\n"]), st.integers(1, 900)
)
MARKS = st.sampled_from(["\n```\n", "\n```python\n", "\n````\n", "\n> ", "\n\n"])
TEXTS = st.lists(RUNS | MARKS, max_size=12).map("".join)


def letters(text):
    return re.sub(r"[\s`>\u200b]|python", "", text)


@settings(max_examples=150)
@given(TEXTS)
def test_every_message_fits_has_whole_fences_and_nothing_is_lost(text):
    messages = split_messages(text)
    assert all(0 < length(each) <= MESSAGE_LIMIT and each.count(FENCE) % 2 == 0 for each in messages)
    assert letters("".join(messages)) == letters(text)


@given(TEXTS, TEXTS)
def test_full_messages_stay_as_they_are_while_the_reply_grows(text, more):
    settled = split_messages(text)[:-2]
    assert split_messages(f"{text}\n{more}")[: len(settled)] == settled


def test_a_fence_across_the_limit_closes_and_opens_again_with_its_language():
    first, second, *_ = split_messages("Intro " * 100 + "\n```python\n" + "print(1)\n" * 430 + "```")
    assert (first[-12:], second[:18]) == ("print(1)\n```", "```python\nprint(1)")


def test_a_callout_goes_on_as_a_callout():
    assert [each[:2] for each in split_messages("> " + "Mind the gap. " * 200)] == ["> ", "> "]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("| a | **b** |\n|---|:-:|\n| 1\\|2 | 3 |", "```\na    b\n---  -\n1|2  3\n```"),
        ("#### Deep\n### Shallow", "**Deep**\n### Shallow"),
        ("~~~sh\n#### kept\n~~~", "```sh\n#### kept\n```"),
        ("````\n```\n````", "```\n`\u200b``\n```"),
        ("```py\nleft open", "```py\nleft open\n```"),
    ],
)
def test_markdown_that_discord_lacks_is_put_in_its_terms(written, shown):
    assert split_messages(written) == [shown]


def test_files_are_batched_within_the_limits_and_one_too_large_is_named():
    half = bytes(MAX_UPLOAD_BYTES // 2 + 1)
    uploads = [("a", half), ("b", half), ("huge", half * 2), *[("c", b"c")] * 11]
    text, *batches = answer_parts("Here.", uploads)
    assert [len(part.uploads) for part in batches] == [1, 10, 2]
    assert "huge is left out" in text.text


async def test_the_cards_of_a_wordy_catalog_stay_within_discords_limits():
    wordy = "*very* [good](x) " * 200
    quotes, facts = [Evidence(text=wordy)] * 5, [Fact(label=wordy, value=wordy)] * 9
    item = Item(name=wordy, price=wordy, evidence=quotes, objections=quotes, facts=facts, link="https://a.example/a b")
    outcome = Outcome(text="Look.", action=ACTION_RECOMMEND, items=[item] * 9)
    turn = Turn(id="0" * 32, status=TURN_STATUS_REPLIED, outcome=outcome)
    _, *parts = reply_parts(turn, [], "es", 1, ())

    assert [len(part.cards) for part in parts] == [4, 4, 1]
    assert all(sum(map(len, part.cards)) <= 6000 for part in parts)
    card = parts[0].cards[0]
    assert (card.url, "“" in card.description, "[good](" in card.description) == (
        "https://a.example/a%20b",
        True,
        False,
    )
    buttons = [button for part in parts for button in view_of(part.buttons).children]
    assert max(len(button.label) for button in buttons) == 80
    assert (Button.parse(buttons[-2].custom_id), buttons[-1].label) == (Button("reject", turn.id, 8), "Más")


def test_no_card_is_lost_to_a_link_that_is_shared_or_malformed():
    links = ["https://a.example/menu", "https://a.example/menu", "http://", "https://see website"]
    outcome = Outcome(text="Look.", action=ACTION_RECOMMEND, items=[Item(name="Soup", link=link) for link in links])
    _, part = reply_parts(Turn(id="0" * 32, status=TURN_STATUS_REPLIED, outcome=outcome), [], "en", 1, ())
    assert [card.url for card in part.cards] == [links[0], None, None, None]
