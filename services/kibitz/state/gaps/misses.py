"""Notes a miss with one small statement, and reads its words. It is grouped later, apart from any turn."""

from typing import Any

import sqlalchemy as sa

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1 import turn_pb2 as results
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.turns.questions import question_of
from kibitz.shared.agents.turns.results import result_name
from kibitz.shared.platform.database import insert
from kibitz.state.gaps.closing import WAITING
from kibitz.state.gaps.digests import short_digest
from kibitz.state.tables import messages, misses, turn_outcomes, turns

RATED_DOWN = "rated_down"

_LONGEST = 1_000
_UNANSWERED = (results.RESULT_NOT_KNOWN, results.RESULT_NOT_UNDERSTOOD)
_ASKING = (verbs.VERB_CONSULT, verbs.VERB_ASK)
_WITH_A_REPLY = [result_name(each) for each in (results.RESULT_ANSWERED, results.RESULT_ASKED_BACK)]


def note_misses(connection: sa.Connection, turn: Turn, now: float) -> None:
    """For a turn that has just ended."""
    outcome, reason = turn.outcome, result_name(turn.outcome.result)
    found = [(turn.id, part, "nothing_fits") for part in range(1, len(outcome.unmet) + 1)]
    is_missed = outcome.result in _UNANSWERED
    if is_missed and not any(map(_is_complaint, outcome.commands)):
        found.append((turn.id, 0, reason))
    elif is_missed or any(each.verb == verbs.VERB_HANDOFF for each in outcome.commands):
        # A complaint or a request for a person is no question to answer. What went wrong is the reply before it.
        replied = sa.select(turn_outcomes.c.turn_id).where(turn_outcomes.c.result.in_(_WITH_A_REPLY))
        has_question = any(each.verb in _ASKING for each in outcome.commands)
        if asking := turn.id if has_question else connection.scalar(replied.filter_by(turn_id=turn.parent_id)):
            found.append((asking, 0, reason if is_missed else result_name(results.RESULT_HANDED_OVER)))
    _add(connection, turn, found, now)


def _is_complaint(command: verbs.Command) -> bool:
    return command.verb == verbs.VERB_CHAT and command.value == "unhelpful"


def note_rating(connection: sa.Connection, turn: Turn, rating: int, now: float) -> None:
    """`rating` is the worst that the reply has."""
    if rating >= 0:
        connection.execute(misses.delete().filter_by(turn_id=turn.id, reason=RATED_DOWN))
    elif not turn.options.gesture.WhichOneof("kind"):
        _add(connection, turn, [(turn.id, 0, RATED_DOWN)], now)


def _add(connection: sa.Connection, turn: Turn, found: list[tuple[str, int, str]], now: float) -> None:
    if found:
        own = {"agent": turn.outcome.agent or turn.room.agent, "person": short_digest(turn.message.user), "at": now}
        rows = [{"turn_id": of, "part": part, "reason": why, "status": WAITING, **own} for of, part, why in found]
        connection.execute(insert(connection, misses).on_conflict_do_nothing(), rows)


SAID = (
    sa.select(*misses.c["id", "turn_id", "part", "reason", "agent", "at", "gap_id"], turns.c.conversation_id)
    .add_columns(sa.func.substr(messages.c.text, 1, _LONGEST).label("message"), messages.c.number, turns.c.outcome)
    .select_from(misses.join(turns).join(messages, messages.c.id == turns.c.message_id))
)
"""Misses keep no copy of their words, so they are read with their turns."""


def text_of(miss: Any) -> str:
    """Of a row of `SAID`."""
    outcome = results.Outcome.FromString(miss.outcome)
    return "".join(outcome.unmet[miss.part - 1 : miss.part]) if miss.part else question_of(miss.message, outcome)
