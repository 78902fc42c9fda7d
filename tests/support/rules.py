"""Rules over small made-up catalogs."""

from kibitz.contracts.stored.v1.catalog_pb2 import Comparison
from kibitz.contracts.stored.v1.dialogue_state_pb2 import (
    OPERATOR_IS,
    OPERATOR_NOT,
    STRENGTH_HARD,
    STRENGTH_SOFT,
    Constraint,
    DialogueState,
)
from kibitz.contracts.v1.retrieval_pb2 import AssessRequest, Revision
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec, FieldRoles, FilterSpec
from kibitz.shared.agents.catalog import CatalogItem


def rule(kind, keys, field=""):
    return FilterSpec(type=kind, keys=tuple(keys.split(", ")), field=field)


def want(key, value, soft=False, operator=OPERATOR_IS):
    return Constraint(key=key, value=value, operator=operator, strength=STRENGTH_SOFT if soft else STRENGTH_HARD)


def refuse(key, value, soft=False):
    return want(key, value, soft, OPERATOR_NOT)


def revision(key, old, new):
    return Revision(key=key, old=[want(key, each) for each in old], new=[want(key, each) for each in new])


def merged_values(assessment):
    return [each.value for each in assessment.merged]


class Shop:
    """`rows` has each item's fields by its id, which is also its name unless a field says otherwise."""

    def __init__(self, rows, *filters, language="en", sold_out=(), geocoding=None, **spec):
        self.ids = list(rows)
        items = [
            CatalogItem(
                item_id,
                fields.get("name", item_id),
                {name: value for name, value in fields.items() if name != "name"},
                in_stock=item_id not in sold_out,
            )
            for item_id, fields in rows.items()
        ]
        agent = Agent(name="shop", language=language, catalog=CatalogSpec(filters=filters, **spec))
        self.rules = CatalogRules(agent, items, geocoding=geocoding)

    async def select(self, *constraints, only_new=False, **state):
        return await self.rules.select(DialogueState(constraints=constraints, **state), only_new)

    async def allowed(self, *constraints, **state):
        return self.among((await self.select(*constraints, **state)).allowed)

    async def certain(self, *constraints, **state):
        return self.among((await self.select(*constraints, **state)).certain)

    async def shortfall(self, *constraints, only_new=False, **state):
        return await self.rules.shortfall(DialogueState(constraints=constraints, **state), only_new)

    async def revise(self, key, old, new):
        request = AssessRequest(revisions=[revision(key, [old] if old else [], [new])])
        return (await self.rules.assess(request)).assessments[0]

    async def compare(self, measure, lower, *constraints, revisions=(), **state):
        return await self.rules.assess(
            AssessRequest(
                comparisons=[Comparison(measure=measure, lower=lower)],
                revisions=revisions,
                state=DialogueState(constraints=constraints, **state),
            )
        )

    def among(self, mask):
        return {item_id for item_id, flag in zip(self.ids, mask, strict=True) if flag}


def _at(address, city, north_km, east_km, kind="cafe", **more):
    position = {"lat": 45 + north_km / 111.195, "lon": 10 + east_km / 78.63}
    return {"address": address, "city": city, "kind": kind, **position, **more}


TOWNS = {
    "corner": _at("100 Alder Avenue NW", "Marlow", 0, 0, code="K1A 2B3"),
    "along": _at("900 Alder Ave, Suite 4", "Marlow", 0, 4),
    "cross": _at("12 7th Street", "Marlow", 0.2, 0, name="Copper Kettle"),
    "north": _at("640 - 7 St", "Marlow", 6, 0),
    "edge": _at("5 Dunmore Road", "Marlow", -8, 0, kind="bakery"),
    "unmapped": {"address": "1 Quay Lane", "city": "Marlow", "kind": "bar"},
    "away": _at("3 Harbour Street", "San Telmo", 300, 0, kind="diner"),
}


def towns(rows=TOWNS, **spec):
    return Shop(
        rows,
        rule("location", "where"),
        rule("word_in", "kind", "kind"),
        constraints=(ConstraintSpec(key="where", merger="location", status="location"),),
        roles=FieldRoles(address="address", city="city", latitude="lat", longitude="lon", postal_code="code"),
        **spec,
    )
