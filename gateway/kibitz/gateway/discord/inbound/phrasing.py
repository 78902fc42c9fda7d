"""Tells a question from advice by how it is put, with no model."""

import re
from dataclasses import dataclass
from typing import Self

from kibitz.shared.language.text import sentences, words
from kibitz.shared.language.wordlists import in_any_language, stop_words

_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+|^>[^\n]*", re.DOTALL | re.MULTILINE)
_QUESTION_MARK = re.compile("[?¿\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}]")


@dataclass(frozen=True)
class Phrasing:
    is_question: bool
    is_about_oneself: bool
    is_advice: bool
    """It is about the reader and not the writer: "have you restarted it?"."""
    has_subject: bool
    """False for "hi" or "thanks"."""

    @classmethod
    def of(cls, text: str) -> Self:
        prose = _NOT_PROSE.sub(" ", text)
        said = set(words(prose))
        openers = tuple(f"{each} " for each in in_any_language("chat.question_openers"))
        clauses = (" ".join([*words(clause), ""]) for each in sentences(prose) for clause in each.split(","))
        is_about_oneself = not said.isdisjoint(in_any_language("memory.first_person"))
        is_about_reader = not said.isdisjoint(in_any_language("chat.second_person"))
        # "When you restart it" opens as a question does.
        opens_as_one = any(each.startswith(openers) for each in clauses) and (is_about_oneself or not is_about_reader)
        is_question = opens_as_one or bool(_QUESTION_MARK.search(prose))
        # "I think you need a new driver" is advice, and "can you tell me the port?" is not.
        is_advice = is_about_reader and not (is_question and is_about_oneself)
        return cls(is_question, is_about_oneself, is_advice, is_question or len(said - stop_words()) > 1)
