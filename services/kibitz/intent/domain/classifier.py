"""Tells what a clause does, from example utterances of the language and of the domain."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise

import numpy as np

from kibitz.intent.lexicon import Lexicon
from kibitz.intent.tokens import Reference, Token, units, word_classes, written
from kibitz.shared.agents.agent import Examples
from kibitz.shared.language.text import sentences
from kibitz.shared.models.encoders.encoder import Encoder, Vectors, unit_rows
from kibitz.shared.platform.array_serialization import Stored


class Act(StrEnum):
    PREFER = "prefer"
    OFFER = "offer"
    """Asks for items, or for other ones."""
    INQUIRE = "inquire"
    ACCEPT = "accept"
    ACKNOWLEDGE = "acknowledge"
    """"Thanks" and "ok", which accept only when the message says nothing else."""
    REJECT = "reject"
    CHAT = "chat"
    SURVEY = "survey"
    """Asks about the catalog as a whole."""
    CONSULT = "consult"
    """Asks about the business, and not about its items."""
    TASK = "task"
    """Wants something done, as about an order."""
    HANDOFF = "handoff"


BEYOND_THE_ITEMS = (Act.SURVEY, Act.CONSULT, Act.TASK, Act.HANDOFF)
"""These overrule another act when they are likely, so their examples do not count against any other."""


_ITEM = "Alpha"
_PLACEHOLDER = re.compile(r"\([^)]*\)")
_ACT_OF_INTENT = {"provide_preference": Act.PREFER, "inquire": Act.INQUIRE, "accept": Act.ACCEPT, "reject": Act.REJECT}
_MOST_OWN_EXAMPLES = 1000
_RIDGE = 0.3
_COMMON_VECTORS: dict[tuple[str, str], Vectors] = {}


class Classifier(Stored):
    """Ridge regression on a clause's meaning and on its skeleton, the function words that carry over to any domain."""

    _encoder: Encoder
    _columns: dict[str, int]
    _weights: Vectors

    def __init__(self, examples: Examples, lexicon: Lexicon, encoder: Encoder) -> None:
        self._encoder = encoder
        common = [(text, Act(act), True) for act, texts in lexicon.utterances.items() for text in texts]
        own = list(_own_examples(examples, lexicon))[:_MOST_OWN_EXAMPLES]
        skeletons = [_skeleton(lexicon.read(text)) for text, _, _ in common + own]
        self._columns = {feature: at for at, feature in enumerate(sorted(set().union(*skeletons)))}
        meanings = [_encode_common(lexicon, encoder), *([encoder.encode([text for text, _, _ in own])] if own else [])]
        features = self._features(np.vstack(meanings), skeletons)
        kernel = features @ features.T
        weights = []
        for act in Act:
            # An example that is "not a question" says nothing of the other acts.
            rows = [
                at
                for at, (_, label, holds) in enumerate(common + own)
                if (holds or label == act) and (act in BEYOND_THE_ITEMS or label not in BEYOND_THE_ITEMS)
            ]
            targets = np.array([label == act and holds for _, label, holds in common + own], np.float32)[rows]
            dual = np.linalg.solve(kernel[np.ix_(rows, rows)] + _RIDGE * np.eye(len(rows)), targets)
            weights.append(dual @ features[rows])
        self._weights = np.array(weights, np.float32).T

    def scores(self, clauses: Sequence[Sequence[Token]]) -> list[dict[Act, float]]:
        if not clauses:
            return []
        meanings = self._encoder.encode([_without_names(clause) for clause in clauses])
        scores = self._features(meanings, [_skeleton(clause) for clause in clauses]) @ self._weights
        return [dict(zip(Act, row, strict=True)) for row in scores.tolist()]

    def _features(self, meanings: Vectors, skeletons: Sequence[set[str]]) -> Vectors:
        present = np.zeros((len(skeletons), len(self._columns)), np.float32)
        for row, skeleton in zip(present, skeletons, strict=True):
            row[[self._columns[feature] for feature in skeleton if feature in self._columns]] = 1
        return np.hstack([0.8 * meanings, unit_rows(present)])


def _encode_common(lexicon: Lexicon, encoder: Encoder) -> Vectors:
    if (key := (lexicon.code, encoder.name)) not in _COMMON_VECTORS:
        _COMMON_VECTORS[key] = encoder.encode([text for texts in lexicon.utterances.values() for text in texts])
    return _COMMON_VECTORS[key]


def _own_examples(examples: Examples, lexicon: Lexicon) -> Iterator[tuple[str, Act, bool]]:
    for example in examples.intents:
        text = _PLACEHOLDER.sub(_ITEM, example.text)
        act = _ACT_OF_INTENT[example.intent]
        # A message of several clauses does not say which of them earned its label.
        if not example.holds or (len(sentences(text)) == 1 and "," not in text):
            is_bare = all(token.is_a("filler", "addressee") for token in lexicon.read(text))
            yield text, Act.ACKNOWLEDGE if act == Act.ACCEPT and is_bare else act, example.holds
    questions = [field.question for field in examples.fields] + [split.question for split in examples.splits]
    yield from ((question, Act.INQUIRE, True) for question in questions)


def _without_names(clause: Sequence[Token]) -> str:
    pieces = [
        unit[0].before * bool(at) + (_ITEM if _is_name(unit[0]) else written(unit))
        for at, unit in enumerate(units(clause))
    ]
    return "".join(pieces) + "?" * ("?" in clause[-1].after)


def _is_name(token: Token) -> bool:
    return token.text == _ITEM or (isinstance(token.claim, Reference) and token.claim.by_name)


def _skeleton(clause: Sequence[Token]) -> set[str]:
    shape = ["^"]
    kinds: set[str] = set()
    for token in clause:
        if _is_name(token):
            word = "@"
        elif token.is_content or (token.claim and not isinstance(token.claim, Reference)):
            word = "_"
        else:
            word = token.word
            kinds |= token.classes - word_classes("function", "filler")
        if word != shape[-1]:
            shape.append(word)
    shape.append("?" if clause and "?" in clause[-1].after else "$")
    opening = {f"opens:{kind}" for token in clause[:1] if not token.claim for kind in token.classes}
    return {*shape, *map(" ".join, pairwise(shape)), " ".join(shape[:3]), *(f"kind:{kind}" for kind in kinds), *opening}
