import pytest

from kibitz.cli.evaluation.comparison import differences
from kibitz.cli.evaluation.expectations import ExpectedTurn
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_RECOMMEND, INTENT_PROVIDE_PREFERENCE, Outcome
from kibitz.contracts.v1 import turn_pb2
from kibitz.gateway.turns.result import turn_result
from kibitz.shared.language.text import language

NAMES = {"1": "Thé vert", "2": "Baker's Blend", "3": "Assam"}
OUTCOME = Outcome(
    text="Try Thé vert,\nor Baker's Blend.",
    intents=[INTENT_PROVIDE_PREFERENCE],
    action=ACTION_RECOMMEND,
    result="RESULT_NOT_KNOWN",
    items=[{"id": "1"}, {"id": "2"}],
    citations=[{"title": "Tea > Brewing", "source": "tea.md", "link": "https://tea.example/t#brewing"}],
    state={
        "constraints": [{"key": "kind", "value": "Green teas"}, {"key": "price", "value": "under $5"}],
        "wishes": ["mild"],
        "rejected": ["3"],
    },
)
BOTH = "got Thé vert (1), Baker's Blend (2)"


def compare(expected):
    result = turn_result(turn_pb2.Turn(status=turn_pb2.TURN_STATUS_REPLIED, outcome=OUTCOME))
    return list(differences(ExpectedTurn(say="Tea", **expected), result, NAMES, language("en")))


@pytest.mark.parametrize(
    "expected",
    [
        {},
        {"intents": "provide_preference", "action": "Recommend", "outcome": "not_known"},
        {"items": ["baker’s blend", "1"]},
        {"items": {"first": "THE VERT", "among": ["1", "2", "3"], "includes": "2", "excludes": "Assam"}},
        {"state": {"hard": {"Kind": "green tea"}, "soft": {}, "excluded": {"kind": []}, "wishes": "mild"}},
        {"state": {"rejected": "Assam", "accepted": []}},
        {"citations": {"first": "brewing", "includes": ["tea.md", "https://tea.example/t", "Tea > Brewing"]}},
        {"reply": {"includes": "the vert, or", "excludes": "Assam"}},
    ],
)
def test_what_holds_gives_no_difference(expected):
    assert compare(expected) == []


@pytest.mark.parametrize(
    ("expected", "difference"),
    [
        ({"intents": []}, "intents: expected none; got provide_preference"),
        ({"citations": []}, "citations: expected none; got Tea > Brewing (https://tea.example/t#brewing)"),
        ({"outcome": "answered"}, "outcome: expected answered; got not_known"),
        ({"action": "answer"}, "action: expected answer; got recommend"),
        ({"items": "1"}, f"items: expected 1; {BOTH}"),
        ({"items": ["1", "2", "3"]}, f"items: expected 1, 2, 3; {BOTH}"),
        ({"items": {"first": "2"}}, f"items: expected 2 first; {BOTH}"),
        ({"items": {"includes": ["1", "Assam"]}}, f"items: expected to include Assam; {BOTH}"),
        ({"items": {"excludes": ["1", "Assam"]}}, f"items: expected not to include 1; {BOTH}"),
        ({"items": {"among": ["1", "3"]}}, f"items: expected one or more of 1, 3, and no other; {BOTH}"),
        ({"state": {"accepted": {"among": "1"}}}, "state.accepted: expected one or more of 1, and no other; got none"),
        ({"state": {"hard": {"price": "under €5"}}}, "state.hard.price: expected under €5; got under $5"),
        ({"state": {"soft": {"kind": "green"}}}, "state.soft.kind: expected green; got none"),
        ({"state": {"wishes": []}}, "state.wishes: expected none; got mild"),
        ({"reply": "Assam"}, "reply: expected to include “Assam”"),
        ({"reply": {"excludes": "try"}}, "reply: expected not to include “try”"),
    ],
)
def test_a_difference_gives_both_sides(expected, difference):
    assert compare(expected) == [difference]


def test_an_empty_mapping_expects_no_constraints():
    assert compare({"state": {"hard": {}}}) == [
        "state.hard.kind: expected none; got Green teas",
        "state.hard.price: expected none; got under $5",
    ]
