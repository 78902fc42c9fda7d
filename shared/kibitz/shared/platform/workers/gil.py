"""Keeps long work on a thread from starving the event loop of the interpreter's lock."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SHORT_SWITCH_SECONDS = 0.0002
_USUAL_SWITCH_SECONDS = sys.getswitchinterval()
_running: set[object] = set()


@contextmanager
def frequent_gil_switches() -> Iterator[None]:
    """A turn waits for the interpreter's lock hundreds of times, by default 5 ms each."""
    _running.add(work := object())
    sys.setswitchinterval(_SHORT_SWITCH_SECONDS)
    try:
        yield
    finally:
        _running.remove(work)
        if not _running:
            sys.setswitchinterval(_USUAL_SWITCH_SECONDS)
