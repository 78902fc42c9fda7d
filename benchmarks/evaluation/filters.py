"""Whether each filter keeps exactly the items that llm-convrec's authors expect, and how long a selection takes.

One case expects an item of 2.5 stars to pass a range of 4 to 5, for llm-convrec's range filter lets through every value
that is stored as a number. Kibitz compares numbers, and the case counts as failed.

`python -m benchmarks.evaluation.filters` prints the time for a made-up catalog of 50,000 items.
"""

import asyncio
import csv
import json
import random
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.evaluation.figure import Figure
from kibitz.contracts.stored.v1.dialogue_state_pb2 import (
    OPERATOR_IS,
    OPERATOR_NOT,
    STRENGTH_HARD,
    Constraint,
    DialogueState,
)
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.shared.agents.agent import Agent, CatalogSpec, FieldRoles, FilterSpec
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language.text import fold

_CASES = Path("llm-convrec/cases/information_retriever/filter")
_ROLES = FieldRoles(address="address", city="city", latitude="latitude", longitude="longitude", price="price")
_NAME_FILTER = FilterSpec(type="item", keys=("recommended_items",), field="name")
# The cases that combine filters name only their types.
_COMBINED = {
    "location": FilterSpec(type="location", keys=("location",)),
    "value range": FilterSpec(type="value_range", keys=("rating",), field="stars"),
    "exact word matching": FilterSpec(type="exact_word", keys=("cuisine type",), field="categories"),
    "word in": FilterSpec(type="word_in", keys=("cuisine type",), field="categories"),
    "item": _NAME_FILTER,
}


@dataclass(frozen=True)
class Case:
    items: Sequence[CatalogItem]
    filters: Sequence[FilterSpec]
    row: Mapping[str, str]
    expected: set[int]


def measure(data: Path) -> list[Figure]:
    results = [_kept(case) == case.expected for case in _cases(data / _CASES)]
    return [Figure("Filter cases", sum(results) / len(results), len(results), target=1)]


def _cases(folder: Path) -> Iterator[Case]:
    restaurants, clothes = _items(folder / "50_restaurants_metadata.json"), _items(folder / "15_clothing_metadata.json")
    for name, kind in (("exact_word_matching", "exact_word"), ("word_in", "word_in")):
        for row in _rows(folder / f"test_{name}_filter.csv"):
            spec = FilterSpec(type=kind, keys=tuple(_listed(row["key_in_state"])), field=row["metadata_field"])
            yield Case(restaurants, [spec], row, _positions(row["expected_indices"]))
    for row in _rows(folder / "test_value_range_filter.csv"):
        spec = FilterSpec(type="value_range", keys=("price range",), field="price")
        yield Case(clothes, [spec], row, _positions(row["expected_indices"]))
    for row in _rows(folder / "test_location_filter.csv"):
        yield Case(restaurants, [_COMBINED["location"]], row, _positions(row["expected_indices"]))
    for row in _rows(folder / "test_item_filter.csv"):
        spec = FilterSpec(type="item", keys=(row["key_in_state"],), field=row["metadata_field"])
        yield Case(restaurants, [spec], row, set(range(len(restaurants))) - _positions(row["expected_removed_indices"]))
    for row in _rows(folder / "test_filter_applier.csv"):
        filters = [_COMBINED[kind] for kind in _listed(row["type_of_filter"])]
        yield Case(restaurants, filters, row, _positions(row["expected_indices"]))


def _kept(case: Case) -> set[int]:
    keys = [key for spec in case.filters if spec.type != "item" for key in spec.keys]
    names = {fold(name) for name in _listed(case.row.get("name", ""))}
    state = DialogueState(
        constraints=[_hard(key, value) for key in keys for value in _listed(case.row[key])],
        # A dialogue state holds ids, where the cases give names.
        recommended=[item.id for item in case.items if fold(item.name) in names],
    )
    selection = asyncio.run(_rules(case.items, case.filters).select(state, only_new=False))
    return set(np.flatnonzero(selection.allowed).tolist())


def _rules(items: Sequence[CatalogItem], filters: Sequence[FilterSpec]) -> CatalogRules:
    spec = CatalogSpec(domain="restaurants", filters=tuple(filters), roles=_ROLES)
    return CatalogRules(Agent(name="cases", catalog=spec), items)


def _hard(key: str, value: str, unwanted: bool = False) -> Constraint:
    return Constraint(key=key, value=value, operator=OPERATOR_NOT if unwanted else OPERATOR_IS, strength=STRENGTH_HARD)


def _items(path: Path) -> list[CatalogItem]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return [CatalogItem(row.pop("item_id"), row.pop("name"), row) for row in rows]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _listed(cell: str) -> list[str]:
    return [part.strip() for part in cell.split(",") if part.strip()]


def _positions(cell: str) -> set[int]:
    return {int(part) for part in _listed(cell)} - {-1}


async def _time_selections(size: int = 50_000) -> str:
    draw = random.Random(0)
    items = [
        CatalogItem(
            str(number),
            f"Shop {number}",
            {
                "categories": [f"kind{draw.randrange(300)}" for _ in range(4)],
                "price": f"${draw.randrange(500, 9000) / 100}",
                "address": f"{draw.randrange(1, 999)} {draw.randrange(1, 2000)} Street",
                "city": "Springfield",
                "latitude": 50 + draw.random() / 4,
                "longitude": 10 + draw.random() / 4,
            },
        )
        for number in range(size)
    ]
    price = FilterSpec(type="value_range", keys=("price",), field="price")
    started = time.process_time()
    rules = _rules(items, [_COMBINED["word in"], _COMBINED["location"], price, _NAME_FILTER])
    built = time.process_time() - started
    times = []
    for number in range(1, 101):
        constraints = [
            _hard("cuisine type", f"kind{number}"),
            _hard("cuisine type", f"kind{number + 1}", unwanted=True),
            _hard("price", f"under ${number}"),
            _hard("location", f"100 {number} Street, Springfield"),
        ]
        started = time.process_time()
        await rules.select(DialogueState(constraints=constraints, recommended=["1", "2"]), only_new=True)
        times.append(time.process_time() - started)
    return (
        f"{size:,} items, CPU time: built in {built:.1f} s, median selection {statistics.median(times) * 1000:.1f} ms"
    )


if __name__ == "__main__":
    print(asyncio.run(_time_selections()))
