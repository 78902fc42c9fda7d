"""How soon `kibitz --help` ends and a warm `kibitz serve` is ready, for the demo and for the Edmonton catalog.

python -m benchmarks.speed.startup

Each is a real process with Python's bytecode cached, as it is after an install. Warm means that the same command has
run before. Ready is the first 200 from /readyz, and memory is the resident set at its peak. Edmonton needs
KIBITZ_EVAL_DATA. Its vectors are kept in KIBITZ_DATA_DIR/benchmarks, so only the first run embeds it.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from benchmarks.speed.catalogs import catalogs, environment_of_a_user, kept_data_dir, peak_megabytes
from scripts.servers import free_port, running

_KIBITZ = Path(sys.executable).with_name("kibitz")
_RUNS = 5


def _help(environment: dict[str, str]) -> float:
    began = time.perf_counter()
    subprocess.run([_KIBITZ, "--help"], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def _is_ready(port: int) -> bool:
    with suppress(ConnectionError):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False


def _starts(path: Path, environment: dict[str, str], log: Path) -> Iterator[tuple[float, float, float]]:
    subprocess.run([_KIBITZ, "index", path], env=environment, capture_output=True, check=True)
    for _ in range(1 + _RUNS):
        port, began = free_port(), time.perf_counter()
        command = [_KIBITZ, "serve", path, "--port", str(port)]
        with running(command, log, lambda port=port: _is_ready(port), environment) as server:
            took = time.perf_counter() - began
            yield took, sum(psutil.Process(server.pid).cpu_times()[:2]), peak_megabytes(server.pid)


def measure(folder: Path) -> None:
    environment = environment_of_a_user(kept_data_dir())
    _, *helps = (_help(environment) for _ in range(1 + 2 * _RUNS))
    print(f"kibitz --help: median {statistics.median(helps):.2f} s of {len(helps)} (target 0.3 s)")
    for name, path in catalogs().items():
        _, *starts = _starts(path, environment, folder / "serve.log")
        seconds, cpu, megabytes = map(statistics.median, zip(*starts, strict=True))
        print(
            f"kibitz serve, {name}: ready in {seconds:.2f} s ({cpu:.2f} s of CPU) with {megabytes:.0f} MB, "
            f"medians of {len(starts)} (targets 3 s, 400 MB)"
        )


if __name__ == "__main__":
    print(__doc__.split("\n\n")[-1])
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(temporary))
