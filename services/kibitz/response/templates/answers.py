"""The answers to questions: a paragraph for each item, or a count, range or list for the whole catalog."""

import re
from collections.abc import Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Fact, Item, Question
from kibitz.contracts.v1.retrieval_pb2 import Answer, Survey
from kibitz.response.templates.comparisons import compare
from kibitz.response.templates.evidence import fact_sentence, fact_text, objection_sentences, quote_sentences
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.turns.items import is_known
from kibitz.shared.language import markdown
from kibitz.shared.language.text import fold, words

_MOST_QUOTES = 3
_MOST_FACTS = 8

Finding = tuple[Question, Item]


def tell(answers: Sequence[Answer], say: Phrasebook) -> list[str]:
    findings: dict[str, list[Finding]] = {}
    comparisons = []
    for answer in answers:
        if answer.question.HasField("comparison") and answer.items:
            comparisons.append(compare(answer, say))
        else:
            for item in answer.items:
                findings.setdefault(item.id, []).append((answer.question, item))
    asked_about = [item for each in findings.values() for _, item in each]
    if len(findings) > 1 and not comparisons and not any(map(is_known, asked_about)):
        return [say("not_known", name=say.any_of(dict.fromkeys(markdown.bold(item.name) for item in asked_about)))]
    return [*comparisons, *(_about_item(each, say, names_questions=len(answers) > 1) for each in findings.values())]


def _about_item(findings: list[Finding], say: Phrasebook, *, names_questions: bool) -> str:
    sentences: list[str] = []
    for question, item in findings:
        sentences += _answer(question, item, say, is_first=not sentences, names_question=names_questions)
    return " ".join(dict.fromkeys(sentences))


def _answer(question: Question, item: Item, say: Phrasebook, *, is_first: bool, names_question: bool) -> list[str]:
    name = markdown.bold(item.name) if is_first else markdown.plain(item.name)
    if not is_known(item):
        asked = markdown.italic(f"{question.text.rstrip('?.! ')}?")
        return [say("not_known_question" if names_question else "not_known", name=name, question=asked)]
    if not question.overview and item.facts and item.facts[0].HasField("holds"):
        verdict, *others = item.facts[:_MOST_FACTS]
        stated = [_yes_or_no(question, verdict, name, say), *(fact_sentence(fact, say) for fact in others)]
    elif item.facts:
        details = "; ".join(markdown.plain(fact_text(fact, say)) for fact in item.facts[:_MOST_FACTS])
        stated = [say("about", name=name, details=details.removesuffix("."))]
    else:
        stated = []
    quoted = quote_sentences(item.evidence[:_MOST_QUOTES], say, name=name if is_first and not stated else "")
    return [*stated, *quoted, *objection_sentences(item.objections, item.evidence, say)]


def _yes_or_no(question: Question, fact: Fact, name: str, say: Phrasebook) -> str:
    verb = "is" if re.search(say.phrases["describing_label"], fold(fact.label)) else "has"
    statement = say(verb if fact.holds else f"{verb}_not", name=name, label=markdown.plain(fact.label))
    if re.search(say.phrases["stating_label"], fold(fact.label)):
        return say("about", name=name, details=markdown.plain(fact_text(fact, say)))
    # "Is it cash only?" is answered by "credit cards", with the opposite word.
    if not set(words(fact.label)) <= set(words(question.text)):
        return statement
    return say("affirmed" if fact.holds else "denied", statement=statement)


def survey(found: Survey, say: Phrasebook) -> list[str]:
    scope = say("scope", values=say.all_of(map(markdown.italic, found.scope))) if found.scope else ""
    size = {0: "none", 1: "one"}.get(found.item_count, "several")
    sentences = [] if found.before else [say(f"count_{size}", count=found.item_count, scope=scope)]
    if found.unchecked and not found.before:
        sentences.append(say("unchecked", values=say.any_of(map(markdown.italic, found.unchecked))))
    label = markdown.plain(found.label)
    if found.lowest:
        lowest, highest = markdown.plain(found.lowest), markdown.plain(found.highest)
        sentences.append(say("range" if lowest != highest else "no_range", label=label, lowest=lowest, highest=highest))
    elif found.tallies:
        values = ", ".join(f"{markdown.plain(each.value, 80)} ({each.item_count})" for each in found.tallies)
        sentences.append(say("tallies", label=label, values=values))
    elif found.label and found.item_count:
        sentences.append(say("no_values", label=label))
    listed = "\n".join(f"{number}. {_line(item)}" for number, item in enumerate(found.items, 1))
    paragraphs = [" ".join(sentences), listed, say("next_page", count=found.after) if found.after else ""]
    return list(filter(None, paragraphs)) or [say("last_page")]


def _line(item: Item) -> str:
    marks = [markdown.plain(each, 60) for each in (*(fact.value for fact in item.facts), item.price) if each]
    return " · ".join([markdown.bold(item.name), *marks])
