"""The response service."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseServicer
from kibitz.response import free_chat
from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.checking.lexicon import lexicon
from kibitz.response.composing.moves import compose
from kibitz.response.composing.phrasebook import phrasebook
from kibitz.response.passages import PARAGRAPH_BREAK
from kibitz.response.retelling.retell import retell
from kibitz.response.retelling.weaver import briefs_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.model.client import ModelClient
from kibitz.shared.runtime import Runtime


class ResponseService(ResponseServicer):
    def __init__(
        self,
        agents: Callable[[AgentRef], Awaitable[Agent]],
        catalog_words: Callable[[AgentRef], Awaitable[CatalogWords]],
        model: ModelClient | None,
    ) -> None:
        self._agents = agents
        self._catalog_words = catalog_words
        self._model = model

    async def reply(self, request: ReplyRequest) -> AsyncGenerator[ReplyPiece, None]:
        agent = await self._agents(request.agent)
        say = phrasebook(agent.language)
        if agent.catalog:
            passages = compose(request, agent.catalog, say)
            if not self._model or request.without_model or not briefs_of(passages):
                yield ReplyPiece(text=PARAGRAPH_BREAK.join(passage.text for passage in passages))
                return
            pieces = retell(passages, request.text, agent, await self._catalog_words(request.agent), self._model)
        elif self._model:
            pieces = free_chat.chat(request, agent, self._model)
        else:
            yield ReplyPiece(text=say("no_model"))
            return
        async with aclosing(pieces):
            async for piece in pieces:
                yield piece


async def start(runtime: Runtime) -> None:
    async def catalog_words(agent: Agent, _: Callable[[Progress], None]) -> CatalogWords:
        items = await runtime.agents.items(agent)
        return await asyncio.to_thread(lambda: CatalogWords(items, lexicon(agent.language)))

    model = await runtime.enter(ModelClient(runtime.settings)) if runtime.settings.has_model else None
    await runtime.serve(ResponseService(runtime.agents.get, PerVersion(runtime, catalog_words).get, model))
