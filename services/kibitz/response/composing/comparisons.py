"""Words "which is cheaper?": the verdict, then the values behind it."""

from collections.abc import Sequence

from kibitz.contracts.v1.catalog_pb2 import Answer, Comparison, Item
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.shared import markdown
from kibitz.shared.fields import label

_MEASURE_PHRASES = {"price": "price", "distance": "distance_label", "rating": "rating"}


def _measure_name(measure: str, say: Phrasebook) -> str:
    without_unit = label(measure).partition(" (")[0]
    return say(_MEASURE_PHRASES[measure]) if measure in _MEASURE_PHRASES else markdown.plain(without_unit)


def unmeasured(comparisons: Sequence[Comparison], say: Phrasebook) -> str:
    """For "something cheaper" when no price is known, or none is lower."""

    def quality(comparison: Comparison) -> str:
        side = "lower" if comparison.lower else "higher"
        if comparison.measure in _MEASURE_PHRASES:
            return say(f"being_{side}_{comparison.measure}")
        return say(f"being_{side}", measure=_measure_name(comparison.measure, say))

    return say("unmeasured", qualities=say.any_of(dict.fromkeys(map(quality, comparisons))))


def compare(answer: Answer, say: Phrasebook) -> str:
    measure = answer.question.comparison.measure
    values = [(item.name, _value(item, measure, say)) for item in answer.items]
    known = [say("value_of", name=markdown.plain(name), value=markdown.plain(value)) for name, value in values if value]
    unknown = [markdown.plain(name) for name, value in values if not value]
    sentences = [_verdict(answer, say)] if len(values) > 1 else []
    if known:
        sentences.append(say("values", values=say.all_of(known)))
    if unknown:
        sentences.append(say("no_value", name=say.any_of(unknown), measure=_measure_name(measure, say)))
    return " ".join(sentences)


def _verdict(answer: Answer, say: Phrasebook) -> str:
    comparison = answer.question.comparison
    measure = _measure_name(comparison.measure, say)
    winners = [markdown.bold(item.name) for item in answer.items if item.id in answer.winner_ids]
    if not winners:
        return say("no_winner", measure=measure)
    if len(winners) > 1:
        return say("tie", names=say.all_of(winners), measure=measure)
    extreme = ("low" if comparison.lower else "high") + ("er" if len(answer.items) == 2 else "est")
    key = f"{extreme}_{comparison.measure}" if comparison.measure in _MEASURE_PHRASES else extreme
    return say(key, name=winners[0], measure=measure)


def _value(item: Item, measure: str, say: Phrasebook) -> str:
    if measure == "distance" and item.HasField("distance_km"):
        return say.distance(item.distance_km)
    if measure == "price" and item.price:
        return item.price
    return item.facts[0].value if item.facts else ""
