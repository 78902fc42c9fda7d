"""Each test spoils the evidence of a faultless conversation in one way."""

from dataclasses import replace

import pytest

from benchmarks.chaos.checker import violations
from benchmarks.chaos.evidence import Ending, Evidence, Exchange, StoredReply, StoredTurn, ToolCall

LOST, DOUBLE, ORDER, REPEATED = violations(Evidence([], [], [], []))
UNRECORDED, RECORDED, OTHER = (f"receipt-{digit * 32}" for digit in "012")
FIRST, THIRD = f"Re a, after nothing. {RECORDED}", "Re c, after a."


@pytest.fixture
def run():
    """`a` calls a tool twice, for a worker died before it could record the first. `b` fails, and `c` is sent again."""
    return Evidence(
        exchanges=[
            Exchange("a", "ann", acknowledged_at=11, endings=[Ending(FIRST, FIRST)]),
            Exchange("b", "ann", acknowledged_at=21, endings=[Ending(None, "Re b, ")]),
            Exchange("c", "ann", acknowledged_at=31, endings=[Ending(THIRD, THIRD)] * 2),
            Exchange("unread", "bob", acknowledged_at=41, leaves=True),
            Exchange("never acknowledged", "bob"),
        ],
        turns=[
            StoredTurn("a", 1, "replied", 10, attempts=2, receipts=(RECORDED,)),
            StoredTurn("b", 2, "failed", 20, parent="a"),
            StoredTurn("c", 3, "replied", 30, parent="a"),
            StoredTurn("unread", 1, "replied", 40),
        ],
        replies=[StoredReply("a", 4, FIRST), StoredReply("c", 5, THIRD), StoredReply("unread", 2, "Try Casa Verde.")],
        tool_calls=[ToolCall("a", UNRECORDED), ToolCall("a", RECORDED)],
    )


def change(rows, index, **fields):
    rows[index] = replace(rows[index], **fields)


def reword(run, index, text):
    """The sender and the database agree on the new text."""
    change(run.replies, index, text=text)
    [exchange] = [each for each in run.exchanges if each.message == run.replies[index].message]
    exchange.endings = [Ending(text, text)]


SPOILED = {
    "not stored": (LOST, lambda run: run.turns.pop()),
    "stored only when sent again": (LOST, lambda run: change(run.turns, 0, stored_at=12)),
    "never ended": (LOST, lambda run: change(run.turns, 1, status="pending")),
    "cancelled by nobody": (LOST, lambda run: change(run.turns, 1, status="cancelled")),
    "its reply is gone": (LOST, lambda run: run.replies.pop()),
    "its sender is not told": (LOST, lambda run: run.exchanges[0].endings.clear()),
    "two turns": (DOUBLE, lambda run: run.turns.append(run.turns[3])),
    "two stored replies": (DOUBLE, lambda run: run.replies.append(StoredReply("unread", 3, "Or Blue Heron."))),
    "another reply to a repeat": (DOUBLE, lambda run: run.exchanges[2].endings.append(Ending("New.", "New."))),
    "a reply to a failed turn": (DOUBLE, lambda run: run.exchanges[1].endings.append(Ending("Late.", "Late."))),
    "streamed twice": (DOUBLE, lambda run: change(run.exchanges[0].endings, 0, streamed=FIRST * 2)),
    "stored out of order": (ORDER, lambda run: change(run.turns, 2, number=0)),
    "answered out of order": (ORDER, lambda run: change(run.replies, 0, number=6)),
    "on an outdated state": (ORDER, lambda run: change(run.turns, 2, parent=None)),
    "from an outdated history": (ORDER, lambda run: reword(run, 1, "Re c, after nothing.")),
    "with another message's reply": (ORDER, lambda run: reword(run, 1, "Re b, after a.")),
    "called after it was recorded": (REPEATED, lambda run: run.tool_calls.append(ToolCall("a", OTHER))),
    "recorded twice": (REPEATED, lambda run: change(run.turns, 0, receipts=(UNRECORDED, RECORDED))),
    "answered from another call": (REPEATED, lambda run: reword(run, 0, f"Re a, after nothing. {UNRECORDED}")),
}


def test_what_the_guarantees_allow_is_no_violation(run):
    assert not any(violations(run).values())


@pytest.mark.parametrize(("kind", "spoil"), SPOILED.values(), ids=SPOILED)
def test_a_violation_is_found_once_and_under_its_own_kind(run, kind, spoil):
    spoil(run)
    assert {name: len(found) for name, found in violations(run).items() if found} == {kind: 1}
