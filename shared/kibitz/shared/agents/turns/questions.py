"""A question about items on show, worded so that it can stand without its conversation."""

from collections.abc import Iterable

from kibitz.contracts.stored.v1.command_pb2 import VERB_ASK
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.shared.language.text import words
from kibitz.shared.language.wordlists import in_any_language

_POINTING = frozenset(in_any_language("paraphrases.pointing"))


def has_name(text: str, name: str) -> bool:
    return set(words(name)) <= set(words(text))


def about_items(question: str, names: Iterable[str]) -> str:
    """What is true of "it" or "the first one" is not true of the next visitor's."""
    unsaid = ", ".join(each for each in names if not has_name(question, each))
    return f"{unsaid}: {question}" if unsaid else question


def question_of(message: str, outcome: Outcome) -> str:
    asking = [each for each in outcome.commands if each.verb == VERB_ASK]
    ids = {item_id for each in asking for item_id in each.item_ids}
    # A reader also takes "is there parking?" for a question about the items on show, which the reply then has.
    points = any(not (each.item_ids or _POINTING.isdisjoint(words(each.said))) for each in asking)
    return about_items(message, (item.name for item in outcome.items if points or item.id in ids))
