"""Keeps each agent's corrections indexed, at the revision that its turns name."""

import asyncio
from collections import defaultdict

from kibitz.contracts.v1.corrections_pb2 import ListCorrectionsRequest
from kibitz.contracts.v1.corrections_rpc import CorrectionClient
from kibitz.intent.corrections.answers import AnswerIndex
from kibitz.intent.corrections.paraphrases import Paraphrases, paraphrases_for
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.loader import encoder_for


class AnswerIndexes:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._indexes: dict[str, tuple[str, Paraphrases, AnswerIndex]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def paraphrases(self, agent: Agent) -> Paraphrases:
        return await asyncio.to_thread(
            lambda: paraphrases_for(encoder_for(agent, self._runtime.settings), agent.language)
        )

    async def get(self, agent: Agent, revision: str | None = None) -> AnswerIndex | None:
        """With no revision, the newest. None if the agent has no corrections."""
        async with self._locks[agent.name]:
            held_revision, held_with, held = self._indexes.get(agent.name, ("", None, None))
            if revision == held_revision and held_with is await self.paraphrases(agent):
                return held
            found = await self._runtime.client(CorrectionClient).list_corrections(
                ListCorrectionsRequest(agent=agent.name)
            )
            if not found.corrections:
                self._indexes.pop(agent.name, None)
                return None
            paraphrases = await self.paraphrases(agent)
            known = held.vectors() if held and held_with is paraphrases else {}
            index = await asyncio.to_thread(AnswerIndex, found.corrections, paraphrases, known)
            self._indexes[agent.name] = found.revision, paraphrases, index
            return index
