"""Loads one plugin, module or MCP client, and answers the host's requests one at a time."""

import os
import resource
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from pydantic import ValidationError

from kibitz.plugin_host.protocol import Relist, Reply, Request, Start, Task
from kibitz.plugin_host.worker.execution import as_text
from kibitz.plugin_host.worker.host import Link
from kibitz.plugin_host.worker.loader import Tools, load
from kibitz.shared.platform.errors import KibitzError

MAX_MEMORY_BYTES = 4 * 2**30


def main() -> None:
    link = Link()
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    threading.Thread(target=_end_with_host, args=(os.getppid(),), daemon=True).start()
    tools: Tools

    def start() -> Reply:
        nonlocal tools
        tools = load(link.receive(Start), link)
        return Reply(entries=tools.entries())

    def answer(task: Request | Relist) -> Reply:
        link.begin()
        return Reply(entries=tools.relist(always=task.always)) if isinstance(task, Relist) else tools.answer(task)

    link.send(_guarded(start))
    while True:
        link.send(_guarded(answer, link.receive(Task).root))


def _guarded(work: Callable[..., Reply], *arguments: object) -> Reply:
    try:
        return work(*arguments)
    except KibitzError as error:
        return Reply(text=as_text(str(error)), failed=True)
    except ValidationError as error:
        causes = [f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}." for problem in error.errors()[:5]]
        return Reply(text=as_text(" ".join(causes)), failed=True)
    except Exception as error:  # A plugin can raise anything.
        # For the log, and so without the message, which may hold what a person wrote.
        frames = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
        return Reply(text=as_text(f"{type(error).__name__}: {error}"), failed=True, traceback=frames)


def _end_with_host(host: int) -> None:
    """A busy worker would not see its pipe close."""
    while os.getppid() == host:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
