"""The entry point to the filters, mergers and statuses of one catalog version."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.catalog_pb2 import Comparison, Item
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, Constraint, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Assessment, AssessRequest, AssessResult, Revision, Shortfall
from kibitz.retrieval.rules.comparisons import bound_for
from kibitz.retrieval.rules.history import ItemHistory
from kibitz.retrieval.rules.location.geocoding import Result, run_with_geocoder
from kibitz.retrieval.rules.numbers.merger import merged_bounds
from kibitz.retrieval.rules.rulebook import Rulebook
from kibitz.retrieval.rules.selection import Selection, select
from kibitz.retrieval.rules.shortfall import relaxations
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.extensions import Catalog, Mask
from kibitz.shared.models.index_cache import NOT_CACHED, IndexFolder
from kibitz.shared.platform.workers.turn_steps import run_step
from kibitz.shared.web.geocoding import Geocoding

__all__ = ["CatalogRules", "Selection"]


class CatalogRules:
    """Building it blocks. Its methods run on a thread, since an owner's extension may be slow."""

    def __init__(
        self,
        agent: Agent,
        items: Sequence[CatalogItem],
        derived: IndexFolder = NOT_CACHED,
        geocoding: Geocoding | None = None,
    ) -> None:
        self._geocoding = geocoding
        self._items = items
        catalog = Catalog(agent.catalog or CatalogSpec(), items, agent.language)
        self._rulebook = Rulebook(catalog, derived)
        self.measures = self._rulebook.measures
        self.measured_field = self._rulebook.measured_field
        self._history = ItemHistory(catalog)

    async def run(self, step: Callable[[], Result]) -> Result:
        """For any step that applies the rules, since they may need the geocoder."""
        spec = self._rulebook.catalog.spec.geocoder
        return await (run_with_geocoder(step, spec, self._geocoding) if spec else run_step(step))

    async def select(self, state: DialogueState, only_new: bool, reach: Mask | None = None) -> Selection:
        offerable = self._history.offerable(state, only_new)
        return await self.run(partial(select, self._rulebook, state.constraints, offerable, reach))

    async def shortfall(self, state: DialogueState, only_new: bool) -> Shortfall:
        return await self.run(partial(self._shortfall, state, only_new))

    async def assess(self, request: AssessRequest) -> AssessResult:
        return await self.run(partial(self._assess, request))

    def in_stock(self, constraints: Sequence[Constraint]) -> Selection:
        """The matching items in stock, even rejected ones. It blocks, so call it inside `run`."""
        return select(self._rulebook, constraints, self._history.available(DialogueState()))

    def sort_keys(self, order: Comparison, selection: Selection) -> NDArray[np.float64] | None:
        """For each item a number, lowest for the one that comes first, and NaN where its value is not known."""
        if order.measure == "distance":
            amounts = selection.distance_km
        elif field := self._rulebook.measured_field(order.measure):
            column = self._rulebook.measures.column(field)
            amounts = column.least if order.lower else column.top
        else:
            amounts = None
        return amounts if amounts is None or order.lower else -amounts

    def _shortfall(self, state: DialogueState, only_new: bool) -> Shortfall:
        offerable = self._history.offerable(state, only_new)
        fitting = select(self._rulebook, state.constraints, self._history.available(state)).allowed
        offered = [self._items[at] for at in self._history.positions(dict.fromkeys(state.recommended)) if fitting[at]]
        return Shortfall(
            relaxations=relaxations(self._rulebook, state.constraints, offerable),
            already_offered=[Item(id=item.id, name=item.name) for item in offered],
        )

    def _assess(self, request: AssessRequest) -> AssessResult:
        result = AssessResult(assessments=filter(None, map(self._assessment, request.revisions)))
        state = request.state
        shown = self._history.positions(state.current or state.last_offer)
        values = _values_after(request, result.assessments)
        for comparison in request.comparisons:
            if bound := bound_for(self._rulebook, comparison, values, shown):
                result.bounds.append(bound)
            else:
                result.unmeasured.append(comparison)
        if request.HasField("order") and self._can_sort(request.order, values):
            result.order.CopyFrom(request.order)
        elif request.HasField("order"):
            result.unmeasured.append(request.order)
        return result

    def _can_sort(self, order: Comparison, wanted: Container[str]) -> bool:
        if order.measure != "distance":
            return self.measured_field(order.measure) is not None
        places = (spec.keys for spec in self._rulebook.catalog.spec.filters if spec.type == "location")
        return any(key in wanted for keys in places for key in keys)

    def _assessment(self, revision: Revision) -> Assessment | None:
        if currency := self._rulebook.currency_if_other(revision.key, revision.new):
            return Assessment(key=revision.key, refused=True, currency=currency)
        merged, judge = self._merged(revision), self._rulebook.statuses.get(revision.key)
        if judge is None:
            return Assessment(key=revision.key, merged=merged) if merged else None
        status = judge.check(_values(merged or revision.new))
        return Assessment(
            key=revision.key,
            merged=[] if status.refused else merged,
            status=status.name,
            refused=status.refused,
            reply=status.reply,
        )

    def _merged(self, revision: Revision) -> Sequence[Constraint]:
        if merger := self._rulebook.mergers.get(revision.key):
            said = {each.value: each for each in (*revision.old, *revision.new)}
            values = merger.merge(_values(revision.old), _values(revision.new))
            return [said.get(value, Constraint(value=value)) for value in values]
        if self._rulebook.is_range(revision.key):
            return merged_bounds(revision.old, revision.new, self._rulebook.catalog.language)
        return []


def _values(constraints: Iterable[Constraint]) -> list[str]:
    return [each.value for each in constraints]


def _values_after(request: AssessRequest, assessments: Iterable[Assessment]) -> dict[str, list[str]]:
    """Each key's wanted values after this message, since "closer to the station" brings its own place."""
    values: dict[str, list[str]] = {}
    for constraint in request.state.constraints:
        if constraint.operator != OPERATOR_NOT:
            values.setdefault(constraint.key, []).append(constraint.value)
    assessed = {each.key: each for each in assessments}
    for revision in request.revisions:
        assessment = assessed.get(revision.key, Assessment())
        if not assessment.refused:
            values[revision.key] = _values(assessment.merged or revision.new)
    return values
