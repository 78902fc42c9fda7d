import numpy as np
import pytest

from kibitz.retrieval.index.vector_cache import VectorCache
from kibitz.retrieval.tables import metadata
from kibitz.shared.database import open_database
from kibitz.shared.settings import Settings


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
