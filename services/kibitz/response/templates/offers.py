"""The outcome of a search: why each item fits or why none does, and whose preferences shaped it."""

from collections.abc import Iterable, Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Evidence, Fact, Item
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Relaxation, Shortfall
from kibitz.response.templates.comparisons import measure_name
from kibitz.response.templates.evidence import fact_sentence, objection_sentences, quote_sentences
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.kinds import WORD_FILTERS
from kibitz.shared.agents.turns.items import DESCRIPTION
from kibitz.shared.language import markdown
from kibitz.shared.language.text import fold, words

_MOST_FACTS = 3
_MOST_RELAXATIONS = 2
_MOST_NAMES = 5


def offer(
    items: Sequence[Item], state: DialogueState, catalog: CatalogSpec, say: Phrasebook, *, is_last: bool
) -> list[str]:
    size = "one" if len(items) == 1 else "several"
    opening = say(f"offer_{size}")
    if state.order.measure:
        opening = say(f"offer_{'low' if state.order.lower else 'high'}", measure=measure_name(state.order.measure, say))
    explanations = [_explain(item, index == 0, state, catalog, say) for index, item in enumerate(items)]
    return [opening, *explanations, *([say(f"offer_{size}_closing")] if is_last else [])]


def _explain(item: Item, is_first: bool, state: DialogueState, catalog: CatalogSpec, say: Phrasebook) -> str:
    unmentioned = _values(state, catalog.unexplained_keys)
    evidence = _informative(_explained_evidence(item.evidence, unmentioned, catalog))
    objections = _explained_evidence(item.objections, unmentioned, catalog)
    facts = _explained_facts(item, catalog, say)
    unsupported = _without(item.unsupported, [*unmentioned, *_values(state, item.unknown)])
    unknown = (*item.unknown, *_values(state, item.unknown), *unsupported)
    places = _values(state, catalog.filter_keys("location"))
    met = [*_supported_wants(item.name, evidence, facts, state), *_met_in_hidden_fields(state, catalog)]
    wanted = _without(dict.fromkeys(met), [*unmentioned, *unknown, *places])
    unsupported = _without(unsupported, _alternatives_to(wanted, state, catalog))
    prices = [fact for fact in facts if fact.value == item.price]
    # What the opening names needs no sentence of its own.
    added = [fact for fact in facts if fact not in prices and _without([fact.value], wanted)][:_MOST_FACTS]

    distances = [say.distance(item.distance_km)] if item.HasField("distance_km") else []
    opening = say(
        f"{'first' if is_first else 'next'}_{'match' if wanted else 'option'}",
        name=markdown.bold(item.name),
        wanted=say.all_of(markdown.italic(_as_the_catalog_spells(want, facts)) for want in _distinct(wanted)),
    )
    sentences = [
        opening,
        *quote_sentences(evidence, say),
        *objection_sentences(objections, evidence, say),
        *(fact_sentence(fact, say) for fact in [*added, *prices]),
        *(say("distance", distance=distance) for distance in distances),
        *([say("unknown", constraints=unconfirmed(item, state, say))] if item.unknown else []),
        *([say("unsupported", aspects=say.any_of(map(markdown.italic, unsupported)))] if unsupported else []),
    ]
    return " ".join(sentences)


def _explained_evidence(evidence: Iterable[Evidence], unmentioned: list[str], catalog: CatalogSpec) -> list[Evidence]:
    hides_description = catalog.roles.description in catalog.unexplained_fields
    return [
        each
        for each in evidence
        if _without([each.aspect], unmentioned) and not (hides_description and each.id == DESCRIPTION)
    ]


def _informative(evidence: list[Evidence]) -> list[Evidence]:
    """Two quotes, and a third if it is about another aspect."""
    covered = {each.aspect for each in evidence[:2]}
    return evidence[:2] + [each for each in evidence if each.aspect not in covered][:1]


def _explained_facts(item: Item, catalog: CatalogSpec, say: Phrasebook) -> list[Fact]:
    hidden = catalog.unmentioned_fields
    facts = [fact for fact in item.facts if fact.field not in hidden and fact.field != catalog.roles.price]
    shows_price = item.price and catalog.roles.price not in hidden
    return facts + ([Fact(label=say("price"), value=item.price)] if shows_price else [])


def _supported_wants(name: str, evidence: list[Evidence], facts: list[Fact], state: DialogueState) -> list[str]:
    """The wishes and wanted values that a quote speaks to, or that the name or a fact spells out."""
    wants = [*(each.value for each in state.constraints if each.operator != OPERATOR_NOT), *state.wishes]
    quoted = {fold(each.aspect) for each in evidence}
    stated = [f"{fact.label} {fact.value}" for fact in facts if fact.holds or not fact.HasField("holds")]
    stated += [each.text for each in evidence if each.aspect]
    spelt_out = set(words(" ".join([name, *stated])))
    return [
        want for want in dict.fromkeys(wants) if fold(want) in quoted or (words(want) and spelt_out >= set(words(want)))
    ]


