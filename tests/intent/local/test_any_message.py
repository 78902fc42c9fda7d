import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kibitz.contracts.stored.v1.command_pb2 import VERB_CHAT
from tests.support.understanding import changes

PIECES = [
    *("no", "not", "the", "second", "one", "and", "or", "but", "I", "like", "want", "is", "it", "too", "any", "for"),
    *(
        "cheaper",
        "under",
        "$20",
        "5",
        "²",
        "km",
        "in",
        "near",
        "Harwick",
        "Quay Road",
        "Kumo",
        "sushi",
        "Thai",
        "price",
    ),
    *(
        "doesn't matter",
        "instead of",
        "both",
        "other",
        "what about",
        "start over",
        "food",
        "é",
        "🙂",
        ",",
        ".",
        "?",
        "&",
    ),
]


@pytest.mark.parametrize("text", ["hello!", "how are you?", "who are you", "tell me a joke", "hmm", "", "🙂", "qwzx"])
def test_small_talk_changes_nothing(diners, text):
    heard = diners.hears(text, offer=["kumo"])
    assert ([each.verb for each in heard.commands], heard.standalone) == ([VERB_CHAT], text)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("Hi!", "greeting"), ("thanks, bye", "farewell"), ("what can you do?", "abilities"), ("qwzx", "not_understood")],
)
def test_small_talk_has_its_kind(diners, text, kind):
    assert [each.value for each in diners.hears(text).commands] == [kind]


def test_starting_over_may_come_with_a_new_request(diners):
    understanding = diners.hears("Start over. Thai please", held={"dish": "sushi"}, offer=["kumo"])
    assert (understanding.starts_over, changes(understanding)) == (True, {"cuisine: thai"})


def test_a_request_is_found_in_the_middle_of_a_very_long_message(diners):
    story = " ".join(f"It rained on day {day}." for day in range(650))
    assert "cuisine: thai" in changes(diners.hears(f"{story} I want Thai food. {story}"))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(max_size=30), st.booleans())
def test_any_message_gives_only_the_agents_keys_and_items(diners, text, has_offer):
    context = {"offer": ["kumo", "forno"], "held": {"dish": "sushi"}} if has_offer else {"awaited_keys": ["price"]}
    understanding = diners.hears(text, **context)
    assert {each.key for each in understanding.changes} <= diners.domain.keys.all.keys()
    assert all(each.value == each.value.lower() for each in understanding.changes)
    assert {*understanding.accepted, *understanding.rejected, *understanding.mentioned} <= diners.domain.items.keys()
    assert not set(understanding.accepted) & set(understanding.rejected)
