"""The servicer."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.intent_pb2 import Understanding, UnderstandRequest
from kibitz.contracts.v1.intent_rpc import IntentServicer
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.intent.off_catalog import fit_to_documents, fit_to_tools
from kibitz.intent.threads.service import ThreadService
from kibitz.intent.understanding import rewrite, understand
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.derived.cache import DerivedCache
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.model.client import ModelClient
from kibitz.shared.runtime import Runtime


class IntentService(IntentServicer):
    def __init__(self, runtime: Runtime, model: ModelClient) -> None:
        self._runtime = runtime
        self._model = model
        self._derived = DerivedCache(runtime.settings.data_dir, "kibitz.intent")
        self._domains = PerVersion(runtime, self._learn)

    def prepare(self, request: AgentRef) -> AsyncGenerator[Progress, None]:
        return self._domains.prepare(request)

    async def understand(self, request: UnderstandRequest) -> Understanding:
        agent = await self._runtime.agents.get(request.agent)
        model = self._model if self._model.available(agent, "understand") and not request.without_model else None
        domain = await self._domains.get(request.agent)
        if domain is None:
            is_wanted = agent.understand and model is not None
            return await rewrite(request.text, request.history, agent, self._model) if is_wanted else Understanding()
        # A tool is of no use without a model to call it.
        fit = await fit_to_tools(request.text, agent, domain.encoder) if self._model.available(agent) else 0
        if agent.knowledge:
            fit = max(fit, await fit_to_documents(request.text, request.agent, self._runtime.client(KnowledgeClient)))
        context = Context.of(request.state, request.history, domain.items)
        return await understand(request.text, context, domain, agent, model, fit)

    async def _learn(self, agent: Agent, report: Callable[[Progress], None]) -> Domain | None:
        if agent.catalog is None:
            return None
        report(Progress(task="Learning the catalog's words"))
        items = await self._runtime.agents.items(agent)
        encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
        derived = self._derived.of(agent, encoder)
        given = await asyncio.to_thread(Domain.given, agent.catalog, agent.language, items, encoder)
        if (domain := await asyncio.to_thread(derived.load, Domain, given)) is None:
            reviews = await self._runtime.agents.reviews(agent)
            domain = await asyncio.to_thread(Domain, agent.catalog, agent.language, items, reviews, encoder)
            await asyncio.to_thread(derived.save, domain, given)
        return domain


async def start(runtime: Runtime) -> None:
    model = await ModelClient.metered(runtime)
    await runtime.serve(IntentService(runtime, model))
    await runtime.serve(ThreadService(runtime, model))
