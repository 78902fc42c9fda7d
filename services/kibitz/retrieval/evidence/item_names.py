"""Finds items' names in questions and in reviews, where they would mislead a search."""

import re
from collections.abc import Container
from difflib import SequenceMatcher

from kibitz.shared.language.text import fold, words

_WORD = re.compile(r"[^\W_]+")
_CAPITALISED = re.compile(r"\b[A-Z][\w'’]*(?: [A-Z][\w'’]*){1,5}")


def without_name(question: str, name: str) -> str:
    """Removes only the mention of the item: "Is the pizza at Pizza Palace hot?" is still about pizza."""
    found = list(_WORD.finditer(question))
    name_words = words(name)
    run = SequenceMatcher(None, [fold(word[0]) for word in found], name_words, autojunk=False).find_longest_match()
    if not run.size:
        return question
    first, last = found[run.a], found[run.a + run.size - 1]
    is_mention = run.size >= min(2, len(name_words)) or (run.a > 0 and first[0][0].isupper())
    return question[: first.start()] + question[last.end() :].lstrip() if is_mention else question


def names_another(sentence: str, own: str, names: Container[str]) -> bool:
    """Whether the sentence names another item. Its praise may then be for that one."""
    return any(name in names and name not in own for name in _CAPITALISED.findall(sentence))
