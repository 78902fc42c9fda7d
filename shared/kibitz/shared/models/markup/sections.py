"""Chooses the sections that a model is shown, and writes them out for it."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.shared.language import markdown
from kibitz.shared.models.chat.context_window import count_tokens, cut
from kibitz.shared.models.markup.escaping import escape

_LONGEST_TITLE = 300


def sections_that_fit(best_first: Iterable[Citation], tokens: int) -> list[Citation]:
    """Each is whole, but for the best, which is cut if it does not fit alone."""
    kept: list[Citation] = []
    for section in best_first:
        if (size := _size(section)) <= tokens:
            kept.append(section)
            tokens -= size
        elif not kept:
            shortened = deepcopy(section)
            shortened.text = cut(section.text, tokens - (size - count_tokens(section.text)))
            return [shortened]
    return kept


def sections_text(best_first: Sequence[Citation]) -> str:
    """The best document comes first, and each document's sections are in its own order."""
    documents = list(dict.fromkeys(each.source for each in best_first))
    return "\n\n".join(map(_entry, sorted(best_first, key=lambda it: (documents.index(it.source), it.position))))


def _size(section: Citation) -> int:
    return count_tokens(f"{_entry(section)}\n\n")


def _entry(section: Citation) -> str:
    """On one line, or in a fence that it cannot close, so that it cannot pose as another part of the prompt."""
    heading = f"[{section.number}] {markdown.clip(section.title or section.source, _LONGEST_TITLE)}:"
    is_one_line = len(section.text.splitlines()) < 2
    return escape(f"{heading} {section.text.strip()}" if is_one_line else f"{heading}\n{markdown.fenced(section.text)}")
