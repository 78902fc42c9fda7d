"""What a correction has from visitors: their wording of the question, and any personal details."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.corrections_pb2 import PutCorrectionRequest
from kibitz.shared.agents.turns.questions import question_of
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import stop_words
from kibitz.state.corrections.store import revise
from kibitz.state.privacy.redaction import stems_in
from kibitz.state.tables import correction_wordings, corrections, messages, misses, turns

log = logging.getLogger(__name__)

_MOST_MESSAGES = 500
# An address, a handle, or the number of an order or a telephone.
_IDENTIFIER = re.compile(r"(?<![\w.+-])[\w.+-]*@[\w.-]*\w|#\d{3,}|\d(?:[ .-]?\d){4,}")
_SALUTATION = re.compile(r"\W*\w+,? ([^\W\d_]{2,})[,!:.]")


def source_messages(connection: sa.Connection, request: PutCorrectionRequest) -> Sequence[Any]:
    """What visitors said where the correction was written from, the newest first."""
    of_turn = sa.select(turns.c.message_id, turns.c.conversation_id).filter_by(id=request.turn_id)
    last, conversation_id = connection.execute(of_turn).first() or (None, request.conversation_id)
    # A staff reply follows its turn, and may repeat what was said since.
    is_cut = last and not request.conversation_id
    in_conversation = [messages.c.conversation_id == conversation_id, *([messages.c.id <= last] if is_cut else [])]
    in_gap = sa.select(turns.c.message_id).join_from(misses, turns).where(misses.c.gap_id == request.gap_id)
    in_gap = in_gap.correlate(None)
    newest_in_gap = in_gap.order_by(misses.c.at.desc()).limit(_MOST_MESSAGES)
    quoted = sa.select(correction_wordings.c.message_id).filter_by(correction_id=request.correction.id)
    said = sa.select(*messages.c["id", "text", "name"], turns.c.outcome).where(messages.c.role == "user")
    said = said.outerjoin_from(messages, turns, turns.c.message_id == messages.c.id).order_by(messages.c.id.desc())
    return [
        *connection.execute(said.where(*in_conversation).limit(_MOST_MESSAGES)),
        *connection.execute(said.where(messages.c.id.in_(newest_in_gap))),
        *connection.execute(said.where(messages.c.id.in_(quoted))),
    ]


def standing_alone(wording: str, said: Sequence[Any]) -> str:
    """A visitor's question about "it" gets the name of the item that they meant."""
    return next((_question(each, wording) for each in said if words(each.text) == words(wording)), wording)


def personal_details(text: str, said: Sequence[Any]) -> list[str]:
    """What the text repeats of these messages that may point to a person."""
    theirs = _spaced(" ".join(f"{each.text} {each.name}" for each in said))
    greeted = [name for match in [_SALUTATION.match(text)] if match and (name := match[1]).istitle()]
    names = [part for each in said for part in each.name.split() if part.istitle() and part in re.findall(r"\w+", text)]
    found = [*_IDENTIFIER.findall(text), *greeted, *names]
    return [each for each in dict.fromkeys(found) if _spaced(each) in theirs and each.lower() not in stop_words()]


def source_of(wording: str, said: Sequence[Any]) -> int | None:
    """The row of the message that the wording quotes, or has a personal detail from."""
    quoted = _spaced(wording)
    sources = (it for it in said if quoted in _spaced(_question(it, it.text)) or personal_details(wording, [it]))
    return next((each.id for each in sources), None)


def _question(message: Any, wording: str) -> str:
    return question_of(wording, Outcome.FromString(message.outcome or b""))


def release_wordings(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """Call it before messages go or change. A wording stays only if the owner's answer has all that it says."""
    taken = sa.select(correction_wordings, corrections.c.agent, corrections.c.text.label("answer"))
    rows = connection.execute(taken.join_from(correction_wordings, corrections).join(messages).where(these)).all()
    for agent in sorted({row.agent for row in rows}):
        revise(connection, agent)
    for row in rows:
        key = {"correction_id": row.correction_id, "position": row.position}
        if stems_in(row.text) <= stems_in(row.answer):
            connection.execute(correction_wordings.update().filter_by(**key).values(message_id=None))
        else:
            connection.execute(correction_wordings.delete().filter_by(**key))
            log.warning("An answer of %s has lost a visitor's wording. See the page Answers.", row.agent)


def wordings_of(connection: sa.Connection, user: str) -> Sequence[Any]:
    taken = sa.select(corrections.c.agent, correction_wordings.c.text, messages.c.given_id.label("message_id"))
    theirs = taken.join_from(correction_wordings, corrections).join(messages).where(messages.c.user_id == user)
    return connection.execute(theirs).all()


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
