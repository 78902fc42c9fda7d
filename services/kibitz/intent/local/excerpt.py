"""Cuts a long message down to the part that is read, which bounds the work that it causes."""

from textwrap import wrap

from kibitz.intent.domain.domain import Domain
from kibitz.intent.tokens import plain_words
from kibitz.shared.language.text import sentences

_CHARACTERS_READ = 1500
_LONGEST_SENTENCE = 500


def excerpt(text: str, domain: Domain) -> str:
    """Of a long message, the sentences likeliest to hold its request, in their order."""
    if len(text) <= _CHARACTERS_READ:
        return text
    requesting = domain.lexicon.words_of("requesting")
    pieces = list(dict.fromkeys(piece for sentence in sentences(text) for piece in _cut(sentence)))

    def promise(position: int) -> tuple[int, int]:
        words = plain_words(pieces[position])
        signs = (
            "?" in pieces[position],
            not requesting.isdisjoint(words),
            any(domain.known_values.term([word]) for word in words if domain.lexicon.is_content(word)),
        )
        return sum(signs), max(position, len(pieces) - 2 - position)

    kept, room = [], _CHARACTERS_READ
    for position in sorted(range(len(pieces)), key=promise, reverse=True):
        if len(pieces[position]) < room:
            kept.append(position)
            room -= len(pieces[position]) + 1
    return "\n".join(pieces[position] for position in sorted(kept))


def _cut(sentence: str) -> list[str]:
    return wrap(sentence, _LONGEST_SENTENCE) if len(sentence) > _LONGEST_SENTENCE else [sentence]
