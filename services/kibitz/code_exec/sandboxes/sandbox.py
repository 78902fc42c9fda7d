"""One live sandbox."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kibitz.code_exec.backends.backend import Backend, GuestProcess, NoSandboxError
from kibitz.code_exec.limits import SandboxLimits
from kibitz.code_exec.sandboxes.protocol import GuestReply, Job, exchange
from kibitz.code_exec.sandboxes.results import result_of
from kibitz.contracts.v1.code_exec_pb2 import RunResult

_STARTING_SECONDS = 30


class Sandbox:
    def __init__(self, guest: GuestProcess, limits: SandboxLimits) -> None:
        self.upload_ids: set[str] = set()
        self.is_new = True
        self.is_broken = False
        self._guest = guest
        self._limits = limits
        self._plots = 0

    @classmethod
    @asynccontextmanager
    async def open(cls, backend: Backend, limits: SandboxLimits) -> AsyncIterator["Sandbox"]:
        """Gives a sandbox only once the guest has checked that it is confined, and has answered."""
        async with backend.confine() as guest:
            output, reply = await exchange(guest, Job(), _STARTING_SECONDS)
            if reply.status != "OK":
                cause = output.strip().rpartition("\n")[2].rstrip(".") or "it gave no answer"
                raise NoSandboxError(f"The sandbox does not start: {cause}. {backend.advice}")
            await guest.start_monitor()
            yield cls(guest, limits)

    async def is_responsive(self) -> bool:
        if not self.is_broken:
            await self._exchange(Job())
        return not self.is_broken

    async def run(self, job: Job) -> RunResult:
        result = result_of(*await self._exchange(job), self._limits, self._plots)
        self._plots += len(result.plots)
        return result

    async def _exchange(self, job: Job) -> tuple[str, GuestReply]:
        # Stays set if the caller is cancelled, since the code would still be running.
        self.is_broken = True
        output, reply = await exchange(self._guest, job, self._limits.seconds)
        self.is_broken = reply.broken
        return output, reply
