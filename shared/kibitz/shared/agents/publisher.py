"""Puts agents in service."""

import asyncio
from collections.abc import Callable

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.contracts.v1.state_pb2 import ActivateAgentRequest, AgentVersion, Blob
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.shared.agents.bundle import Bundle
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
        return await self._state.activate_agent(ActivateAgentRequest(ref=await self._store(bundle), from_files=True))

    async def replace(self, bundle: Bundle, *, from_files: bool) -> AgentRef:
        """The old version serves until the new one is indexed, and goes on serving if that fails."""
        ref = await self._store(bundle)
        await self.prepare(ref)
        return await self._state.activate_agent(ActivateAgentRequest(ref=ref, from_files=from_files))

    async def prepare(self, ref: AgentRef, on_progress: OnProgress | None = None) -> None:
        """Returns when the version is indexed."""
        agent = await self._agents.get(ref)
        preparations = [service.prepare for service in self._for_catalogs if agent.catalog]
        if agent.knowledge and agent.knowledge.passages_blob:
            preparations.append(self._for_documents.prepare)
        for prepare in preparations:
            async for progress in prepare(ref):
                if on_progress:
                    on_progress(ref, progress)

    async def _store(self, bundle: Bundle) -> AgentRef:
        agent, blobs = await asyncio.to_thread(bundle.packed)
        digests = [(await self._state.put_blob(Blob(content=blob))).digest for blob in blobs]
        if agent.knowledge and agent.knowledge.passages_blob not in ("", *digests):
            digests.append(agent.knowledge.passages_blob)  # A new catalog keeps the documents of the version before.
        version = AgentVersion(ref=AgentRef(name=agent.name), definition=agent.model_dump_json(), blob_digests=digests)
        return await self._state.put_agent(version)
