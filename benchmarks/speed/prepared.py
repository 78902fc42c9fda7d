"""The CPU time of a turn with `Prepared`, and with SQLAlchemy executing the same statements."""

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

ROUNDS = 10
# SQLAlchemy at its cheapest: each statement is still built once, and found in its cache of compiled ones.
_WITH_SQLALCHEMY = """
from kibitz.shared.platform.database.prepared import Prepared
Prepared.all = lambda self, connection, /, **values: connection.execute(self._on_sqlite, values).all()
Prepared.run = lambda self, connection, /, **values: connection.execute(self._on_sqlite, values).rowcount
"""
_KIBITZ = "from kibitz.cli.main import app; app()"
ARMS = {
    "Prepared": [sys.executable, "-c", _KIBITZ],
    "SQLAlchemy": [sys.executable, "-c", _WITH_SQLALCHEMY + _KIBITZ],
}


async def _cpu_ms_a_turn(targets: list[Target]) -> list[float]:
    """The servers work at the same time, so that a change in the machine's speed reaches all alike."""
    before = [target.cpu_seconds() for target in targets]
    await asyncio.gather(*(load.acquaint(target, PEOPLE) for target in targets))
    turns = PEOPLE * load.TURNS_IN_A_CHAT
    return [1000 * (target.cpu_seconds() - cpu) / turns for target, cpu in zip(targets, before, strict=True)]


def compare(arms: dict[str, list[str]]) -> None:
    with tempfile.TemporaryDirectory() as scratch, servers.model_stub(Path(scratch)) as stub, ExitStack() as stack:
        targets = [
            stack.enter_context(servers.kibitz(Path(scratch, name), f"{stub}/v1", program=program))
            for name, program in arms.items()
        ]
        _warm_up, *rounds = (uvloop.run(_cpu_ms_a_turn(targets)) for _ in range(ROUNDS + 1))
    print("| arm | CPU a turn | beside the first | quartiles |")
    for number, name in enumerate(arms):
        low, middle, high = statistics.quantiles(each[number] / each[0] - 1 for each in rounds)
        cpu = statistics.median(each[number] for each in rounds)
        print(f"| {name} | {cpu:.2f} ms | {middle:+.0%} | {low:+.0%} to {high:+.0%} |")


if __name__ == "__main__":
    compare(ARMS)
