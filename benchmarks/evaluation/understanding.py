"""llm-convrec's labelled cases of intents, constraints, items and questions, read by its restaurant agent.

With a model in the settings, an even sample of the same cases is also read with the model, beside the same without.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.evaluation.figure import Figure
from benchmarks.evaluation.reading import Reader
from benchmarks.evaluation.understanding_cases import Case, load_cases
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.models.chat.choice import has_model
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.platform.settings import Settings

_TARGETS = {"Intents, exact match": 0.92}
_SAMPLE = 4


def measure(data: Path) -> list[Figure]:
    return asyncio.run(_measure(data / "llm-convrec", Settings()))


def build_reader(folder: Path, cases: Sequence[Case], settings: Settings) -> Reader:
    """The cases speak of restaurants in other cities, which join the catalog as names alone."""
    bundle = load_agent(folder / "restaurants")
    names = sorted({name for case in cases for name in case.names})
    return Reader(replace(bundle, items=[*(CatalogItem(name, name) for name in names), *bundle.items]), settings)


async def score(case: Case, reader: Reader, model: ModelClient | None = None) -> float:
    reading = await reader.understand(case.text, case.state, model, case.history)
    if reading.model_unavailable:
        raise RuntimeError(reading.notices[0])
    return case.score(reading, reader.state_after(case.state, reading))


async def _measure(folder: Path, settings: Settings) -> list[Figure]:
    sets = load_cases(folder / "cases")
    reader = build_reader(folder, [case for cases in sets.values() for case in cases], settings)
    figures = [await _figure(name, cases, reader) for name, cases in sets.items()]
    if has_model(reader.agent, settings, "understand"):
        async with ModelClient(settings) as model:
            for name, cases in sets.items():
                sample = cases[:: max(len(cases) // _SAMPLE, 1)][:_SAMPLE]
                figures.append(await _figure(f"{name}: sample, no model", sample, reader))
                figures.append(await _figure(f"{name}: sample, with the model", sample, reader, model))
    return figures


async def _figure(name: str, cases: Sequence[Case], reader: Reader, model: ModelClient | None = None) -> Figure:
    scores = [await score(case, reader, model) for case in cases]
    return Figure(name, sum(scores) / len(scores), len(scores), target=_TARGETS.get(name))
