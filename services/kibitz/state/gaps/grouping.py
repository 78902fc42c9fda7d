"""Puts waiting misses into gaps: by their words where those were seen before, and otherwise by their meaning."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from kibitz.contracts.v1.intent_pb2 import GroupRequest
from kibitz.contracts.v1.intent_rpc import IntentClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.text import words
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.gaps.closing import CLOSED, QUESTION, WAITING, WANTED
from kibitz.state.gaps.digests import question_digest, want_digest
from kibitz.state.gaps.misses import SAID, text_of
from kibitz.state.tables import miss_vectors, misses

_BATCH = 100
_WORDINGS_COMPARED = 3_000


@dataclass
class _Miss:
    id: int
    agent: str
    text: str
    status: str
    digest: int
    vector: bytes = b""


async def group_waiting(runtime: Runtime) -> None:
    while True:
        waiting, gaps = await runtime.database.read(_waiting)
        if not waiting:
            return
        new = {each.digest: each for each in reversed(waiting) if each.digest not in gaps}
        gaps |= {digest: each.id for digest, each in new.items()}
        questions = [each for each in waiting if new.get(each.digest) is each and each.status == QUESTION]
        for agent in {each.agent for each in questions}:
            with suppress(NotFoundError):  # With its agent gone, a question is grouped by its words alone.
                await _group_by_meaning(runtime, [each for each in questions if each.agent == agent], gaps)
        await runtime.database.transact(partial(_save, waiting, gaps))


def _waiting(connection: sa.Connection) -> tuple[list[_Miss], dict[int, int]]:
    """With the gaps of their digests."""
    waiting, gaps = [], {}
    for row in connection.execute(SAID.where(misses.c.status == WAITING).limit(_BATCH)).all():
        text = text_of(row)
        status = (WANTED if row.part else QUESTION) if words(text) else CLOSED
        digest = (want_digest if row.part else question_digest)(row.agent, text)
        waiting.append(_Miss(row.id, row.agent, text, status, digest))
        if gap_id := connection.scalar(sa.select(misses.c.gap_id).filter_by(digest=digest).limit(1)):
            gaps[digest] = gap_id
    return waiting, gaps


async def _group_by_meaning(runtime: Runtime, questions: Sequence[_Miss], gaps: dict[int, int]) -> None:
    agent = await runtime.agents.current(questions[0].agent)
    newest = SAID.add_columns(miss_vectors.c.vector).join(miss_vectors).where(miss_vectors.c.agent == agent.name)
    query = newest.order_by(miss_vectors.c.miss_id.desc()).limit(_WORDINGS_COMPARED)
    earlier = await runtime.database.read(lambda db: db.execute(query).all())
    request = GroupRequest(
        agent=agent,
        texts=[each.text for each in questions],
        earlier_texts=map(text_of, earlier),
        earlier_vectors=[each.vector for each in earlier],
    )
    groups = await runtime.client(IntentClient).group(request)
    gap_ids = [*(each.gap_id for each in earlier), *(each.id for each in questions)]
    for at, (question, position) in enumerate(zip(questions, groups.positions, strict=True)):
        gaps[question.digest] = gap_ids[len(earlier) + at] = gap_ids[position]
        question.vector = groups.vectors[at]


def _save(grouped: Sequence[_Miss], gaps: Mapping[int, int], connection: sa.Connection) -> None:
    """One that has been erased meanwhile, or grouped by another replica, is no longer waiting."""
    for miss in sorted(grouped, key=lambda each: each.id):
        placed = {"status": miss.status, "gap_id": gaps[miss.digest], "digest": miss.digest}
        if (
            connection.execute(misses.update().filter_by(id=miss.id, status=WAITING).values(placed)).rowcount
            and miss.vector
        ):
            connection.execute(miss_vectors.insert().values(miss_id=miss.id, agent=miss.agent, vector=miss.vector))
