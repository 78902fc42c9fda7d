"""Loads one plugin, module or MCP client, and answers the host's requests one at a time."""

import os
import resource
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from pydantic import RootModel, ValidationError

from kibitz.plugin_host.protocol import RelistRequest, StartRequest, ToolRequest, WorkerReply
from kibitz.plugin_host.worker.execution import as_text
from kibitz.plugin_host.worker.host import HostConnection
from kibitz.plugin_host.worker.loader import ToolProvider, load
from kibitz.shared.platform.errors import KibitzError

MAX_MEMORY_BYTES = 4 * 2**30


def main() -> None:
    host = HostConnection()
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    threading.Thread(target=_end_with_host, args=(os.getppid(),), daemon=True).start()
    tools: ToolProvider

    def start() -> WorkerReply:
        nonlocal tools
        tools = load(host.receive(StartRequest), host)
        return WorkerReply(specs=tools.specs())

    host.send(_guarded(start))
    while True:
        request = host.receive(RootModel[ToolRequest | RelistRequest]).root
        host.begin_request()
        host.send(_guarded(tools.answer, request))


def _guarded(work: Callable[..., WorkerReply], *arguments: object) -> WorkerReply:
    try:
        return work(*arguments)
    except KibitzError as error:
        return WorkerReply(text=as_text(str(error)), failed=True)
    except ValidationError as error:
        causes = [f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}." for problem in error.errors()[:5]]
        return WorkerReply(text=as_text(" ".join(causes)), failed=True)
    except Exception as error:  # A plugin can raise anything.
        # For the log, and so without the message, which may hold what a person wrote.
        frames = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
        return WorkerReply(text=as_text(f"{type(error).__name__}: {error}"), failed=True, traceback=frames)


def _end_with_host(host: int) -> None:
    """A busy worker would not see its pipe close."""
    while os.getppid() == host:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
