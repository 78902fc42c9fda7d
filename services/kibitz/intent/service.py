"""The servicer."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentServicer
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.understanding import understand
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.model.client import ModelClient
from kibitz.shared.runtime import Runtime


class IntentService(IntentServicer):
    def __init__(self, runtime: Runtime, model: ModelClient | None) -> None:
        self._runtime = runtime
        self._model = model
        self._domains = PerVersion(runtime, self._learn)

    def prepare(self, request: AgentRef) -> AsyncGenerator[Progress, None]:
        return self._domains.prepare(request)

    async def understand(self, request: UnderstandRequest) -> Understanding:
        domain = await self._domains.get(request.agent)
        if domain is None:
            return Understanding()
        agent = await self._runtime.agents.get(request.agent)
        context = Context.of(request.state, request.history, domain.items)
        return await understand(request.text, context, domain, agent, None if request.without_model else self._model)

    async def _learn(self, agent: Agent, report: Callable[[Progress], None]) -> Domain | None:
        if agent.catalog is None:
            return None
        report(Progress(task="Learning the catalog's words"))
        items = await self._runtime.agents.items(agent)
        reviews = await self._runtime.agents.reviews(agent)
        encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
        return await asyncio.to_thread(Domain, agent.catalog, agent.language, items, reviews, encoder)


async def start(runtime: Runtime) -> None:
    model = await runtime.enter(ModelClient(runtime.settings)) if runtime.settings.has_model else None
    await runtime.serve(IntentService(runtime, model))
