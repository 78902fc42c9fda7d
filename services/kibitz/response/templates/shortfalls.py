"""A search that found nothing: what there is instead, in the person's words and never by a key's name."""

from collections.abc import Iterable, Sequence

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Relaxation, Shortfall
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.response.templates.products import branded, listed_values, named, price_text
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.kinds import kind_keys
from kibitz.shared.agents.turns.basket import is_shop
from kibitz.shared.agents.turns.commands import ON_SALE
from kibitz.shared.agents.turns.wording import worded
from kibitz.shared.language import markdown
from kibitz.shared.language.loader import language_data

_MOST_RELAXATIONS = 2
_MOST_NAMES = 5
_MOST_CRITERIA = 7


def no_match(found: Shortfall, state: DialogueState, catalog: CatalogSpec, say: Phrasebook) -> str:
    owners = catalog.replies.no_match
    others = [say("more_values", count=found.other_kinds)] if found.other_kinds else []
    kinds = [say("kinds", kinds=say.all_of([*map(markdown.plain, found.kinds), *others]))] if found.kinds else []
    if found.absent:
        return " ".join([owners or say("absent", kinds=say.any_of(map(markdown.italic, found.absent))), *kinds])
    if state.wishes and found == Shortfall() and not owners and (keys := _criteria(catalog)):
        return say("what_matters", domain=markdown.plain(catalog.domain), keys=say.any_of(map(markdown.plain, keys)))
    # Another kind of thing is no substitute, while anything else can give.
    useful = [each for each in found.relaxations if each.key not in kind_keys(catalog)] or found.relaxations
    advice = [_advice(each, state, say, is_first=not at) for at, each in enumerate(useful[:_MOST_RELAXATIONS])]
    if names := list(dict.fromkeys(markdown.bold(item.name) for item in found.already_offered))[:_MOST_NAMES]:
        opening = say("nothing_new", names=say.all_of(names))
    else:
        opening = owners or (_refusal(useful, state, catalog, say))
    return " ".join([opening, *(advice or [*kinds, say("relax_anything" if names else "ask_anything")])])


def _criteria(catalog: CatalogSpec) -> list[str]:
    """What a shop's goods differ in, their measures first."""
    filters = [each for each in catalog.filters if each.field and each.keys and is_shop(catalog)]
    return [each.keys[0] for each in sorted(filters, key=lambda each: each.type != "value_range")][:_MOST_CRITERIA]


def _refusal(useful: Sequence[Relaxation], state: DialogueState, catalog: CatalogSpec, say: Phrasebook) -> str:
    """It blames one wish only if no other could give way."""
    if not useful:
        return say("nothing_like_it")
    relaxation = useful[0]
    if relaxation.key == ON_SALE:
        return say("none_on_sale")
    if len(useful) > 1:
        return say("no_match")
    if relaxation.is_range:
        bounds = [each for each in wanted(state, [relaxation.key]) if each.HasField("bounds")]
        bound = markdown.plain(bounds[0].value) if len(bounds) == 1 else ""
        if bound and bounds[0].relative:
            return say("none_beyond", bound=bound)
        if any(relaxation.key in each.keys and each.field == catalog.roles.price for each in catalog.filters):
            return say("none_within", bound=bound) if bound else say("none_at_price")
        return say("none_with", option=markdown.plain(relaxation.key))
    asked, unwanted = _given_up(relaxation, state, say)
    is_specific = (relaxation.items or relaxation.available) and not unwanted
    return say("none_for", wishes=asked) if is_specific else say("no_match")


def _advice(relaxation: Relaxation, state: DialogueState, say: Phrasebook, *, is_first: bool) -> str:
    size, count = "one" if relaxation.item_count == 1 else "several", relaxation.item_count
    option, available = markdown.plain(relaxation.key), listed_values(relaxation.available, say)
    if relaxation.key == ON_SALE and count > 1:
        return say("at_full_price", count=count)
    if len(relaxation.items) == 1 and (item := relaxation.items[0]).price:
        if available and not relaxation.is_range:
            return say("nearest_in", name=branded(item, say), price=price_text(item, say), values=say.all_of(available))
        key = "next_nearest" if not is_first else "nearest_price" if relaxation.is_range else "nearest"
        return say(key, name=named(item), price=price_text(item, say))
    if available and not relaxation.is_range:
        return say("available_in", option=option, values=say.all_of(available))
    if available and is_first:
        key = "available_between" if len(available) > 1 else "available_at"
        return say(key, option=option, lowest=available[0], highest=available[-1])
    asked, unwanted = _given_up(relaxation, state, say)
    conditions = [say(key, wishes=wishes) for key, wishes in (("without", asked), ("after_all", unwanted)) if wishes]
    return say(f"forgo_{size}", conditions=say.all_of(conditions), count=count)


def _given_up(relaxation: Relaxation, state: DialogueState, say: Phrasebook) -> tuple[str, str]:
    """What was asked for, and what was ruled out."""
    negation = language_data(say.language, "replies.not")
    by_value = {
        negation.format(value=each.value) if each.operator == OPERATOR_NOT else each.value: each
        for each in state.constraints
    }
    held = [by_value.get(value, Constraint(value=value)) for value in relaxation.values]
    unwanted = [each for each in held if each.operator == OPERATOR_NOT]
    return wanted_text((each for each in held if each not in unwanted), say), wanted_text(unwanted, say)


def wanted_text(constraints: Iterable[Constraint], say: Phrasebook) -> str:
    return say.all_of(markdown.italic(worded(each, say.language)) for each in constraints)


def wanted(state: DialogueState, keys: Sequence[str] | set[str]) -> list[Constraint]:
    return [each for each in state.constraints if each.key in keys and each.operator != OPERATOR_NOT]