def _met_in_hidden_fields(state: DialogueState, catalog: CatalogSpec) -> list[str]:
    """The values asked for in fields that replies hide. Repeating the person's own words reveals nothing."""
    hidden = [
        spec for spec in catalog.filters if spec.type in WORD_FILTERS and spec.field in catalog.unexplained_fields
    ]
    return _values(state, [key for spec in hidden for key in spec.keys])


def _alternatives_to(wanted: list[str], state: DialogueState, catalog: CatalogSpec) -> list[str]:
    """A steel frame that was asked for as "steel or titanium" does not lack titanium."""
    filtered = catalog.filter_keys(*WORD_FILTERS)
    choices = (
        _values(state, [spec.key]) for spec in catalog.constraints if spec.key in filtered and not spec.cumulative
    )
    return [value for values in choices if set(values) & set(wanted) for value in values]


def _distinct(wants: list[str]) -> list[str]:
    """Of "steak" and "steakhouse", one is enough."""
    folded = [fold(want) for want in wants]
    return [want for want in wants if not any(other != fold(want) and other.startswith(fold(want)) for other in folded)]


def _as_the_catalog_spells(want: str, facts: list[Fact]) -> str:
    entries = (entry.strip() for fact in facts for entry in fact.value.split(","))
    return next((entry for entry in entries if fold(entry) == fold(want)), want)


def unconfirmed(item: Item, state: DialogueState, say: Phrasebook) -> str:
    """The hard constraints for which the catalog lacks this item's value."""
    return say.all_of(_constraint_text(key, _values(state, [key])) for key in item.unknown)


def _constraint_text(key: str, values: Sequence[str]) -> str:
    return markdown.plain(key) + (f" ({markdown.plain(', '.join(values))})" if values else "")


def _values(state: DialogueState, keys: Iterable[str]) -> list[str]:
    chosen = set(keys)
    return [each.value for each in state.constraints if each.key in chosen and each.operator != OPERATOR_NOT]


def _without(texts: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    folded = set(map(fold, unwanted))
    return [text for text in texts if fold(text) not in folded]


def no_match(found: Shortfall, state: DialogueState, catalog: CatalogSpec, say: Phrasebook) -> str:
    """For a search that found nothing, with the constraints that the person could relax."""
    if found.absent:
        opening = catalog.replies.no_match or say("absent", kinds=say.any_of(map(markdown.italic, found.absent)))
        kinds = say.all_of(map(markdown.plain, found.kinds))
        return f"{opening} {say('kinds', kinds=kinds)}" if found.kinds else opening
    names = list(dict.fromkeys(markdown.bold(item.name) for item in found.already_offered))[:_MOST_NAMES]
    advice = [_advice(each, catalog, say) for each in found.relaxations[:_MOST_RELAXATIONS]]
    wanted = [*(each.value for each in state.constraints if each.operator != OPERATOR_NOT), *state.wishes]
    if wanted and not (names or advice):
        return _ask_for_more(wanted, catalog, say)
    opening = say("nothing_new", names=say.all_of(names)) if names else catalog.replies.no_match or say("no_match")
    return " ".join([opening, *(advice or [say("relax_anything")])])


def _advice(relaxation: Relaxation, catalog: CatalogSpec, say: Phrasebook) -> str:
    size = "one" if relaxation.item_count == 1 else "several"
    key = catalog.constraint(relaxation.key)
    # The name of a key that collects wishes, such as "others", means nothing to the person.
    if key and key.cumulative and key.key not in catalog.filter_keys():
        wishes = say.all_of(map(markdown.italic, relaxation.values))
        return say(f"forgo_{size}", wishes=wishes, count=relaxation.item_count)
    constraint = _constraint_text(relaxation.key, relaxation.values)
    return say(f"relax_{size}", constraint=constraint, count=relaxation.item_count)


def _ask_for_more(wanted: list[str], catalog: CatalogSpec, say: Phrasebook) -> str:
    """For when no filter excluded anything, but the catalog says nothing about what was wanted."""
    opening = catalog.replies.no_match or say("unheard_of", wishes=say.any_of(map(markdown.italic, wanted)))
    keys = [markdown.plain(rule.keys[0]) for rule in catalog.filters if rule.type in WORD_FILTERS]
    return f"{opening} {say('ask_keys', keys=say.any_of(keys[:2])) if keys else say('ask_more')}"


def remind(constraints: Sequence[Constraint], say: Phrasebook) -> str:
    return say("remind", preferences=say.all_of(_preferences(constraints, say)))


def conflict(constraints: Sequence[Constraint], say: Phrasebook) -> str:
    first, *others = _preferences(constraints, say)
    return say("conflict", first=first, others=say.all_of(others) or first)


def _preferences(constraints: Sequence[Constraint], say: Phrasebook) -> list[str]:
    """A clause for what each person wants, and one for what they do not. With no name, the person is "you"."""
    values: dict[tuple[str, bool], list[str]] = {}
    for each in constraints:
        values.setdefault((each.speaker_name, each.operator == OPERATOR_NOT), []).append(markdown.italic(each.value))
    return [
        say(
            f"{'they' if name else 'you'}_{'avoid' if avoids else 'want'}",
            name=markdown.plain(name),
            values=(say.any_of if avoids else say.all_of)(wanted),
        )
        for (name, avoids), wanted in values.items()
    ]
