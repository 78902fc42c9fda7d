"""Takes an item's name out of a question, where it would match every sentence that names the item."""

import re
from difflib import SequenceMatcher

from kibitz.shared.language import fold, words

_WORD = re.compile(r"[^\W_]+")


def without_name(question: str, name: str) -> str:
    """Only the mention goes: "Is the pizza at Pizza Palace hot?" is still about pizza."""
    found = list(_WORD.finditer(question))
    name_words = words(name)
    run = SequenceMatcher(None, [fold(word[0]) for word in found], name_words, autojunk=False).find_longest_match()
    if not run.size:
        return question
    first, last = found[run.a], found[run.a + run.size - 1]
    is_mention = run.size >= min(2, len(name_words)) or (run.a > 0 and first[0][0].isupper())
    return question[: first.start()] + question[last.end() :].lstrip() if is_mention else question
