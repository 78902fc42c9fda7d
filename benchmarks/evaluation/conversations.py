"""Holds whole conversations with agents that are each served from an untouched `kibitz init`.

A folder has `cases.jsonl`, and the shops' files or the manuals' folders that those name. A conversation is right if its
last turn meets every expectation. `python -m benchmarks.evaluation.conversations FOLDER` prints the wrong ones. Never
do that for `unseen`: only its total counts.
"""

import asyncio
import io
import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kibitz.cli.embedded import embedded
from kibitz.cli.init import write_manifest
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.gateway.turns.client import TurnClient
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings

Case = dict[str, Any]


def cases_in(folder: Path) -> list[Case]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


def source_of(case: Case) -> str:
    return str(case.get("shop") or case["docs"])


def held(folder: Path) -> list[tuple[Case, Outcome]]:
    """Each case with the outcome of its last turn."""
    cases = cases_in(folder)
    with TemporaryDirectory() as scratch, redirect_stdout(io.StringIO()):
        for source in set(map(source_of, cases)):
            write_manifest(str(folder / source), None, Path(scratch, f"{Path(source).stem}.yaml"), None, force=False)
        return list(zip(cases, asyncio.run(_outcomes(cases, Path(scratch))), strict=True))


def share_right(results: list[tuple[Case, Outcome]]) -> float:
    return sum(not missed(case["expect"], outcome) for case, outcome in results) / len(results)


def missed(expected: dict[str, Any], outcome: Outcome) -> list[str]:
    offered = {item.id for item in outcome.items}

    def is_said(pattern: str) -> bool:
        return re.search(pattern, outcome.text, re.IGNORECASE) is not None

    def is_met(name: str, value: Any) -> bool:
        match name:
            case "offers":
                return bool(offered) and offered.issubset(value)
            case "offers_each":
                return not any(map(offered.isdisjoint, value))
            case "offers_none":
                return bool(value) != bool(offered)
            case "says":
                return all(map(is_said, value))
            case "never_says":
                return not any(map(is_said, value))
            case "declines":
                return bool(value) != bool(outcome.citations)
            case "accepted":
                return int(value) == len(outcome.state.accepted)
        raise ValueError(f"There is no expectation “{name}”.")

    return [name for name, value in expected.items() if not is_met(name, value)]


async def _outcomes(cases: list[Case], folder: Path) -> list[Outcome]:
    settings = Settings().model_copy(update={"data_dir": folder / "data", "database_url": None, "nats_url": None})
    outcomes = []
    async with embedded(settings, [folder]) as runtime:
        for number, case in enumerate(cases):
            for text in case["messages"]:
                message = private_message(Path(source_of(case)).stem, f"person {number}", "case", text)
                turn = await TurnClient(runtime).take(message)
            outcomes.append(turn.outcome)
    return outcomes


if __name__ == "__main__":
    for wrong, last in held(Path(sys.argv[1])):
        if names := missed(wrong["expect"], last):
            print(f"{source_of(wrong)}: {wrong['messages']} misses {', '.join(names)}\n  {last.text[:600]!r}")
