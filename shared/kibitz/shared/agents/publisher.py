"""Puts agents in service."""

import asyncio
from collections.abc import Callable

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.state_pb2 import ActivateAgentRequest, AgentVersion, Blob
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle, digest
from kibitz.shared.errors import NotFoundError
from kibitz.shared.runtime import PATIENCE_SECONDS, Runtime

OnProgress = Callable[[AgentRef, Progress], None]


class Publisher:
    def __init__(self, runtime: Runtime, patience: float = PATIENCE_SECONDS) -> None:
        self._agents = runtime.agents
        self._state = runtime.client(StateClient, patience)
        self._for_catalogs = runtime.client(RetrievalClient, patience), runtime.client(IntentClient, patience)
        self._for_documents = runtime.client(KnowledgeClient, patience)

    async def publish(self, bundle: Bundle) -> AgentRef:
        """Takes effect at once, so that turns wait for the index rather than get an outdated agent."""
        return await self._put_bundle(bundle, from_files=True, indexed=False)

    async def replace(self, bundle: Bundle, *, from_files: bool) -> AgentRef:
        """The old version serves until the new one is indexed, and goes on serving if that fails."""
        return await self._put_bundle(bundle, from_files=from_files, indexed=True)

    async def revise(self, agent: Agent, change: Callable[[Agent], Agent]) -> AgentRef:
        """Like `replace`, for a change to whichever version of the agent is in service."""
        return await self._put(agent, change, ActivateAgentRequest(), indexed=True)

    async def prepare(self, ref: AgentRef, on_progress: OnProgress | None = None) -> None:
        """Returns when the version is indexed."""
        agent = await self._agents.get(ref)
        preparations = [service.prepare for service in self._for_catalogs if agent.catalog]
        if agent.knowledge and agent.knowledge.blobs:
            preparations.append(self._for_documents.prepare)
        for prepare in preparations:
            async for progress in prepare(ref):
                if on_progress:
                    on_progress(ref, progress)

    async def _put_bundle(self, bundle: Bundle, *, from_files: bool, indexed: bool) -> AgentRef:
        agent, blobs = await asyncio.to_thread(bundle.packed)
        for blob in blobs:
            await self._state.put_blob(Blob(content=blob))
        request = ActivateAgentRequest(from_files=from_files, files_version=digest(agent.model_dump_json().encode()))
        return await self._put(agent, lambda old: agent.with_learned(old.learned), request, indexed=indexed)

    async def _put(
        self, first: Agent, successor: Callable[[Agent], Agent], request: ActivateAgentRequest, *, indexed: bool
    ) -> AgentRef:
        """Starts again if another version came into service meanwhile, so that neither's change is lost."""
        while True:
            try:
                old = await self._agents.current(first.name)
            except NotFoundError:
                old = AgentRef()
            new = await self._store(successor(await self._agents.get(old) if old.version else first))
            if indexed:
                await self.prepare(new)
            request.ref.CopyFrom(new)
            request.replaces = old.version
            serving = await self._state.activate_agent(request)
            if serving in (new, old):
                return serving

    async def _store(self, agent: Agent) -> AgentRef:
        digests = [agent.catalog.items_blob, agent.catalog.reviews_blob] if agent.catalog else []
        digests += agent.knowledge.blobs if agent.knowledge else []
        version = AgentVersion(ref=AgentRef(name=agent.name), definition=agent.model_dump_json(), blob_digests=digests)
        return await self._state.put_agent(version)
