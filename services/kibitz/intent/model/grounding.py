"""Starts from the local reading, and takes from the model what the message bears out."""

from collections.abc import Sequence
from dataclasses import replace

from kibitz.contracts.v1.catalog_pb2 import Question
from kibitz.contracts.v1.intent_pb2 import Understanding
from kibitz.intent.context import Context
from kibitz.intent.domain.classifier import Act
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.clauses import Clause
from kibitz.intent.local.reader import Reading, interpret
from kibitz.intent.model.answer import MessageReading
from kibitz.intent.model.changes import add_changes
from kibitz.intent.model.prompt import numbered_items
from kibitz.intent.tokens import Reference, Term, plain_words

_ACTS = {
    "preference": Act.PREFER,
    "question": Act.INQUIRE,
    "accept": Act.ACCEPT,
    "reject": Act.REJECT,
    "more": Act.OFFER,
}
_MOST_QUESTIONS = 8
_MOST_ENRICHING = 2
_LONGEST_QUESTION = 300


def ground(answer: MessageReading, reading: Reading, context: Context, domain: Domain) -> Understanding:
    clauses = _settle_doubts(reading.clauses, {_ACTS[intent] for intent in answer.intents if intent in _ACTS})
    narrowed = _narrowed(answer, clauses, context, domain)
    understanding = interpret(reading.text, clauses, narrowed, domain)
    add_changes(understanding, answer.changes, clauses, context, domain)
    names = " ".join(domain.items[item_id].name for item_id in context.offered)
    said, sayable = _content(reading.text, domain), _content(f"{reading.text} {names}", domain)
    _split_further(understanding, answer.questions, sayable, domain)
    if said <= _content(answer.standalone, domain) and 0 < len(answer.standalone) < len(reading.text) + 300:
        understanding.standalone = answer.standalone
    understanding.enriching_questions.extend(enriching_questions(answer.enriching))
    if narrowed is not context:
        understanding.mentioned.extend(narrowed.current)
        for question in understanding.questions:
            question.item_ids[:] = narrowed.current
    return understanding


def enriching_questions(proposed: Sequence[str]) -> list[str]:
    return [each[:_LONGEST_QUESTION] for each in proposed[:_MOST_ENRICHING]]


def _settle_doubts(clauses: Sequence[Clause], acts: set[Act]) -> list[Clause]:
    """The model decides close calls, unless it names so many intents that it has decided nothing."""
    if len(acts) > len(clauses):
        return list(clauses)
    unexplained = (acts or {Act.CHAT}) - {clause.act for clause in clauses}
    return [
        replace(clause, act=clause.doubt) if clause.doubt in unexplained and clause.act not in acts else clause
        for clause in clauses
    ]


def _narrowed(answer: MessageReading, clauses: Sequence[Clause], context: Context, domain: Domain) -> Context:
    """The model says which item is meant by a description that the catalog could not resolve: "the cosy one"."""
    if any(clause.holds(Reference) for clause in clauses) or not any(_describes(each, domain) for each in clauses):
        return context
    numbered = numbered_items(context)
    ids = [numbered[number] for number in dict.fromkeys(answer.items) if number in numbered]
    return replace(context, current=ids) if ids else context


def _describes(clause: Clause, domain: Domain) -> bool:
    has_thing = any(token.is_a("thing") or domain.keys.is_noun(token.word) for token in clause.tokens)
    has_quality = any(token.is_free or isinstance(token.claim, Term) for token in clause.tokens)
    return clause.act != Act.PREFER and clause.has("definite") and has_thing and has_quality


def _split_further(understanding: Understanding, parts: Sequence[str], sayable: set[str], domain: Domain) -> None:
    """Takes the model's questions when they are more, lose no word of the one found, and add none."""
    if len(understanding.questions) != 1 or not 1 < len(parts) <= _MOST_QUESTIONS:
        return
    whole = understanding.questions[0]
    topics = [frozenset(_content(part, domain)) for part in parts]
    covered = set[str]().union(*topics)
    is_faithful = _content(whole.text, domain) <= covered <= sayable and all(topics) and len(set(topics)) == len(parts)
    is_split = all(not _content(whole.text, domain) <= topic for topic in topics)
    if is_faithful and is_split and not (whole.overview or whole.HasField("comparison")):
        questions = [Question(text=part[:_LONGEST_QUESTION], item_ids=whole.item_ids) for part in parts]
        del understanding.questions[:]
        understanding.questions.extend(questions)


def _content(text: str, domain: Domain) -> set[str]:
    return {domain.wording.base(word) for word in plain_words(text) if domain.wording.is_content(word)}
