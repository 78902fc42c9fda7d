"""The response service."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import AgentRef, Progress
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseServicer
from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.checking.lexicon import lexicon
from kibitz.response.composing.moves import compose
from kibitz.response.composing.phrasebook import phrasebook
from kibitz.response.errands import ErrandService
from kibitz.response.fallback import without_model
from kibitz.response.open_reply.peers import Peers
from kibitz.response.open_reply.reply import OpenReply, needs_interpreter
from kibitz.response.open_reply.sources import consult, for_unanswered, quoted
from kibitz.response.passages import PARAGRAPH_BREAK
from kibitz.response.retelling.retell import retell
from kibitz.response.retelling.weaver import briefs_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.errors import ModelError
from kibitz.shared.model.client import ModelClient
from kibitz.shared.runtime import Runtime

Pieces = AsyncGenerator[ReplyPiece, None]


class ResponseService(ResponseServicer):
    def __init__(
        self, peers: Peers, catalog_words: Callable[[AgentRef], Awaitable[CatalogWords]], model: ModelClient
    ) -> None:
        self._peers = peers
        self._catalog_words = catalog_words
        self._model = model

    async def reply(self, request: ReplyRequest) -> Pieces:
        agent = (await self._peers.agents.get(request.agent)).with_model_choice(request.context.settings.get("model"))
        async with aclosing(self._worded(request, agent)) as pieces:
            async for piece in pieces:
                yield piece
        if (agent.knowledge or request.context.uploads) and (
            passage := await for_unanswered(request, self._peers.knowledge)
        ):
            yield ReplyPiece(text=PARAGRAPH_BREAK)
            yield quoted(passage, phrasebook(agent.language))

    async def _worded(self, request: ReplyRequest, agent: Agent) -> Pieces:
        context = request.context
        is_chat = [move.WhichOneof("kind") for move in request.moves] == ["chat"]
        sources, notices = await consult(request, agent, self._peers.knowledge) if is_chat else ([], [])
        if notices:
            yield ReplyPiece(notices=notices)
        if not self._model.available(agent) or (request.without_model and agent.catalog):
            yield without_model(request, agent, sources)
            return

        can_do_more = bool(sources or context.subtask or context.options.attachments) or needs_interpreter(
            agent, context
        )
        if agent.catalog is None or (is_chat and can_do_more):
            pieces = OpenReply(request, agent, self._model, self._peers).write(sources)
        else:
            pieces = self._retold(request, agent)
        has_text = False
        try:
            async with aclosing(pieces):
                async for piece in pieces:
                    has_text |= bool(piece.text)
                    yield piece
        except ModelError as error:
            if agent.catalog is None or context.subtask:
                raise
            yield ReplyPiece(text=PARAGRAPH_BREAK if has_text else "", notices=[str(error)])
            yield without_model(request, agent, sources)

    async def _retold(self, request: ReplyRequest, agent: Agent) -> Pieces:
        passages = compose(request, agent.catalog, phrasebook(agent.language)) if agent.catalog else []
        if not briefs_of(passages):
            yield without_model(request, agent, [])
            return
        catalog_words = await self._catalog_words(request.agent)
        async with aclosing(retell(passages, request.text, agent, catalog_words, self._model)) as pieces:
            async for piece in pieces:
                yield piece


async def start(runtime: Runtime) -> None:
    async def catalog_words(agent: Agent, _: Callable[[Progress], None]) -> CatalogWords:
        items = await runtime.agents.items(agent)
        return await asyncio.to_thread(lambda: CatalogWords(items, lexicon(agent.language)))

    model = await ModelClient.metered(runtime)
    await runtime.serve(ErrandService(runtime.agents, model))
    await runtime.serve(ResponseService(Peers.of(runtime), PerVersion(runtime, catalog_words).get, model))
