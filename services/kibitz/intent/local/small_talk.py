"""Tells one kind of small talk from another."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.command_pb2 import VERB_CHAT, Command
from kibitz.intent.lexicon import Lexicon
from kibitz.intent.tokens import Token, written


def small_talk(tokens: Sequence[Token], lexicon: Lexicon) -> Command:
    words = f" {' '.join(token.word for token in tokens)} "
    kinds = (kind for kind, phrases in lexicon.small_talk.items() if any(f" {each} " in words for each in phrases))
    is_bare = bool(tokens) and all(token.has_class("answer", "praise", "consent", "negation") for token in tokens)
    return Command(verb=VERB_CHAT, said=written(tokens), value=next(kinds, "noted" if is_bare else "not_understood"))
