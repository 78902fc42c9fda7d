"""Reads a message for an agent with corrections: the owner's answers come first, and the rest is read as usual."""

from collections.abc import Awaitable, Callable, Sequence

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.command_pb2 import Command, OwnersAnswer, Reading
from kibitz.contracts.v1.corrections_pb2 import Correction
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.intent.context import ReadingContext
from kibitz.intent.corrections.answers import AnswerIndex
from kibitz.intent.domain.domain import Domain
from kibitz.shared.agents.turns.commands import MAX_VALUE_CHARACTERS
from kibitz.shared.agents.turns.questions import about_items, has_name
from kibitz.shared.language.text import sentences
from kibitz.shared.platform.repeated_fields import keep_only
from kibitz.shared.platform.workers.turn_steps import run_step

_MOST_SENTENCES = 8
_MOST_SHOWN_TO_MODEL = 4
_ASKING = (verbs.VERB_CONSULT, verbs.VERB_ACT, verbs.VERB_ASK)


async def read_corrected(
    request: UnderstandRequest,
    index: AnswerIndex,
    domain: Domain | None,
    read: Callable[[UnderstandRequest], Awaitable[Reading]],
) -> Reading:
    current = ReadingContext.of(request.state, (), domain.items).current if domain else []
    message = _Message(index, domain, current)
    await run_step(message.answer_sentences, request.text)
    reading = Reading()
    if message.is_open:
        request.text, request.answered_questions[:] = message.rest, list(message.near)[:_MOST_SHOWN_TO_MODEL]
        reading = await read(request)
        await run_step(message.answer_commands, reading)
    reading.answers.extend(message.answers)
    reading.rest = message.rest if reading.commands else ""
    # A model was shown that question, and has found it to be another.
    if message.fallback and not (message.answers or reading.usage.model_calls):
        reading.fallback.CopyFrom(message.fallback)
    return reading


class _Message:
    def __init__(self, index: AnswerIndex, domain: Domain | None, current: Sequence[str]) -> None:
        self._index = index
        self._domain = domain
        self._current = current
        self.rest = ""
        self.answers: list[OwnersAnswer] = []
        self.near: dict[str, None] = {}
        self.fallback: OwnersAnswer | None = None

    @property
    def is_open(self) -> bool:
        return not self.answers or bool(self._index.reader.read(self.rest))

    def answer_sentences(self, text: str) -> None:
        self.rest = self._index.meanings.rewritten(text, self._domain)
        if not self._answer(self.rest, self.rest) and len(parts := sentences(self.rest)) > 1:
            for part in parts[:_MOST_SENTENCES]:
                self._answer(part, part)

    def answer_commands(self, reading: Reading) -> None:
        """A reader finds a question within a sentence, and a model makes it stand alone."""
        if keep_only(reading.commands, lambda command: not self._answer_command(command)):
            keep_only(reading.commands, lambda command: command.verb != verbs.VERB_CHAT)
            reading.ClearField("standalone")

    def _answer_command(self, command: Command) -> bool:
        question = command.value if command.reader == verbs.READER_MODEL else command.said
        if self._domain and command.verb == verbs.VERB_ASK and (item_ids := command.item_ids or self._current):
            names = [self._domain.items[each].name for each in item_ids if each in self._domain.items]
            if self._answer(about_items(question or command.said, names), command.said, names):
                return True
        is_new = question != self.rest
        return command.verb in _ASKING and is_new and self._answer(question, command.said)

    def _answer(self, question: str, said: str, names: Sequence[str] = ()) -> bool:
        match = self._index.match(question, self._domain)
        # Two items' names may differ by a word that the matcher lets pass.
        if match.answer and not all(has_name(" ".join(match.answer.wordings), each) for each in names):
            return False
        self.near |= dict.fromkeys(match.near)
        if match.answer:
            self.answers.append(_given(match.answer, said))
            self.rest = self.rest.replace(said, "", 1).strip()
        elif match.fallback and question == self.rest:
            self.fallback = _given(match.fallback, said)
        return match.answer is not None


def _given(answer: Correction, said: str) -> OwnersAnswer:
    return OwnersAnswer(id=answer.id, text=answer.text, said=said[:MAX_VALUE_CHARACTERS])
