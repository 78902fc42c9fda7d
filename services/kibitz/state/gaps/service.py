"""The servicer that lists and dismisses gaps."""

from functools import partial

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.gaps_pb2 import Gap, GapList, GapRef, ListGapsRequest
from kibitz.contracts.v1.gaps_rpc import GapServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.text import words
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.state.gaps.closing import QUESTION, WANTED, close_gap
from kibitz.state.gaps.grouping import group_waiting
from kibitz.state.gaps.misses import SAID, text_of
from kibitz.state.tables import misses

_GROUP_SECONDS = 2
_MOST_EXAMPLES = 5
_NEWEST = Prepared(
    SAID.where(misses.c.gap_id == sa.bindparam("gap"), misses.c.status == sa.bindparam("listed"))
    .where(misses.c.at >= sa.bindparam("since"))
    .order_by(misses.c.at.desc())
    .limit(4 * _MOST_EXAMPLES)
)


class GapService(GapServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database

    async def list_gaps(self, request: ListGapsRequest) -> GapList:
        return await self._database.read(partial(_list, request))

    async def dismiss_gap(self, request: GapRef) -> Empty:
        await self._database.transact(lambda db: close_gap(db, request.id))
        return Empty()


def _list(request: ListGapsRequest, connection: sa.Connection) -> GapList:
    status = WANTED if request.wanted else QUESTION
    times, people = sa.func.count().label("times"), sa.func.count(misses.c.person.distinct()).label("people")
    counted = sa.select(misses.c.gap_id, times, people).where(misses.c.status == status, misses.c.at >= request.since)
    if request.agent:
        counted = counted.where(misses.c.agent == request.agent)
    order = (times, people) if request.by_times else (people, times)
    ranked = counted.group_by(misses.c.gap_id).order_by(*map(sa.desc, (*order, misses.c.gap_id)))
    found = GapList()
    for row in connection.execute(ranked.offset(request.offset).limit(request.limit)).all():
        if newest := _NEWEST.all(connection, gap=row.gap_id, listed=status, since=request.since):
            gap = Gap(id=row.gap_id, agent=newest[0].agent, times=row.times, people=row.people, last_at=newest[0].at)
            gap.reasons[:] = dict.fromkeys(each.reason for each in newest)
            by_wording: dict[tuple[str, ...], list[Gap.Example]] = {}
            for each in newest:
                text = text_of(each)
                example = Gap.Example(
                    text=text, turn_id=each.turn_id, conversation_id=each.conversation_id, number=each.number
                )
                by_wording.setdefault(tuple(words(text)), []).append(example)
            gap.examples.extend(same[0] for same in sorted(by_wording.values(), key=len, reverse=True)[:_MOST_EXAMPLES])
            found.gaps.append(gap)
    return found


async def start(runtime: Runtime) -> None:
    await runtime.serve(GapService(runtime))
    runtime.every(_GROUP_SECONDS, "Grouping missed questions", partial(group_waiting, runtime))
