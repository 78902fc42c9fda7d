"""The memory of a whole sandbox. Linux limits each process alone, and bubblewrap has no cgroup to add them up."""

import os
import re
from contextlib import suppress
from pathlib import Path

import psutil

_PRIVATE_MEMORY = re.compile(rb"^Rss(?:Anon|Shmem):\s+(\d+) kB", re.MULTILINE)


class MemoryGauge:
    """It reads the sandbox's own /proc, which is quick, and lists processes that left their parents too."""

    def __init__(self, launcher_pid: int) -> None:
        family = psutil.Process(launcher_pid).children(recursive=True)
        innermost = next(process for process in family if not process.children())
        self._proc = os.open(f"/proc/{innermost.pid}/root/proc", os.O_DIRECTORY)

    def bytes_used(self) -> int:
        processes = Path(f"/proc/self/fd/{self._proc}").glob("[0-9]*")
        return sum(_bytes_of(process) for process in processes)

    def close(self) -> None:
        os.close(self._proc)


def _bytes_of(process: Path) -> int:
    with suppress(OSError):
        # Threads share their memory, but one that has ended shows none.
        for thread in (process / "task").iterdir():
            if sizes := _PRIVATE_MEMORY.findall((thread / "status").read_bytes()):
                return 1024 * sum(map(int, sizes))
    return 0
