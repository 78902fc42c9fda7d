"""What a correction has from visitors: their wording of the question, and any personal details."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.v1.corrections_pb2 import PutCorrectionRequest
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
    said = sa.select(*messages.c["id", "text", "name"]).filter_by(role="user").order_by(messages.c.id.desc())
    return [
        *connection.execute(said.where(*in_conversation).limit(_MOST_MESSAGES)),
        *connection.execute(said.where(messages.c.id.in_(in_gap.order_by(misses.c.at.desc()).limit(_MOST_MESSAGES)))),
    ]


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
    return next((each.id for each in said if quoted in _spaced(each.text) or personal_details(wording, [each])), None)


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
