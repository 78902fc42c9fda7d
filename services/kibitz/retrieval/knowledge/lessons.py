"""Searches an agent's lessons. They have an index of their own, so that a change to one leaves the documents' alone."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import QueryResult
from kibitz.contracts.v1.lessons_pb2 import Lesson, LessonReading, ListLessonsRequest
from kibitz.contracts.v1.lessons_rpc import LessonClient
from kibitz.retrieval.knowledge.index import KnowledgeIndex
from kibitz.retrieval.knowledge.lesson_vectors import lesson_vectors
from kibitz.retrieval.knowledge.passages import passages_of
from kibitz.retrieval.knowledge.question import Question
from kibitz.retrieval.knowledge.ranking import Candidates, best_sections
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.knowledge import Section
from kibitz.shared.agents.lessons import lesson_pages, sections_of
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.bus.endpoint import readable_errors
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.workers.turn_steps import frequent_gil_switches, run_step

# After that, a search goes on with the index that there is.
_UPDATE_WAIT_SECONDS = 0.5
_FOLLOW_SECONDS = 5
# After the sections of any documents.
_FIRST_POSITION = 2**30


@dataclass(frozen=True)
class _EmbeddedLesson:
    id: str
    revision: int
    sections: list[Section]
    passages: list[list[str]]
    vectors: NDArray[np.float16]


@dataclass(frozen=True)
class _Snapshot:
    index: KnowledgeIndex | None
    lessons: dict[int, _EmbeddedLesson]
    """By the position of each section."""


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

    async def search(self, question: Question, documents: Candidates, limit: int, turn_id: str) -> QueryResult:
        """Ranks the lessons together with what was found in the documents."""
        await self.update(_UPDATE_WAIT_SECONDS if self._snapshot else None)
        snapshot = self._snapshot or _Snapshot(None, {})
        own = await run_step(snapshot.index.candidates, question, limit) if snapshot.index else Candidates()
        while True:
            result = await run_step(best_sections, question, documents + own, limit)
            used = [(each, lesson) for each in result.passages if (lesson := snapshot.lessons.get(each.position))]
            for passage, lesson in used:
                passage.lesson_id = lesson.id
            if not (stale := await self._stale({lesson.revision for _, lesson in used}, turn_id)):
                return result
            own = replace(own, found=[it for it in own.found if snapshot.lessons[it.position].revision not in stale])

    async def _stale(self, revisions: set[int], turn_id: str) -> set[int]:
        """`state` records that the turn has read the others."""
        if not revisions:
            return set()
        current = await self._client.read_lessons(LessonReading(turn_id=turn_id, revisions=revisions))
        return revisions.difference(current.revisions)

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
        passages = await asyncio.to_thread(lambda: {at: list(map(passages_of, own)) for at, own in sections.items()})
        texts = {revision: list(chain.from_iterable(own)) for revision, own in passages.items()}
        vectors = await lesson_vectors(self._runtime.database, self._encoder, texts)
        return [
            _EmbeddedLesson(it.id, it.revision, sections[it.revision], passages[it.revision], vectors[it.revision])
            for it in lessons
        ]

    def _indexed(self) -> _Snapshot:
        if not (lessons := list(self._lessons.values())):
            return _Snapshot(None, {})
        sections = [each for lesson in lessons for each in lesson.sections]
        passages = [each for lesson in lessons for each in lesson.passages]
        vectors = np.concatenate([lesson.vectors for lesson in lessons])
        return _Snapshot(
            KnowledgeIndex(sections, passages, vectors, self._agent.language, _FIRST_POSITION),
            dict(enumerate((lesson for lesson in lessons for _ in lesson.sections), _FIRST_POSITION)),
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
