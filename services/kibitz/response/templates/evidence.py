"""Sentences for the facts and quotes that support an offer or an answer."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence, Fact
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.turns.items import DESCRIPTION
from kibitz.shared.language import markdown


def fact_text(fact: Fact, say: Phrasebook) -> str:
    """Plain text: "outdoor seating: yes"."""
    value = say("fact_true" if fact.holds else "fact_false") if fact.HasField("holds") else fact.value
    return say("fact", label=fact.label or fact.field, value=value)


def fact_sentence(fact: Fact, say: Phrasebook) -> str:
    text = markdown.plain(fact_text(fact, say))
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def quote_sentences(evidence: Sequence[Evidence], say: Phrasebook, name: str = "") -> list[str]:
    """With a name, the first sentence says which item it is about."""
    sentences: list[str] = []
    for index, each in enumerate(evidence):
        goes_on = index > 0 and evidence[index - 1].id == each.id
        if each.id == DESCRIPTION:
            key = "more_description" if goes_on else "description"
        elif goes_on:
            key = "same_review"
        else:
            others = {earlier.id for earlier in evidence[:index]} - {DESCRIPTION, each.id}
            key = ("first_review", "next_review", "later_review")[min(len(others), 2)]
        sentences.append(_quoting(f"{key}_of" if name and not index else key, each, say, name))
    return sentences


def objection_sentences(objections: Sequence[Evidence], evidence: Sequence[Evidence], say: Phrasebook) -> list[str]:
    """It is called a disagreement only if another review praised the same aspect."""
    praised = {each.aspect for each in evidence if each.id != DESCRIPTION}
    return [_quoting("objection" if each.aspect in praised else "warning", each, say) for each in objections[:1]]


def _quoting(key: str, evidence: Evidence, say: Phrasebook, name: str = "") -> str:
    sentence = say(key, quote=markdown.quote(evidence.text), name=name)
    return sentence if sentence.rstrip(f"{markdown.CLOSE_QUOTE}\"')").endswith(tuple(".!?…")) else f"{sentence}."
