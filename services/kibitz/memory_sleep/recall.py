"""What is remembered in a place, for a reply or for a client."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from kibitz.contracts.stored.v1.memory_pb2 import MEMORY_MODE_OFF
from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.memory_sleep_pb2 import Recalled, RecallRequest, Recollection, RecollectRequest
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.memory_sleep import tables
from kibitz.memory_sleep.embedding import Embedder
from kibitz.memory_sleep.ingestion import Intake
from kibitz.memory_sleep.search.searcher import Finder, Found
from kibitz.memory_sleep.store import entries, people, preferences, recalls, summaries
from kibitz.memory_sleep.store import partitions as shelves
from kibitz.memory_sleep.store.entries import Entry, Source
from kibitz.memory_sleep.store.partitions import KINDS, MESSAGE, SENTIMENT, Place, Shelf
from kibitz.memory_sleep.store.summaries import Summary
from kibitz.memory_sleep.summarizer import Summarizer
from kibitz.memory_sleep.vocabulary import Vocabulary, vocabulary
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.text import words
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.shared.platform.errors import NotFoundError, UnavailableError
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.explaining import note, table
from kibitz.shared.platform.workers.turn_steps import run_step

_MOST_SENTIMENTS, _MOST_MEMORIES = 3, 6
_MOST_EXPLAINED = 12
_CHARACTERS_WORTH_A_THREAD = 20_000
# An entry reaches a prompt if it is this like the question, or has this much of its words.
_RELEVANT_LIKENESS, _RELEVANT_COVERAGE = 0.25, 0.5
# A taste or a trait bears on more than its own words: "dinner ideas?" is little like "Dislikes olives".
_RELEVANT_TRAIT_LIKENESS = 0.18
_ENCODER_PATIENCE_SECONDS = 2
# How many entries that have no vector yet are worth waiting for.
_EMBEDDED_FOR_A_REPLY, _EMBEDDED_FOR_A_CLIENT = 16, 2000

_entry = tables.entries.c
_is_known = sa.and_(_entry.room_id == sa.bindparam("room_id"), one_of(_entry.message_id, "ids"))
_KNOWN = Prepared(sa.select(_entry.id, _entry.message_id, _entry.outdated).where(_is_known))
_UNKNOWN = Prepared(sa.select(_entry.id).where(_entry.shelf_id == sa.bindparam("shelf_id"), ~_is_known).limit(1))


class _Stock(NamedTuple):
    shelves: Sequence[Shelf] = ()
    """Empty if they hold nothing that the prompt lacks."""
    summary: Summary | None = None
    known_ids: Collection[int] = ()
    """The entries of the messages that the prompt has."""
    overruling: Sequence[Entry] = ()
    """What holds in place of those of them that were corrected."""


class Recaller:
    def __init__(
        self, runtime: Runtime, intake: Intake, embedder: Embedder, finder: Finder, summarizer: Summarizer
    ) -> None:
        self._agents = runtime.agents
        self._database = runtime.database
        self._intake = intake
        self._embedder = embedder
        self._finder = finder
        self._summarizer = summarizer

    async def for_client(self, request: RecallRequest) -> list[Entry]:
        agent = await self._agents.get(await self._agents.current(request.agent))
        if not agent.memory.enabled:
            return []
        place = Place(agent.name, "" if request.channel else request.user, request.channel)
        await self._intake.catch_up_on_scope(place, agent)
        scope = await self._database.read(lambda db: shelves.in_scope(db, place, agent.memory.shared_channels))
        wanted = [shelf for shelf in scope if shelf.kind in (request.kinds or KINDS)]
        found = await self._find(wanted, [request.query], request.user, agent, request.limit, is_hurried=False)
        # A client that asks for messages is searching the record, where nothing is out of date.
        return [each.entry for each in found if request.kinds or not each.entry.outdated][: request.limit]

    async def for_reply(self, request: RecollectRequest) -> Recollection:
        context, place = request.context, Place.of(request.context.room)
        # After a hand-over, the memory is still that of the room's agent.
        ref = context.agent if context.agent.name == place.agent else await self._agents.current(place.agent)
        agent = await self._agents.get(ref)
        if not agent.memory.enabled:
            return Recollection()
        # The history holds the newest messages of a private chat, each with its reply.
        spared = 2 * len(request.known_message_ids) - 1 if place.owner else 1
        await self._intake.catch_up_on_scope(place, agent, (context.room_id, spared))
        if not request.queries:
            held = await self._database.read(lambda db: preferences.current(db, place, request.users))
            return Recollection(preferences=map(preferences.constraint_of, await self._noted(context, held)))

        known = {Source(context.room_id, message_id) for message_id in request.known_message_ids}
        stock = await self._database.read(partial(_take_stock, request, agent), brief=True)
        count, asker = _MOST_SENTIMENTS + _MOST_MEMORIES, context.message.user
        found = await self._find(stock.shelves, request.queries, asker, agent, count, stock.known_ids, is_hurried=True)
        choosing = partial(_worth_telling, found, known, context.message, vocabulary(agent.language))
        is_long = sum(len(each.entry.text) + len(context.message.text) for each in found) > _CHARACTERS_WORTH_A_THREAD
        told = await run_step(choosing) if is_long else choosing()
        if found:
            note(names.MEMORY_CANDIDATES, table(_described(each, told) for each in found[:_MOST_EXPLAINED]))
        told = [*stock.overruling, *(each for each in told if each not in stock.overruling)]
        sentiments = [each for each in told if each.kind == SENTIMENT][:_MOST_SENTIMENTS]
        memories = [each for each in told if each.kind != SENTIMENT][:_MOST_MEMORIES]
        recalled = [_recalled(each, stock) for each in await self._noted(context, [*sentiments, *memories])]
        return Recollection(
            sentiments=[each for each in recalled if each.kind == SENTIMENT],
            memories=[each for each in recalled if each.kind != SENTIMENT],
            summary=await self._summarizer.dated_text(context.room_id, stock.summary, agent) if stock.summary else "",
        )

    async def _noted(self, context: TurnContext, told: Sequence[Entry]) -> Sequence[Entry]:
        """A turn is told only what is on record as told to it."""
        if not (told and context.lease.turn_id):
            return told
        try:
            noting = partial(recalls.note, turn_id=context.lease.turn_id, told=told)
            return await self._database.transact(noting, brief=True)
        except sa.exc.IntegrityError:
            raise NotFoundError("The turn has been erased.") from None

    async def _find(
        self,
        scope: Sequence[Shelf],
        questions: Sequence[str],
        user: str,
        agent: Agent,
        count: int,
        uncounted: Collection[int] = (),
        *,
        is_hurried: bool,
    ) -> list[Found]:
        if not scope:
            return []
        if meaning := await self._embedder.meaning(agent, _ENCODER_PATIENCE_SECONDS if is_hurried else None):
            at_most = _EMBEDDED_FOR_A_REPLY if is_hurried else _EMBEDDED_FOR_A_CLIENT
            try:
                scope = [await self._embedder.fill(shelf, meaning, at_most) for shelf in scope]
                return await self._finder.find(scope, questions, user, agent, meaning, count, uncounted)
            except UnavailableError:
                pass  # An encoder behind an endpoint is down, and words still find much.
        return await self._finder.find(scope, questions, user, agent, None, count, uncounted)


def _take_stock(request: RecollectRequest, agent: Agent, connection: sa.Connection) -> _Stock:
    place, user = Place.of(request.context.room), request.context.message.user
    scope = shelves.in_scope(connection, place, agent.memory.shared_channels)
    if not scope or (place.owner and people.look_up(connection, [user])[user].mode == MEMORY_MODE_OFF):
        return _Stock()
    summary = summaries.get(connection, request.context.conversation_id)
    known = {"room_id": request.context.room_id, "ids": list(request.known_message_ids)}
    if len(scope) == 1 and not _UNKNOWN.all(connection, shelf_id=scope[0].id, **known):
        return _Stock((), summary)
    rows = _KNOWN.all(connection, **known)
    outdated = [Source(request.context.room_id, row.message_id) for row in rows if row.outdated]
    overruling = entries.find(connection, entries.made_from(outdated))[::-1] if outdated else []
    return _Stock(scope, summary, {row.id for row in rows}, overruling)


def _recalled(entry: Entry, stock: _Stock) -> Recalled:
    recalled = entry.recalled()
    recalled.overrules = entry in stock.overruling
    return recalled


def _described(found: Found, told: Sequence[Entry]) -> dict[str, object]:
    scores = {"score": round(found.likeness, 3), "words": round(found.coverage, 2)}
    is_told = any(each is found.entry for each in told)
    return {"id": str(found.entry.id), "kind": found.entry.kind, **scores, "relevant": is_told}


def _is_relevant(found: Found, asked: Utterance, wording: Vocabulary) -> bool:
    if found.coverage >= _RELEVANT_COVERAGE or found.likeness >= _RELEVANT_LIKENESS:
        return True
    entry = found.entry
    describes = entry.kind != MESSAGE or (wording.is_about_oneself(entry.text) and not entry.text.endswith("?"))
    describes_asker = describes and entry.personal and entry.user_id == asked.user
    is_trait = describes_asker or entry.kind == SENTIMENT
    return (is_trait and found.likeness >= _RELEVANT_TRAIT_LIKENESS) or (
        describes_asker and wording.asks_what_is_remembered(asked.text)
    )


def _unreversed(relevant: Sequence[Entry], found: Sequence[Found], wording: Vocabulary) -> list[Entry]:
    """A change of heart must hold before a sleep has read it."""
    if not relevant:
        return []
    stances = {each.entry.id: wording.stance(each.entry.text) for each in found}
    by_stance = defaultdict(list)
    for each in found:
        if each.entry.kind == MESSAGE and (stance := stances[each.entry.id]):
            by_stance[stance].append(each.entry)

    def is_reversed(entry: Entry) -> bool:
        stance = stances[entry.id]
        return stance is not None and any(
            other.user_id == entry.user_id
            and other.said_at > entry.said_at
            and wording.reverses(other.text, entry.text)
            for other in by_stance[stance._replace(likes=not stance.likes)]
        )

    return [each for each in relevant if not is_reversed(each)]


def _worth_telling(found: Sequence[Found], known: set[Source], asked: Utterance, wording: Vocabulary) -> list[Entry]:
    """Nothing that is beside the point, out of date, in the history, or told already in other words."""
    relevant = [
        each.entry
        for each in found
        if each.entry.kind != MESSAGE or not (each.entry.outdated or each.entry.sources[0] in known)
        if _is_relevant(each, asked, wording)
    ]
    relevant = _unreversed(relevant, found, wording)
    digested = {source for each in relevant if each.kind not in (MESSAGE, SENTIMENT) for source in each.sources}
    by_wording: dict[tuple[str, ...], Entry] = {}
    question = words(asked.text)
    for each in relevant:
        said = words(each.text)
        if each.kind != MESSAGE or (each.sources[0] not in digested and said != question):
            by_wording.setdefault((each.user_id if each.personal else "", *said), each)
    return list(by_wording.values())
