"""Questions about all the items that fit: how many, which values, what range, and the list itself."""

import numpy as np

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Shortfall, Survey, SurveyRequest
from kibitz.retrieval.catalog import SearchableCatalog
from kibitz.retrieval.rules.selection import Selection, worded
from kibitz.shared.agents.kinds import kind_keys
from kibitz.shared.extensions import Mask
from kibitz.shared.language.fields import label

ITEMS_A_PAGE = 10
VALUES_A_PAGE = 30
_KINDS_NAMED = 12


def take_survey(catalog: SearchableCatalog, request: SurveyRequest) -> Survey:
    """Of the items that are in stock and known to pass every hard constraint. It blocks."""
    hard = [each for each in request.state.constraints if each.strength != STRENGTH_SOFT]
    selection = catalog.rules.in_stock(hard)
    fitting = selection.certain & ~selection.loose
    filtered = {key for rule in catalog.spec.filters for key in rule.keys} | selection.bound_keys
    checked = [each for each in hard if each.key in filtered or each.operator == OPERATOR_NOT]
    survey = Survey(
        item_count=int(fitting.sum()),
        scope=[worded(each, catalog.language) for each in checked],
        unchecked=[*(each.value for each in hard if each not in checked), *request.state.wishes],
    )
    key, kinds = request.page.key, kind_keys(catalog.spec)
    field = catalog.facets.field_of(key) if key else None
    if request.form == SurveyRequest.FORM_RANGE and (measured := catalog.rules.measured_field(key or "price")):
        _add_range(survey, catalog, measured, fitting)
    elif field:
        _add_tallies(survey, catalog, key, fitting, request.page.offset)
    elif request.form == SurveyRequest.FORM_VALUES and kinds and not any(map(_narrows, checked)):
        _add_tallies(survey, catalog, min(kinds), fitting, request.page.offset)
    if request.form == SurveyRequest.FORM_VALUES and not (survey.tallies or field):
        _add_items(survey, catalog, request, selection, fitting)
    return survey


def with_absent_kinds(catalog: SearchableCatalog, state: DialogueState, shortfall: Shortfall) -> Shortfall:
    """If no item is of the wanted kind, gives the kinds that exist in place of relaxations. It blocks."""
    kinds = kind_keys(catalog.spec)
    wanted = [each for each in state.constraints if each.key in kinds and _is_wanted(each)]
    if not (wanted and catalog.facets.kind_field) or catalog.rules.in_stock(wanted).certain.any():
        return shortfall
    tallies = catalog.facets.tallies(catalog.facets.kind_field, catalog.rules.in_stock([]).allowed)
    return Shortfall(absent=[each.value for each in wanted], kinds=[kind for kind, _ in tallies[:_KINDS_NAMED]])


def _is_wanted(constraint: Constraint) -> bool:
    return constraint.operator != OPERATOR_NOT and constraint.strength != STRENGTH_SOFT


def _narrows(constraint: Constraint) -> bool:
    """Whether it belongs to this request, unlike a default or a lasting constraint."""
    return _is_wanted(constraint) and bool(constraint.speaker) and not constraint.lasting


def _add_range(survey: Survey, catalog: SearchableCatalog, field: str, fitting: Mask) -> None:
    column = catalog.rules.measures.column(field)
    survey.label = catalog.facts.label(field)
    if (known := fitting & ~column.unknown).any():
        is_price = field == catalog.spec.roles.price
        survey.lowest = column.written(column.least[known].min(), is_price=is_price)
        survey.highest = column.written(column.top[known].max(), is_price=is_price)


def _add_tallies(survey: Survey, catalog: SearchableCatalog, key: str, fitting: Mask, offset: int) -> None:
    tallies = catalog.facets.tallies(catalog.facets.field_of(key) or "", fitting)
    page = tallies[offset : offset + VALUES_A_PAGE]
    survey.tallies.extend(Survey.Tally(value=value, item_count=count) for value, count in page)
    survey.key, survey.label = key, label(key)
    survey.before, survey.after = offset, max(len(tallies) - offset - len(page), 0)


def _add_items(
    survey: Survey, catalog: SearchableCatalog, request: SurveyRequest, selection: Selection, fitting: Mask
) -> None:
    """In the catalog's order unless another was asked for, so that pages never overlap."""
    positions, offset = np.flatnonzero(fitting), request.page.offset
    if (keys := catalog.rules.sort_keys(request.state.order, selection)) is not None:
        positions = positions[np.argsort(keys[positions], kind="stable")]
    page = positions[offset : offset + ITEMS_A_PAGE].tolist()
    survey.items.extend(catalog.facts.listed(position) for position in page)
    survey.ClearField("key")
    survey.before, survey.after = offset, max(len(positions) - offset - len(page), 0)
