"""Tells a question from advice and from thanks by how it is put, with no model."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Self

from kibitz.shared.language.text import sentences, words
from kibitz.shared.language.wordlists import any_of, in_any_language, subject_words

_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+|^>[^\n]*", re.DOTALL | re.MULTILINE)
_QUESTION_MARK = re.compile("[?¿\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}]")


@dataclass(frozen=True)
class Phrasing:
    is_question: bool
    is_about_oneself: bool
    is_advice: bool
    """It is about the reader and not the writer: "have you restarted it?"."""
    is_content: bool
    """Thanks or praise, with nothing left open: "never mind, I fixed it"."""
    has_subject: bool
    """False for "hi" and for "can someone help?"."""

    @classmethod
    def of(cls, text: str) -> Self:
        prose = _NOT_PROSE.sub(" ", text)
        said = " ".join(words(prose))
        is_about_oneself = bool(_any("memory.first_person").search(said))
        is_about_reader = bool(_any("chat.second_person").search(said))
        clauses = (" ".join(words(clause)) for each in sentences(prose) for clause in each.split(","))
        # "When you restart it" opens as a question does.
        opens_as_one = any(map(_any("chat.question_openers").match, clauses))
        is_question = bool(_QUESTION_MARK.search(prose)) or (opens_as_one and (is_about_oneself or not is_about_reader))
        # "I think you need a new driver" is advice, and "can you tell me the port?" is not.
        is_advice = is_about_reader and not (is_question and is_about_oneself)
        rest, contented = _any("chat.content").subn("", said)
        is_open = is_question or _any("grammar.negation", "opinions.contrasts").search(rest)
        is_content = bool(contented) and not (is_open or _any("chat.trouble").search(said))
        return cls(is_question, is_about_oneself, is_advice, is_content, bool(subject_words(text)))


@cache
def _any(*lists: str) -> re.Pattern[str]:
    return re.compile(any_of(" ".join(words(phrase)) for name in lists for phrase in in_any_language(name)))
