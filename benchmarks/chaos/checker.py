"""Judges a run by its evidence alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from benchmarks.chaos.evidence import RECEIPT, Evidence

Row = TypeVar("Row")

# The scripted model says which message it answers, and which came before that in its prompt.
_AS_THE_MODEL_SAW_IT = re.compile(r"Re (\w+), after (\w+)\.")


def violations(evidence: Evidence) -> dict[str, list[str]]:
    return {
        "acknowledged messages lost": list(lost(evidence)),
        "double replies": list(doubled(evidence)),
        "out of order": list(out_of_order(evidence)),
        "recorded tool calls repeated": list(repeated(evidence)),
    }


def lost(evidence: Evidence) -> Iterator[str]:
    turns = {turn.message: turn for turn in evidence.turns}
    replied = {reply.message for reply in evidence.replies}
    for exchange in evidence.exchanges:
        if exchange.acknowledged_at is None:
            continue
        turn = turns.get(exchange.message)
        if turn is None:
            yield f"{exchange.message} is not in the database"
        elif turn.stored_at > exchange.acknowledged_at:
            yield f"{exchange.message} is in the database only because it was sent again"
        elif turn.status not in ("replied", "failed"):
            yield f"{exchange.message} is {turn.status}"
        elif turn.status == "replied" and exchange.message not in replied:
            yield f"{exchange.message} has no stored reply"
        elif not exchange.endings and not exchange.leaves:
            yield f"{exchange.message} ended, and its sender was never told"


def doubled(evidence: Evidence) -> Iterator[str]:
    turns = _grouped(evidence.turns, lambda turn: turn.message)
    replies = _grouped(evidence.replies, lambda reply: reply.message)
    for exchange in evidence.exchanges:
        message = exchange.message
        stored = replies[message][0].text if replies[message] else None
        if len(turns[message]) > 1 or len(replies[message]) > 1:
            yield f"{message} has {len(turns[message])} turns and {len(replies[message])} replies"
        for ending in exchange.endings:
            if ending.text != stored:
                yield f"{message}: its sender got {ending.text!r}, and the database has {stored!r}"
            elif ending.text is not None and ending.streamed != ending.text:
                yield f"{message}: its sender was streamed {ending.streamed!r}, and then got {ending.text!r}"


def out_of_order(evidence: Evidence) -> Iterator[str]:
    turns = {turn.message: turn for turn in evidence.turns}
    replies = {reply.message: reply for reply in evidence.replies}
    for exchanges in _grouped(evidence.exchanges, lambda exchange: exchange.user).values():
        last_number, last_replied = 0, None
        for turn in [turns[each.message] for each in exchanges if each.message in turns]:
            if turn.number < last_number:
                yield f"{turn.message} is stored before a message that was acknowledged before it was sent"
            last_number = turn.number
            if reply := replies.get(turn.message):
                seen = _AS_THE_MODEL_SAW_IT.search(reply.text)
                if last_replied and reply.number < replies[last_replied].number:
                    yield f"{turn.message} was answered before {last_replied}"
                elif turn.parent != last_replied:
                    yield f"{turn.message} took its state from {turn.parent}, and not from {last_replied}"
                elif seen and seen.groups() != (turn.message, last_replied or "nothing"):
                    yield f"{turn.message} follows {last_replied}, and its reply is {reply.text!r}"
                last_replied = turn.message


def repeated(evidence: Evidence) -> Iterator[str]:
    """A call may be made again only if no result of it had been recorded, so the recorded one must be the last."""
    calls = _grouped(evidence.tool_calls, lambda call: call.message)
    replies = {reply.message: reply.text for reply in evidence.replies}
    for turn in evidence.turns:
        made = [call.receipt for call in calls[turn.message]]
        if turn.receipts and list(turn.receipts) != made[-1:]:
            yield f"{turn.message}: the tool gave {made}, and the record has {list(turn.receipts)}"
        elif unrecorded := set(RECEIPT.findall(replies.get(turn.message, ""))) - set(turn.receipts):
            yield f"{turn.message}: its reply rests on {sorted(unrecorded)}, which the record does not have"


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
