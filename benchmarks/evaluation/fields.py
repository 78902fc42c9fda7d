"""Whether a question gets the metadata field that llm-convrec's authors expect, or none where they expect none.

A case lists the optional fields of its item. The item also has the columns that every restaurant has, and the name
that the question calls it by. The agent is the restaurant domain with its own examples.
The cases were in sight while the matching was written.
"""

import csv
import re
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from benchmarks.evaluation.figure import Figure
from kibitz.contracts.v1.catalog_pb2 import Question
from kibitz.retrieval.facts.sheet import FactSheet
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.manifests.load import load_agent
from kibitz.shared.settings import Settings

_CASES = Path("llm-convrec/cases/rec_action/qa_category_extraction_restaurants_test.csv")
_NAME = re.compile(r"(?<= )[A-Z]\w+(?: [A-Z]\w+)*")
_COLUMNS = ("address", "city", "state", "postal_code", "stars", "review_count", "is_open", "categories", "hours")


def measure(data: Path) -> list[Figure]:
    bundle = load_agent(data / "llm-convrec/restaurants")
    with (data / _CASES).open(encoding="utf-8-sig", newline="") as file:
        results = [_field(bundle, row) == row["expected category"].strip() for row in csv.DictReader(file)]
    return [Figure("Question to metadata field", sum(results) / len(results), len(results))]


def _field(bundle: Bundle, row: dict[str, str]) -> str:
    model = bundle.items[0]
    fields: dict[str, JsonValue] = {name: model.fields[name] for name in _COLUMNS if name in model.fields}
    # The cases give no values.
    fields |= {name.strip(): True for name in row["item attribute keys"].split(",") if name.strip()}
    name = _NAME.search(row["utterance"])
    item = replace(model, name=name[0] if name else model.name, fields=fields)
    sheet = FactSheet(bundle.agent, [item], encoder_for(bundle.agent, Settings()))
    facts = sheet.answer(Question(text=row["utterance"]), 0, asked_at=0)
    return facts[0].field if facts else "none"
