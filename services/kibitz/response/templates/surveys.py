"""Answers about the whole catalog: counts, ranges and lists."""

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.v1.retrieval_pb2 import Survey
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.language import markdown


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
