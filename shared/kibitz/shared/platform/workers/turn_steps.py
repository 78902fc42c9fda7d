"""The steps of a turn that compute, such as reading a message and ranking items."""

import asyncio
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from kibitz.shared.platform.bus.payer import payer
from kibitz.shared.platform.workers.fair_queue import FairQueue
from kibitz.shared.platform.workers.gil import frequent_gil_switches

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_AT_ONCE = (os.cpu_count() or 1) + 2
_USUAL_SECONDS = 0.005
_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, FairQueue] = WeakKeyDictionary()


async def run_step(step: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """On a thread. A person's steps run one at a time, and a long one gives way to the turns of others."""
    loop = asyncio.get_running_loop()
    if loop not in _queues:
        _queues[loop] = FairQueue(_AT_ONCE)
    async with _queues[loop].slot(payer.get()):
        with ExitStack() as stack:
            stack.callback(loop.call_later(_USUAL_SECONDS, lambda: stack.enter_context(frequent_gil_switches())).cancel)
            return await asyncio.to_thread(step, *args, **kwargs)
