"""The first process of a sandbox. When it ends, Linux ends all the others."""

import json
import os
import resource
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path

from . import kernel


def main() -> None:
    # The kernel kills every process in sight after a run, which is harmless only in a namespace of its own.
    if os.getpid() != 1 or os.getuid() == 0:
        sys.exit("This is no sandbox.")
    limits = json.loads(sys.argv[1])
    if "RLIMIT_NPROC" in limits and _is_exempt_from_process_limit():
        sys.exit("Its user is the host's root under another name, whose processes Linux does not limit.")
    for name, limit in limits.items():
        resource.setrlimit(getattr(resource, name), (limit, limit))
    os.nice(5)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    if kernel_pid := os.fork():
        signal.signal(signal.SIGCHLD, lambda *_: _reap(kernel_pid))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    if kernel_pid:
        # When memory runs out, Linux ends the whole sandbox, rather than a process that the code would miss.
        Path("/proc/self/oom_score_adj").write_text("1000")
        _wait_for_host_to_leave()
    else:
        kernel.serve()


def _is_exempt_from_process_limit() -> bool:
    resource.setrlimit(resource.RLIMIT_NPROC, (1, resource.getrlimit(resource.RLIMIT_NPROC)[1]))
    try:
        if not os.fork():
            os._exit(0)
    except BlockingIOError:
        return False
    return True


def _reap(kernel_pid: int) -> None:
    with suppress(ChildProcessError):
        while pid := os.waitpid(-1, os.WNOHANG)[0]:
            if pid == kernel_pid:
                os._exit(0)


def _wait_for_host_to_leave() -> None:
    """Standard input hangs up however Kibitz ends, so a crash leaves nothing running."""
    hang_up = select.poll()
    hang_up.register(0, select.POLLRDHUP)
    hang_up.poll()
