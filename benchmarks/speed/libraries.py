"""The CPU time of a turn with Kibitz's hand-written parts, and with a library in the place of each."""

import asyncio
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import uvloop

from benchmarks.speed import load, servers
from benchmarks.speed.servers import Target
from benchmarks.speed.turns import PEOPLE
from benchmarks.speed.variants import VARIANTS

ROUNDS = 10


async def cpu_ms_a_turn(targets: dict[str, Target]) -> dict[str, list[float]]:
    """The servers take their rounds alternately, for the machine's speed drifts. The first round warms them up."""
    times: dict[str, list[float]] = {name: [] for name in targets}
    for _ in range(ROUNDS + 1):
        for name, target in targets.items():
            before = target.cpu_seconds()
            await load.acquaint(target, PEOPLE)
            await asyncio.sleep(0.1)
            times[name].append(1000 * (target.cpu_seconds() - before) / (PEOPLE * load.TURNS_IN_A_CHAT))
    return {name: each[1:] for name, each in times.items()}


def report(times: dict[str, list[float]]) -> None:
    print("| variant | CPU a turn | beside the first: median | quartiles |")
    first = next(iter(times.values()))
    for name, own in times.items():
        low, middle, high = statistics.quantiles(ours / theirs - 1 for ours, theirs in zip(own, first, strict=True))
        print(f"| {name} | {statistics.median(own):.2f} ms | {middle:+.0%} | {low:+.0%} to {high:+.0%} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, servers.model_stub(Path(scratch)) as stub, ExitStack() as stack:
        targets = {
            name: stack.enter_context(
                servers.kibitz(
                    Path(scratch, name), f"{stub}/v1", program=[sys.executable, "-m", "benchmarks.speed.variants", name]
                )
            )
            for name in VARIANTS
        }
        report(uvloop.run(cpu_ms_a_turn(targets)))


if __name__ == "__main__":
    main()
