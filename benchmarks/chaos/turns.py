"""Many turns under every fault, and the checker's verdict."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.chaos.checker import violations
from benchmarks.chaos.evidence import Evidence
from benchmarks.chaos.faults import FAULTS, FREEZE, Hit, Round
from benchmarks.chaos.stack import EVERY_SERVICE, Stack, stack_in
from benchmarks.chaos.traffic import Habits, Traffic

TWO_OF_EACH = dict.fromkeys(EVERY_SERVICE, 2)
# A stalled model would otherwise hold its conversation for a minute.
SETTINGS = {"KIBITZ_MODEL_TIMEOUT": "10"}
_SMALLEST_SHARE = 16
_EXAMPLES_SHOWN = 5


@dataclass(frozen=True)
class Result:
    evidence: Evidence
    hits: dict[str, Hit | None]
    broken_streams: int
    logged_errors: Counter[str]
    seconds: float

    @property
    def missed(self) -> list[str]:
        return [name for name, hit in self.hits.items() if hit is None]

    @property
    def unacknowledged(self) -> int:
        return sum(exchange.acknowledged_at is None for exchange in self.evidence.exchanges)

    @property
    def is_clean(self) -> bool:
        return not (self.missed or self.unacknowledged or any(violations(self.evidence).values()))


def schedule(seed: int) -> list[str]:
    """The freeze is first, so that no other fault can be what takes a lease from the frozen worker."""
    others = [name for name in FAULTS if name != FREEZE]
    return [FREEZE, *random.Random(seed).sample(others, len(others))]


def under_faults(stack: Stack, faults: Sequence[str], turns: int, conversations: int, seed: int) -> Result:
    """A fault does not wait for the turns that the one before it upset. The last share of the turns meets none."""
    began, hits = time.monotonic(), {}
    with Traffic(stack.kibitz.ports, conversations, seed, Habits()) as traffic:
        for number, name in enumerate(faults):
            share = max((turns - traffic.allowed) // (len(faults) + 1 - number), _SMALLEST_SHARE)
            hits[name] = FAULTS[name](Round(stack, traffic, share))
            print(f"{time.monotonic() - began:4.0f} s, {traffic.finished:,} turns: {name}", flush=True)
        traffic.allow(max(turns - traffic.allowed, _SMALLEST_SHARE))
        stack.settle(traffic)
    return Result(
        stack.evidence(traffic), hits, traffic.broken_streams, stack.logged_errors(), time.monotonic() - began
    )


def report(result: Result) -> None:
    evidence = result.evidence
    resumed = {turn.message for turn in evidence.turns if turn.attempts > 1}
    failed = {turn.message: turn.failure for turn in evidence.turns if turn.status == "failed"}
    print(f"\n{'fault':24}{'in flight':>10}{'resumed':>9}{'failed':>8}  what it hit")
    for name, hit in result.hits.items():
        met = hit.messages if hit else frozenset()
        print(
            f"{name:24}{len(met):10}{len(met & resumed):9}{len(met & set(failed)):8}  {hit.what if hit else 'NOTHING'}"
        )

    recorded = sum(len(turn.receipts) for turn in evidence.turns)
    with_tool = {exchange.message for exchange in evidence.exchanges if exchange.agent == "clerk"}
    without_result = [turn for turn in evidence.turns if turn.message in with_tool and not turn.receipts]
    people = {exchange.user for exchange in evidence.exchanges}
    figures = {
        "turns": f"{len(evidence.turns):,} in {len(people)} conversations, in {result.seconds:.0f} s",
        "never acknowledged": result.unacknowledged,
        "resumed": f"{len(resumed)}, the worst in {max(turn.attempts for turn in evidence.turns)} attempts",
        "failed": f"{len(failed)} {dict(Counter(failed.values())) or ''}",
        "errors in the logs": f"{result.logged_errors.total()} {dict(result.logged_errors.most_common(3)) or ''}",
        "streams broken": result.broken_streams,
        "tool calls": f"{recorded:,} recorded, {len(evidence.tool_calls) - recorded} made and never recorded",
        "replied with no tool result": sum(turn.status == "replied" for turn in without_result),
    }
    print("", *(f"{name:30}{figure}" for name, figure in figures.items()), "", sep="\n")
    for kind, found in violations(evidence).items():
        print(f"{kind:30}{len(found)}", *found[:_EXAMPLES_SHOWN], sep="\n    ")


def run(folder: Path, turns: int, conversations: int, seed: int) -> bool:
    with stack_in(folder, TWO_OF_EACH, SETTINGS) as stack:
        result = under_faults(stack, schedule(seed), turns, conversations, seed)
    report(result)
    return result.is_clean
