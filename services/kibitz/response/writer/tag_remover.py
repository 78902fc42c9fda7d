"""Removes tags from a reply that bypasses the tag interpreter, since a model may write them unprompted."""

from collections.abc import Iterable

from kibitz.shared.models.markup.escaping import fenced, program
from kibitz.shared.models.markup.parser import FENCE, FLOWING, PROGRAM_LANGUAGES, Element, Event, Parser, Text, readable


class TagRemover:
    def __init__(self) -> None:
        self._parser = Parser()

    def feed(self, chunk: str) -> str:
        return _text_of(self._parser.feed(chunk))

    def finish(self) -> str:
        return _text_of(self._parser.finish())


def _text_of(events: Iterable[Event]) -> str:
    texts = []
    for event in events:
        if isinstance(event, Text):
            texts.append(event.text)
        elif isinstance(event, Element) and event.name in PROGRAM_LANGUAGES:
            texts.append(f"\n{fenced(program(event.body), PROGRAM_LANGUAGES[event.name])}\n")
        elif isinstance(event, Element) and event.name not in {FENCE, *FLOWING}:
            texts.append(readable(event))
    return "".join(texts)
