"""Words "which is cheaper?": the verdict, then the values behind it."""

from kibitz.contracts.v1.catalog_pb2 import Answer, Item
from kibitz.response import markdown
from kibitz.response.composing import grounds
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.shared.fields import label

_MEASURE_PHRASES = {"price": "price", "distance": "distance_label", "rating": "rating"}


def measure_name(measure: str, say: Phrasebook) -> str:
    return say(_MEASURE_PHRASES[measure]) if measure in _MEASURE_PHRASES else markdown.plain(label(measure))


def compare(answer: Answer, say: Phrasebook) -> str:
    values = [_value(item, answer.question.comparison.measure, say) for item in answer.items]
    return " ".join([_verdict(answer, say), *values] if len(values) > 1 else values)


def _verdict(answer: Answer, say: Phrasebook) -> str:
    comparison = answer.question.comparison
    measure = measure_name(comparison.measure, say)
    winners = [markdown.bold(item.name) for item in answer.items if item.id in answer.winner_ids]
    if not winners:
        return say("no_winner", measure=measure)
    if len(winners) > 1:
        return say("tie", names=say.all_of(winners), measure=measure)
    extreme = "lowest" if comparison.lower else "highest"
    key = f"{extreme}_{comparison.measure}" if comparison.measure in _MEASURE_PHRASES else extreme
    return say(key, name=winners[0], measure=measure)


def _value(item: Item, measure: str, say: Phrasebook) -> str:
    name = markdown.plain(item.name)
    if measure == "distance" and item.HasField("distance_km"):
        details = say.distance(item.distance_km)
    elif measure == "price" and item.price:
        details = item.price
    elif item.facts:
        details = "; ".join(grounds.fact_text(fact, say) for fact in item.facts)
    else:
        return say("no_value", name=name, measure=measure_name(measure, say))
    return say("about", name=markdown.bold(item.name), details=markdown.plain(details))
