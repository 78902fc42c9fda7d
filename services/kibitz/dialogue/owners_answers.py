"""Gives the owner's answers as they were written, ahead of whatever else the reply says."""

from kibitz.contracts.stored.v1.command_pb2 import READER_LOCAL, VERB_CONSULT, Command, Reading
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_ANSWER, RESULT_ANSWERED
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.dialogue.reply_collector import ReplyCollector
from kibitz.shared.agents.turns.commands import intents_of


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
