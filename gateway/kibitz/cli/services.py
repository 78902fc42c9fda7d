"""The services by name, imported only in a process that runs them."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings

# In the order that they start in one process. They stop in reverse, so running turns can finish.
SERVICES = (
    "state",
    "retrieval",
    "intent",
    "code-exec",
    "plugin-host",
    "tag-interpreter",
    "memory-sleep",
    "response",
    "dialogue",
)


@asynccontextmanager
async def running(host: Host, names: Iterable[str]) -> AsyncIterator[None]:
    """Runs the named services in this process."""
    async with AsyncExitStack() as stack:
        for name in names:
            module = importlib.import_module(f"kibitz.{name.replace('-', '_')}.service")
            runtime = await stack.enter_async_context(Runtime(name, host))
            await asyncio.create_task(module.start(runtime), context=runtime.context())
        yield


@asynccontextmanager
async def terminal_runtime(settings: Settings, names: Iterable[str]) -> AsyncIterator[Runtime]:
    """The runtime from which a command calls services, with the named ones running in its process."""
    async with Host.open(settings) as host, running(host, names), Runtime("terminal", host) as runtime:
        yield runtime
