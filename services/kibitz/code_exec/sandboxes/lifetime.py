"""Opens and closes a sandbox in a task of its own, so that a cancelled caller cannot interrupt either."""

import asyncio
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from kibitz.code_exec.backends.backend import NoSandboxError
from kibitz.code_exec.sandboxes.sandbox import Sandbox
from kibitz.shared.platform.tasks import Tasks


class SandboxLifetime:
    def __init__(self, opening: AbstractAsyncContextManager[Sandbox], tasks: Tasks) -> None:
        self._outcome: Sandbox | NoSandboxError = NoSandboxError("The sandbox does not start. The log has the details.")
        self._settled = asyncio.Event()
        self._ending = asyncio.Event()
        self._task = tasks.spawn(self._run(opening))

    async def sandbox(self) -> Sandbox:
        await self._settled.wait()
        if isinstance(self._outcome, NoSandboxError):
            raise self._outcome
        return self._outcome

    async def is_responsive(self) -> bool:
        await self._settled.wait()
        return isinstance(self._outcome, Sandbox) and not self._ending.is_set() and await self._outcome.is_responsive()

    def end(self) -> None:
        self._ending.set()

    async def wait_until_gone(self) -> None:
        await asyncio.wait([self._task])

    async def _run(self, opening: AbstractAsyncContextManager[Sandbox]) -> None:
        async with AsyncExitStack() as stack:
            try:
                self._outcome = await stack.enter_async_context(opening)
            except NoSandboxError as error:
                self._outcome = error
                return
            finally:
                self._settled.set()
            await self._ending.wait()
