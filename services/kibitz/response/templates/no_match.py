"""The reply to a search that found nothing, with the constraints that the person could relax."""

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Relaxation, Shortfall
from kibitz.response.templates.offers import constraint_text
from kibitz.response.templates.phrasebook import Phrasebook
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.kinds import WORD_FILTERS
from kibitz.shared.language import markdown

_MOST_RELAXATIONS = 2
_MOST_NAMES = 5


def no_match(found: Shortfall, state: DialogueState, catalog: CatalogSpec, say: Phrasebook) -> str:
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
    if key and key.cumulative and all(key.key not in rule.keys for rule in catalog.filters):
        wishes = say.all_of(map(markdown.italic, relaxation.values))
        return say(f"forgo_{size}", wishes=wishes, count=relaxation.item_count)
    constraint = constraint_text(relaxation.key, relaxation.values)
    return say(f"relax_{size}", constraint=constraint, count=relaxation.item_count)


def _ask_for_more(wanted: list[str], catalog: CatalogSpec, say: Phrasebook) -> str:
    """For when no filter excluded anything, but the catalog says nothing about what was wanted."""
    opening = catalog.replies.no_match or say("unheard_of", wishes=say.any_of(map(markdown.italic, wanted)))
    keys = [markdown.plain(rule.keys[0]) for rule in catalog.filters if rule.type in WORD_FILTERS]
    return f"{opening} {say('ask_keys', keys=say.any_of(keys[:2])) if keys else say('ask_more')}"
