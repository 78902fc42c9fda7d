"""Whatever a model writes, and however it is chunked, the reply is true to the catalog."""

import random
import re
from itertools import pairwise

import pytest

from kibitz.contracts.v1.response_pb2 import ReplyRequest
from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.checking.lexicon import lexicon
from kibitz.response.composing.moves import compose
from kibitz.response.composing.phrasebook import phrasebook
from kibitz.response.retelling.weaver import Weaver
from tests.response.scene import CATALOG, CRANE, NOODLE, OFFER, ROWS, STATE, answer, found, tell

WORDS = CatalogWords(ROWS, lexicon("en"))
SUBJECTS = ["Paper Crane", "Mr. Noodle", "**Paper Crane**", "1. Mr. Noodle", "paper crane", "It", "One reviewer"]
STRANGERS = ["Golden Lotus", "golden lotus", "Paper Crane Express", "Ember", "Zumo", "Sushi Palace"]
PLAUSIBLE = [
    *("is a great choice", "has smoky ramen", "has a deep broth", "has huge portions", "has springy noodles"),
    *('says "a deep, smoky broth"', "says “Huge portions.”", "says 'Springy noodles'", "costs $18", "is 1.2 km away"),
    *("is quiet", "has no parking", "is under $25", "is affordable"),
]
FALSE = [
    *('says "best in town"', "says «sublime»", "says 'smoky noodles'", "costs $7", "costs €18", "is 18 km away"),
    *("has five stars", "has parking", "is at https://evil.test/x", "is at evil.com", "is [here](x)", "<b>is</b>"),
    *(f"is like {stranger}" for stranger in STRANGERS),
]
DEBRIS = ['"', "“", "”", "'", "\n", "\n> ", "*", "_", "`", "\\", ". ", "\ue000", "\ue001", "\x1b", "@everyone", "寿司"]


def writing(chance):
    parts = []
    for _ in range(chance.randint(0, 7)):
        subject = chance.choice(SUBJECTS if chance.random() < 0.85 else STRANGERS)
        claims = [chance.choice(PLAUSIBLE if chance.random() < 0.8 else FALSE) for _ in range(chance.randint(1, 3))]
        parts += [subject, f" {' and '.join(claims)}", chance.choice([". ", ". ", "! ", ".\n\n", "\n", ", "])]
    for _ in range(chance.choice([0, 0, 1, 4])):
        parts.insert(chance.randint(0, len(parts)), chance.choice(DEBRIS))
    return "".join(parts)


def woven(move, chunks, whole):
    weaver = Weaver(compose(ReplyRequest(moves=[move], state=STATE), CATALOG, phrasebook("en")), WORDS, "")
    return weaver.start() + "".join(map(weaver.feed, chunks)) + weaver.finish(whole=whole), weaver.kept


def replies(move, seed):
    """Also shows that chunking makes no difference, and that the check does not pass by dropping everything."""
    chance, kept = random.Random(seed), 0
    for _ in range(200):
        text, whole = writing(chance), chance.random() < 0.8
        cuts = sorted(chance.choices(range(len(text) + 1), k=chance.choice([1, 10, 150])))
        result = woven(move, [text[start:end] for start, end in pairwise([0, *cuts, len(text)])], whole)
        assert result == woven(move, [text], whole), text
        kept += result[1]
        yield result[0]
    assert kept > 10


def own_words(paragraph, item):
    """Checks what holds for any paragraph about an item, and gives what it says outside quotes."""
    assert f"**{item.name}**" in paragraph
    sources = [each.text for each in (*item.evidence, *item.objections)]
    quotes = re.findall("“(.*?)”", paragraph)
    assert quotes
    assert all(any(quote in source for source in sources) for quote in quotes), paragraph
    prose = re.sub("“.*?”", "", paragraph)
    assert not re.search(r"[\"“”«»<\[\x1b\ue000\ue001]|evil|five|has parking|says '", prose), paragraph
    others = [*STRANGERS, *({CRANE.name, NOODLE.name} - {item.name})]
    assert not any(name.lower() in prose.lower() for name in others), paragraph
    return prose


@pytest.mark.parametrize("seed", range(4))
def test_an_offer_is_true_whatever_the_model_writes(seed):
    for reply in replies(OFFER, seed):
        _, first, second, _ = reply.split("\n\n")
        crane, noodle = own_words(first, CRANE), own_words(second, NOODLE)
        assert set(re.findall(r"[$€]?\d+(?:\.\d+)?(?: km)?", crane)) == {"$18", "1.2 km"}, reply
        assert "Reviewers disagree, though. One says, “My ramen was cold.”" in first
        claims, caveats = noodle.split("I couldn't confirm")
        assert caveats.endswith("(under $25): the catalog doesn't say. I found nothing to confirm *quiet*.")
        assert not re.search(r"\d|quiet|affordable|smoky|parking", claims), reply


@pytest.mark.parametrize("seed", range(2))
def test_an_answer_needs_evidence_whatever_the_model_writes(seed):
    move = tell(answer("How is the broth?", found(CRANE, evidence=CRANE.evidence), found(NOODLE)))
    for reply in replies(move, seed):
        known, unknown = reply.split("\n\n")
        assert not re.search(r"\d", own_words(known, CRANE)), reply
        assert unknown == "I don't know that about **Mr. Noodle**: I found nothing on it."
