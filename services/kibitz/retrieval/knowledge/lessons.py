"""Searches an agent's lessons. They have an index of their own, so that a change to one leaves the documents' alone."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import QueryResult
from kibitz.contracts.v1.lessons_pb2 import Lesson, LessonReading, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonClient
from kibitz.retrieval.knowledge.lesson_vectors import lesson_vectors
from kibitz.retrieval.knowledge.search import KnowledgeIndex
from kibitz.retrieval.knowledge.vectors import FaissVectors
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.agents.lessons import lesson_pages, sections_of
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.bus.endpoint import readable_errors
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.workers.turn_steps import frequent_gil_switches

# After that, a search goes on with the index that there is.
_UPDATE_WAIT_SECONDS = 0.5
_FOLLOW_SECONDS = 5
_MOST_ANSWERS = 2


@dataclass(frozen=True)
class _EmbeddedLesson:
    id: str
    revision: int
    sections: list[Section]
    vectors: NDArray[np.float16]


@dataclass(frozen=True)
class _Snapshot:
    index: KnowledgeIndex | None
    lessons: dict[tuple[str, str, str], _EmbeddedLesson]
    """By the title, link and text of each section."""

    async def search(self, query: str, limit: int) -> QueryResult:
        found = await self.index.search(query, limit) if self.index and query else []
        return QueryResult(passages=found, answers=min(1, len(found)))

    def lesson_of(self, found: Citation) -> _EmbeddedLesson:
        return self.lessons[found.title, found.link, found.text]


class LessonIndex:
    """It may lag behind `state`, which therefore confirms every lesson before a search gives it out."""

    def __init__(self, runtime: Runtime, agent: Agent, encoder: Encoder) -> None:
        self._runtime = runtime
        self._client = runtime.client(LessonClient)
        self._agent = agent
        self._encoder = encoder
        self._lessons: dict[str, _EmbeddedLesson] = {}
        self._read_up_to = 0
        self._is_stale = True
        self._snapshot: _Snapshot | None = None
        self._updating = asyncio.Lock()
        self._next_update: asyncio.Task[KibitzError | None] | None = None

    async def update(self, seconds: float | None = None) -> None:
        """Waits until every change made so far is indexed, or for that long."""
        if self._next_update is None:
            self._next_update = self._runtime.spawn(self._update_in_turn())
        done, _ = await asyncio.wait([self._next_update], timeout=seconds)
        if done and (error := done.pop().result()):
            raise error

    async def search(self, queries: Sequence[str], limit: int, turn_id: str) -> list[QueryResult]:
        await self.update(_UPDATE_WAIT_SECONDS if self._snapshot else None)
        snapshot = self._snapshot or _Snapshot(None, {})
        results = [await snapshot.search(query, limit) for query in queries]
        revisions = {snapshot.lesson_of(each).revision for result in results for each in result.passages}
        if not revisions:
            return results
        current = (await self._client.read_lessons(LessonReading(turn_id=turn_id, revisions=revisions))).revisions
        confirmed = [QueryResult() for _ in results]
        for result, own in zip(results, confirmed, strict=True):
            for at, found in enumerate(result.passages):
                if (lesson := snapshot.lesson_of(found)).revision in current:
                    found.lesson_id = lesson.id
                    own.passages.append(found)
                    own.answers += at < result.answers
        return confirmed

    async def _update_in_turn(self) -> KibitzError | None:
        async with self._updating:
            self._next_update = None
            try:
                with readable_errors(f"Indexing what {self._agent.name} has learned"):
                    await self._read_changes()
            except KibitzError as error:
                return error
        return None

    async def _read_changes(self) -> None:
        request = ListLessonsRequest(agent=self._agent.name, after_revision=self._read_up_to)
        async for page in lesson_pages(self._client, request):
            with frequent_gil_switches():
                embedded = await self._embedded([each for each in page if each.is_known])
            for lesson in page:
                self._lessons.pop(lesson.id, None)
            self._lessons |= {each.id: each for each in embedded}
            self._read_up_to, self._is_stale = page[-1].revision, True
        if self._is_stale:
            with frequent_gil_switches():
                self._snapshot = await asyncio.to_thread(self._indexed)
            self._is_stale = False

    async def _embedded(self, lessons: Sequence[Lesson]) -> list[_EmbeddedLesson]:
        sections = await asyncio.to_thread(lambda: {each.revision: sections_of(each) for each in lessons})
        texts = {revision: [each.searched_text for each in own] for revision, own in sections.items()}
        vectors = await lesson_vectors(self._runtime.database, self._encoder, texts)
        return [_EmbeddedLesson(it.id, it.revision, sections[it.revision], vectors[it.revision]) for it in lessons]

    def _indexed(self) -> _Snapshot:
        if not (lessons := list(self._lessons.values())):
            return _Snapshot(None, {})
        sections = [each for lesson in lessons for each in lesson.sections]
        vectors = FaissVectors(np.concatenate([lesson.vectors for lesson in lessons]))
        return _Snapshot(
            KnowledgeIndex(sections, vectors, self._agent.language, self._encoder),
            {(each.title, each.link, each.text): lesson for lesson in lessons for each in lesson.sections},
        )


class LessonIndexes:
    """They outlast an agent's versions, and follow `state` though nobody searches, so that erased words leave them."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._indexes: dict[tuple[str, str, str], LessonIndex] = {}
        runtime.every(_FOLLOW_SECONDS, "Indexing what was learned", self._update)

    async def of(self, ref: AgentRef) -> LessonIndex | None:
        agent = await self._runtime.agents.get(ref)
        if not agent.has_lessons:
            return None
        encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
        key = agent.name, agent.language, encoder.name
        if key not in self._indexes:
            self._indexes[key] = LessonIndex(self._runtime, agent, encoder)
        return self._indexes[key]

    async def _update(self) -> None:
        await asyncio.gather(*(index.update() for index in self._indexes.values()))


def merged(documents: QueryResult, lessons: QueryResult, limit: int) -> QueryResult:
    """The likely answers of both come first, and then the rest, each by score."""
    after_documents = 1 + max((each.position for each in documents.passages), default=0)
    for each in lessons.passages:
        each.position += after_documents
    ranked = [(at < it.answers, each) for it in (documents, lessons) for at, each in enumerate(it.passages)]
    best = [each for _, each in sorted(ranked, key=lambda it: (not it[0], -it[1].score))[:limit]]
    for number, each in enumerate(best, 1):
        each.number = number
    return QueryResult(passages=best, answers=min(documents.answers + lessons.answers, _MOST_ANSWERS, len(best)))
