"""The words that say whose a quotation is: "my brother says". They ask for nothing."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from kibitz.intent.tokens import Token
from kibitz.intent.word_classes import word_classes
from kibitz.shared.language.reported_speech import is_reporting_verb


def mark_attributions(tokens: Sequence[Token]) -> None:
    runs = [(is_reported, list(run)) for is_reported, run in groupby(tokens, lambda token: token.is_reported)]
    for at, (is_reported, run) in enumerate(runs):
        if not is_reported:
            leading = _before_quotation(run) if at + 1 < len(runs) else []
            for token in (*leading, *(_after_quotation(run) if at else [])):
                token.classes |= word_classes("filler")


def _before_quotation(run: Sequence[Token]) -> Iterator[Token]:
    """From the verb's subject on."""
    start = max(at for at, token in enumerate(run) if not at or token.follows_pause)
    if verbs := [at for at in range(start, len(run)) if is_reporting_verb(run[at].word)]:
        subject = (token for token in reversed(run[start : verbs[-1]]) if not token.is_a("habit", "also"))
        yield from takewhile(lambda token: token.is_free, subject)
        yield from run[verbs[-1] :]


def _after_quotation(run: Sequence[Token]) -> list[Token]:
    """Up to where the sentence goes on to something else."""
    following = takewhile(lambda token: not (token.follows_pause or token.is_a("and", "contrast", "subject")), run[1:])
    clause = [run[0], *following]
    return clause if any(is_reporting_verb(token.word) for token in clause) else []
