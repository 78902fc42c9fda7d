"""GSM8K's word problems, answered by the configured model with and without the `code` tag.

A seeded sample of KIBITZ_EVAL_PROBLEMS problems (12 by default). The last number of a reply is its answer.
"""

import asyncio
import json
import os
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.evaluation.figure import Figure
from kibitz.cli.embedded import embedded
from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.gateway.turns.client import TurnClient
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings

_PROMPT = "Solve the problem briefly. End with the answer as a number."
_AGENTS: dict[str, list[str]] = {"plain": [], "coder": ["code"]}
_NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?")


def _last_number(text: str) -> float | None:
    numbers = _NUMBER.findall(text)
    return float(numbers[-1].replace(",", "")) if numbers else None


async def _outcomes(settings: Settings, questions: list[str]) -> dict[str, list[Outcome]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.json") for name in _AGENTS]
        for path in paths:
            manifest = {"prompt": _PROMPT, "temperature": 0, "tags": _AGENTS[path.stem], "max_steps": 2}
            path.write_text(json.dumps(manifest))
        own = settings.model_copy(update={"data_dir": Path(folder), "database_url": None, "nats_url": None})
        async with embedded(own, paths) as runtime:
            return {
                name: [
                    (await TurnClient(runtime).take(private_message(name, "pupil", str(number), question))).outcome
                    for number, question in enumerate(questions)
                ]
                for name in _AGENTS
            }


def measure(data: Path) -> list[Figure]:
    settings = Settings()
    if not settings.has_model:
        print("gsm8k needs a model. Set OPENAI_BASE_URL or OPENAI_API_KEY.", file=sys.stderr)
        return []
    problems = [json.loads(line) for line in (data / "gsm8k" / "test.jsonl").read_bytes().splitlines()]
    sample = random.Random(0).sample(problems, int(os.environ.get("KIBITZ_EVAL_PROBLEMS", "12")))
    outcomes = asyncio.run(_outcomes(settings, [problem["question"] for problem in sample]))

    def accuracy(agent: str) -> float:
        pairs = zip(outcomes[agent], sample, strict=True)
        return sum(_last_number(got.text) == _last_number(problem["answer"]) for got, problem in pairs) / len(sample)

    ran = sum(any(block.attributes.get("status") == "ok" for block in each.blocks) for each in outcomes["coder"])
    return [
        Figure("gsm8k: right, without the code tag", accuracy("plain"), len(sample)),
        Figure("gsm8k: right, with the code tag", accuracy("coder"), len(sample), baseline=accuracy("plain")),
        Figure("gsm8k: replies in which code ran without an error", ran / len(sample), len(sample)),
    ]
