"""Embeds entries after they are stored. Until then only keyword search finds them."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakValueDictionary

import numpy as np
import sqlalchemy as sa
from cachetools import FIFOCache

from kibitz.memory_sleep.analyzer import analyzer_for
from kibitz.memory_sleep.store import partitions, vectors
from kibitz.memory_sleep.store.partitions import MemoryScope, Partition
from kibitz.memory_sleep.tables import entries
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.encoder import Encoder, Vectors, encode_in_steps, encode_on_workers
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.bus.payer import payer
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.workers.pools import BATCHES, WorkerThreads

log = logging.getLogger(__name__)

_BATCH = 128
_LOAD_AGAIN_SECONDS = 300
_QUESTIONS_KEPT = 4096

_WAITING = Prepared(
    sa.select(entries.c.id, entries.c.speaker_name, entries.c.text)
    .where(entries.c.partition_id == sa.bindparam("partition_id"), entries.c.id > sa.bindparam("after"))
    .order_by(entries.c.id)
    .limit(sa.bindparam("limit"))
    .offset(sa.bindparam("offset"))
)


@dataclass(frozen=True)
class CalibratedEncoder:
    """An encoder whose cosines are put on one scale, so that the same thresholds serve every model."""

    model: Encoder
    unrelated: float
    """The cosine that it gives to texts that have nothing in common."""
    threads: WorkerThreads
    questions: FIFOCache[bytes, Vectors] = field(default_factory=lambda: FIFOCache(_QUESTIONS_KEPT), compare=False)
    """By the digest of their text. A message is a question first, and is stored a moment later."""

    @property
    def name(self) -> str:
        return self.model.name

    async def encode(self, texts: Sequence[str], person: str = BATCHES, *, is_awaited: bool = False) -> Vectors:
        """Only the few texts that a reply waits for may use the threads of turns."""
        known = [self.questions.pop(_digest(text), None) for text in texts]
        new = [text for text, vector in zip(texts, known, strict=True) if vector is None]
        encoding = encode_in_steps if is_awaited else encode_on_workers
        made = iter(await encoding(self.model, new, self.threads, person) if new else ())
        return np.array([next(made) if vector is None else vector for vector in known], np.float32)

    async def encode_questions(self, texts: Sequence[str]) -> Vectors:
        made = await self.encode(texts, payer.get(), is_awaited=True)
        self.questions[_digest(texts[0])] = made[0]
        return made

    def similarity(self, cosines: Vectors) -> Vectors:
        """From 0 for unrelated to 1 for the same, whatever the encoder."""
        return (cosines - self.unrelated) / (1 - self.unrelated)


class Embedder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._loads: dict[tuple[str | None, str], tuple[asyncio.Task[CalibratedEncoder | None], float]] = {}
        self._at_work: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        # Held for one batch, so that large imports leave gaps for everyone else.
        self._in_background = asyncio.Semaphore(2)

    async def encoder(self, agent: Agent, timeout: float | None = None) -> CalibratedEncoder | None:
        """Nothing if the encoder cannot be had, or is still loading after `timeout` seconds."""
        key = (agent.encoder, agent.language)
        load, began = self._loads.get(key, (None, 0))
        if load is None or (load.done() and not load.result() and time.monotonic() > began + _LOAD_AGAIN_SECONDS):
            load = self._runtime.spawn(asyncio.to_thread(self._load, agent))
            self._loads[key] = load, time.monotonic()
        if load.done():
            return load.result()
        with suppress(TimeoutError):
            return await asyncio.wait_for(asyncio.shield(load), timeout)
        return None

    def drop_questions(self) -> None:
        for load, _ in self._loads.values():
            if load.done() and not load.cancelled() and not load.exception() and (encoder := load.result()):
                encoder.questions.clear()

    def _load(self, agent: Agent) -> CalibratedEncoder | None:
        try:
            encoder = encoder_for(agent, self._runtime.settings)
            unrelated = encoder.encode(analyzer_for(agent.language).unrelated)
        except KibitzError as error:
            log.warning("Memory searches by words alone for now: %s", error)
            return None
        cosine = float((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean())
        return CalibratedEncoder(encoder, cosine, self._runtime.workers.threads)

    async def fill_scope(self, agent: Agent, scope: MemoryScope) -> None:
        await self.fill_all(agent, await self._database.read(lambda db: partitions.in_scope(db, scope, ()), brief=True))

    async def fill_all(self, agent: Agent, found: Sequence[Partition]) -> None:
        if (used := [each for each in found if each.newest_id]) and (encoder := await self.encoder(agent)):
            for partition in used:
                await self.fill(partition, encoder)

    async def fill(self, partition: Partition, encoder: CalibratedEncoder, at_most: int | None = None) -> Partition:
        """Returns the partition as it is afterwards. If more than `at_most` entries wait, it does not start."""
        if partition.encoder != encoder.name:
            await self._database.transact(
                partial(vectors.restart, partition_id=partition.id, encoder=encoder.name),
                brief=not partition.embedded_up_to,
            )
        elif partition.embedded_up_to >= partition.newest_id:
            return partition
        has_backlog = partial(_has_more_waiting, partition.id)
        if at_most and await self._database.read(partial(has_backlog, at_most), brief=at_most <= _BATCH):
            return partition
        lock, wanted = self._at_work.setdefault(partition.id, asyncio.Lock()), partition.newest_id
        while True:
            async with nullcontext() if at_most else self._in_background, lock:
                now, waiting = await self._database.read(partial(_next_batch, partition), brief=True)
                if now.embedded_up_to >= min(wanted, now.newest_id) or now.encoder != encoder.name:
                    return now
                made = await encoder.encode([*waiting.values()], partition.owner or BATCHES, is_awaited=bool(at_most))
                up_to = max(waiting, default=now.newest_id)
                await self._database.transact(
                    partial(vectors.add, partition=now, up_to=up_to, ids=[*waiting], made=made), brief=True
                )


def _digest(text: str) -> bytes:
    return hashlib.blake2s(text.encode(errors="replace")).digest()


def _has_more_waiting(partition_id: int, count: int, connection: sa.Connection) -> bool:
    now = partitions.with_id(connection, partition_id)
    return bool(
        now and _WAITING.all(connection, partition_id=partition_id, after=now.embedded_up_to, offset=count, limit=1)
    )


def _next_batch(partition: Partition, connection: sa.Connection) -> tuple[Partition, dict[int, str]]:
    if now := partitions.with_id(connection, partition.id):
        rows = _WAITING.all(connection, partition_id=partition.id, after=now.embedded_up_to, offset=0, limit=_BATCH)
        return now, {entry_id: f"{name}: {text}" if name else text for entry_id, name, text in rows}
    return replace(partition, version=-1, newest_id=0, embedded_up_to=0, encoder=""), {}
