"""The rules of one catalog version, as the retrieval service uses them."""

import asyncio
from collections.abc import Iterable, Sequence

from kibitz.contracts.v1.catalog_pb2 import Item, Shortfall
from kibitz.contracts.v1.common_pb2 import OPERATOR_NOT, DialogueState
from kibitz.contracts.v1.retrieval_pb2 import Assessment, AssessRequest, AssessResult, Revision
from kibitz.retrieval.rules.comparisons import bound_for
from kibitz.retrieval.rules.history import History
from kibitz.retrieval.rules.rulebook import Rulebook
from kibitz.retrieval.rules.selection import Selection, select
from kibitz.retrieval.rules.shortfall import relaxations
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.derived.cache import NOTHING_KEPT, Derived
from kibitz.shared.extensions import Catalog, Mask

__all__ = ["CatalogRules", "Selection"]


class CatalogRules:
    """Building it blocks. Its methods work on a thread, for a geocoder or an extension may take its time."""

    def __init__(self, agent: Agent, items: Sequence[CatalogItem], derived: Derived = NOTHING_KEPT) -> None:
        self._items = items
        catalog = Catalog(agent.catalog or CatalogSpec(), items, agent.language)
        self._rulebook = Rulebook(catalog, derived)
        self._history = History(catalog)

    async def select(self, state: DialogueState, only_new: bool, reach: Mask | None = None) -> Selection:
        offerable = self._history.offerable(state, only_new)
        return await asyncio.to_thread(select, self._rulebook, state.constraints, offerable, reach)

    async def shortfall(self, state: DialogueState, only_new: bool) -> Shortfall:
        return await asyncio.to_thread(self._shortfall, state, only_new)

    async def assess(self, request: AssessRequest) -> AssessResult:
        return await asyncio.to_thread(self._assess, request)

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
        return result

    def _assessment(self, revision: Revision) -> Assessment | None:
        merger, judge = self._rulebook.merger_for(revision.key), self._rulebook.statuses.get(revision.key)
        if not revision.new_values or (merger is None and judge is None):
            return None
        merged = merger.merge(list(revision.old_values), list(revision.new_values)) if merger else []
        if judge is None:
            return Assessment(key=revision.key, merged_values=merged)
        status = judge.check(merged or list(revision.new_values))
        return Assessment(
            key=revision.key,
            merged_values=[] if status.refused else merged,
            status=status.name,
            refused=status.refused,
            reply=status.reply,
        )


def _values_after(request: AssessRequest, assessments: Iterable[Assessment]) -> dict[str, list[str]]:
    """Each key's wanted values once the message is applied, for "closer to the station" names its own place."""
    values: dict[str, list[str]] = {}
    for constraint in request.state.constraints:
        if constraint.operator != OPERATOR_NOT:
            values.setdefault(constraint.key, []).append(constraint.value)
    assessed = {each.key: each for each in assessments}
    for revision in request.revisions:
        assessment = assessed.get(revision.key, Assessment())
        if not assessment.refused:
            values[revision.key] = list(assessment.merged_values or revision.new_values)
    return values
