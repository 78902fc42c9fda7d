import asyncio
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import sqlalchemy as sa

from kibitz.retrieval.index import vector_cache
from kibitz.retrieval.index.vector_cache import VectorCache, digest_of
from kibitz.retrieval.tables import embedding_claims, metadata
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.settings import Settings


class CountingEncoder:
    dimensions = 2

    def __init__(self, name="counting", fails_after=None):
        self.name = name
        self.seen = []
        self._fails_after = fails_after

    def encode(self, texts):
        if self._fails_after is not None and len(self.seen) >= self._fails_after:
            raise ConnectionError
        self.seen += texts
        return np.array([[len(text), 0.1] for text in texts], dtype=np.float32)


@pytest.fixture
async def database(tmp_path):
    async with open_database(Settings(database_url=f"sqlite:///{tmp_path / 'cache.db'}")) as opened:
        await opened.transact(metadata.create_all)
        yield opened


async def embed(database, encoder, texts, report=lambda progress: None):
    return await VectorCache(encoder, database, report).vectors(texts, "Indexing")


async def test_only_new_text_is_embedded_and_rows_keep_their_order(database):
    cold = await embed(database, CountingEncoder(), ["three", "a", "three"])
    encoder = CountingEncoder()
    warm = await embed(database, encoder, ["three", "a", "Thrée", "to"])
    assert encoder.seen == ["to"]
    assert warm[:, 0].tolist() == [5, 1, 5, 2]
    assert (warm[:3] == cold).all()


async def test_another_encoder_shares_nothing(database):
    await embed(database, CountingEncoder(), ["a"])
    other = CountingEncoder("other")
    await embed(database, other, ["a"])
    assert other.seen == ["a"]


async def test_an_interrupted_run_keeps_its_batches_and_the_next_reports_the_rest(database):
    texts = [f"text {number}" for number in range(700)]
    failing, resumed, reports = CountingEncoder(fails_after=1), CountingEncoder(), []
    with pytest.raises(ConnectionError):
        await embed(database, failing, texts)
    await embed(database, resumed, texts, reports.append)
    assert failing.seen
    assert sorted(failing.seen + resumed.seen) == sorted(texts)
    assert (reports[0].done, reports[-1].done, reports[-1].total) == (0, len(resumed.seen), len(resumed.seen))


class HeldEncoder(CountingEncoder):
    def __init__(self):
        super().__init__()
        self.began, self.may_end = threading.Event(), threading.Event()

    def encode(self, texts):
        self.began.set()
        self.may_end.wait(30)
        return super().encode(texts)


@pytest.fixture
async def replicas(storage):
    async with open_database(Settings(**storage)) as first, open_database(Settings(**storage)) as second:
        await first.transact(metadata.create_all)
        yield first, second


TEXTS = [f"text {number}" for number in range(700)]
LENGTHS = [len(text) for text in TEXTS]


async def test_replicas_that_start_together_embed_each_text_once(replicas):
    encoders = [CountingEncoder(), CountingEncoder()]
    first, second = await asyncio.gather(
        embed(replicas[0], encoders[0], TEXTS), embed(replicas[1], encoders[1], [*TEXTS[50:], "one more"])
    )
    assert sorted(encoders[0].seen + encoders[1].seen) == sorted([*TEXTS, "one more"])
    assert first[:, 0].tolist() == LENGTHS
    assert (second[:-1] == first[50:]).all()


async def test_a_slow_replica_keeps_its_batch_past_the_lease_while_the_other_does_the_rest(replicas, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(vector_cache, "time", SimpleNamespace(time=lambda: now[0]))
    slow, quick = HeldEncoder(), CountingEncoder()
    slowly = asyncio.create_task(VectorCache(slow, replicas[0], lambda progress: None, 0.06).vectors(TEXTS, ""))
    await asyncio.to_thread(slow.began.wait)
    now[0] = 100
    while await replicas[1].read(lambda db: db.scalar(sa.select(sa.func.min(embedding_claims.c.lapses_at)))) < 100:
        pass
    reports = asyncio.Queue()
    quickly = asyncio.create_task(embed(replicas[1], quick, TEXTS, reports.put_nowait))
    while (await reports.get()).done < len(TEXTS) - 256:
        pass
    slow.may_end.set()
    assert (await slowly == await quickly).all()
    assert sorted(slow.seen + quick.seen) == sorted(TEXTS)


async def test_the_texts_of_a_replica_that_died_are_taken_over(replicas):
    await replicas[0].transact(
        partial(vector_cache.EmbeddingClaims("counting", 0.3).take, list(map(digest_of, TEXTS[:9])))
    )
    survivor = CountingEncoder()
    assert (await embed(replicas[1], survivor, TEXTS))[:, 0].tolist() == LENGTHS
    assert sorted(survivor.seen) == sorted(TEXTS)


async def test_a_replica_that_is_stopped_lets_go_of_its_batch(database):
    held = HeldEncoder()
    embedding = asyncio.create_task(embed(database, held, TEXTS))
    await asyncio.to_thread(held.began.wait)
    embedding.cancel()
    await asyncio.wait([embedding])
    held.may_end.set()
    assert not await database.read(lambda connection: connection.execute(embedding_claims.select()).all())
