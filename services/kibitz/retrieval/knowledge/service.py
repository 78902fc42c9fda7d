"""The knowledge servicer, which `retrieval` runs."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from functools import partial

from kibitz.contracts.v1.agent_pb2 import AgentRef, Progress
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest, ConsultResult, QueryResult
from kibitz.contracts.v1.knowledge_rpc import KnowledgeServicer
from kibitz.contracts.v1.state_pb2 import BlobRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.retrieval.index.vector_cache import VectorCache
from kibitz.retrieval.knowledge.lessons import LessonIndexes, merged
from kibitz.retrieval.knowledge.search import KnowledgeIndex
from kibitz.retrieval.knowledge.uploads import UploadSearch
from kibitz.retrieval.knowledge.vectors import FaissVectors, PassageVectors, PostgresVectors
from kibitz.retrieval.tracing import passage_attributes
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.knowledge import unpack_sections
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.attributes import annotate
from kibitz.shared.platform.telemetry.spans import span

DEFAULT_PASSAGES = 4
MAX_PASSAGES = 100
MAX_FILES = 50
MAX_QUERIES = 16
_QUERY_CHARACTERS = 2_000


class KnowledgeService(KnowledgeServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._state = runtime.client(StateClient)
        self._uploads = UploadSearch(runtime)
        self._indexes = PerVersion(runtime, self._open)
        self._lessons = LessonIndexes(runtime)

    async def prepare(self, request: AgentRef) -> AsyncGenerator[Progress, None]:
        async for progress in self._indexes.prepare(request):
            yield progress
        if lessons := await self._lessons.of(request):
            await lessons.update()

    async def consult(self, request: ConsultRequest) -> ConsultResult:
        found = await self._search(request)
        annotate(passage_attributes(request, found))
        return found

    async def _search(self, request: ConsultRequest) -> ConsultResult:
        if not 0 <= request.limit <= MAX_PASSAGES or len(request.files) > MAX_FILES:
            raise InvalidInputError(f"A search gives up to {MAX_PASSAGES} passages, from up to {MAX_FILES} files.")
        if len(request.queries) > MAX_QUERIES:
            raise InvalidInputError(f"A search takes up to {MAX_QUERIES} queries.")
        queries = [each.strip()[:_QUERY_CHARACTERS] for each in request.queries]
        limit = request.limit or DEFAULT_PASSAGES
        source = f"{request.agent.name}/{'uploads' if request.files else 'knowledge'}"
        with span(f"retrieval {source}", {names.GEN_AI_OPERATION: "retrieval", names.GEN_AI_DATA_SOURCE: source}):
            if request.files:
                agent = await self._runtime.agents.get(request.agent)
                encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
                return await self._uploads.search(request.files, queries, limit, agent.language, encoder)
            index = await self._indexes.get(request.agent)
            found = [await index.search(query, limit) if index and query else [] for query in queries]
            results = [QueryResult(passages=each, answers=min(1, len(each))) for each in found]
            if not request.without_lessons and (lessons := await self._lessons.of(request.agent)):
                learned = await lessons.search(queries, limit, request.turn_id)
                results = [merged(*pair, limit) for pair in zip(results, learned, strict=True)]
            return ConsultResult(results=results)

    async def _open(self, agent: Agent, report: Callable[[Progress], None]) -> KnowledgeIndex | None:
        if agent.knowledge is None or not (blobs := agent.knowledge.blobs):
            return None
        database = self._runtime.database
        encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
        passages = []
        for blob in blobs:
            stored = await self._state.get_blob(BlobRef(digest=blob))
            passages += await asyncio.to_thread(unpack_sections, stored.content)
        texts = [passage.searched_text for passage in passages]
        embed = partial(VectorCache(encoder, database, report).vectors, texts, "Indexing documents")
        vectors: PassageVectors
        if await database.read(lambda connection: connection.dialect.name) == "postgresql":
            collection = blobs[0] if len(blobs) == 1 else digest("".join(blobs).encode())
            vectors = PostgresVectors(database, agent.name, f"{collection} {encoder.name}", len(passages), embed)
            await vectors.fill()
        else:
            vectors = await asyncio.to_thread(FaissVectors, await embed())
        return await asyncio.to_thread(KnowledgeIndex, passages, vectors, agent.language, encoder)


async def start(runtime: Runtime) -> None:
    await runtime.serve(KnowledgeService(runtime))
