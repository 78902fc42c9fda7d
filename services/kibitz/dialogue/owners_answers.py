"""Gives the owner's answers as they were written, ahead of whatever else the reply says."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.command_pb2 import READER_LOCAL, VERB_CONSULT, Command, Reading
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_ANSWER, RESULT_ANSWERED
from kibitz.contracts.v1.response_pb2 import Move, ReplyPiece
from kibitz.dialogue.reply_collector import ReplyCollector
from kibitz.shared.agents.turns.commands import intents_of
from kibitz.shared.language.loader import language_data


def take_fallback(reading: Reading, moves: Sequence[Move], language: str) -> bool:
    """Makes a near question's answer the whole reply, if the documents have none. The reply says that it is unsure."""
    if not (
        reading.HasField("fallback") and all(it.HasField("consult") and not it.consult.answer_numbers for it in moves)
    ):
        return False
    reading.fallback.text = f"{language_data(language, 'replies.phrases.perhaps_this')}\n\n{reading.fallback.text}"
    reading.answers.append(reading.fallback)
    reading.ClearField("commands")
    return True


async def give_answers(reading: Reading, reply: ReplyCollector) -> None:
    if not reading.answers:
        return
    outcome = reply.outcome
    for answer_id, text in {each.id: each.text for each in reading.answers}.items():
        await reply.add(ReplyPiece(text=text))
        reply.end_paragraph()
        outcome.answer_ids.append(answer_id)
    outcome.commands.extend(Command(verb=VERB_CONSULT, said=each.said, reader=READER_LOCAL) for each in reading.answers)
    outcome.intents[:] = intents_of(outcome.commands)
    outcome.action, outcome.result = ACTION_ANSWER, RESULT_ANSWERED
