"""The liveness and readiness probes. They need no key."""

import asyncio

from fastapi import APIRouter
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.overview_rpc import OverviewClient
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.publisher import Publisher
from kibitz.shared.platform.errors import KibitzError, UnavailableError

_WAIT_SECONDS = 0.5


class Readiness:
    """An agent that was ready stays so, because its next version is indexed before it takes over."""

    def __init__(self, context: GatewayContext) -> None:
        self._context = context
        self._preparing: dict[str, asyncio.Task[KibitzError | None]] = {}

    async def check(self) -> None:
        runtime = self._context.runtime
        await runtime.client(OverviewClient, retry_seconds=0).check_storage(Empty())
        refs = self._context.served((await runtime.client(StateClient, retry_seconds=0).list_agents(Empty())).agents)
        if not refs or len(refs) < len(self._context.agent_names):
            raise UnavailableError("The agents are not published yet.")
        for ref in refs:
            if ref.name not in self._preparing:
                self._preparing[ref.name] = runtime.spawn(self._prepare(ref))
        tasks = dict(self._preparing)
        await asyncio.wait(tasks.values(), timeout=_WAIT_SECONDS)
        for name, task in tasks.items():
            if not task.done():
                raise UnavailableError(f"{name} is being indexed.")
            if error := task.result():
                self._preparing.pop(name, None)
                raise UnavailableError(f"{name} is not indexed: {error}")

    async def _prepare(self, ref: AgentRef) -> KibitzError | None:
        try:
            await Publisher(self._context.runtime).prepare(ref)
        except KibitzError as error:
            return error
        return None


def probes(context: GatewayContext) -> APIRouter:
    router = APIRouter(tags=["health"])
    readiness = Readiness(context)

    @router.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "alive"}

    @router.get("/readyz")
    async def ready() -> dict[str, str]:
        """200 while every agent is indexed and the database takes writes, and otherwise 503 with the reason."""
        await readiness.check()
        return {"status": "ready"}

    return router
