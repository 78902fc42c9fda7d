import math
import os
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.typing import NDArray

from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.models import index_cache as cache
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.index_cache import IndexCache, IndexFolder
from kibitz.shared.platform.array_serialization import Stored

ENCODER = SimpleNamespace(name="small", dimensions=2)
GIVEN = {Encoder: ENCODER}


@dataclass
class Words(Stored):
    counts: Counter[str]
    most: float


@dataclass
class Index(Stored):
    rows: NDArray[np.int64]
    words: Words
    same_words: Words
    encoder: Encoder


def build():
    words = Words(Counter(año=2), math.inf)
    return Index(np.arange(3000), words, words, ENCODER)


def is_whole(index):
    return index.rows.tolist() == list(range(3000)) and index.words == build().words


def test_what_was_kept_comes_back_with_its_types_and_what_is_given(tmp_path):
    IndexFolder(tmp_path / "a").save(build(), GIVEN)
    index = IndexFolder(tmp_path / "a").load_or_build(Index, pytest.fail, {Encoder: "another"})
    assert is_whole(index)
    assert (index.words.counts["unheard"], index.encoder) == (0, "another")
    assert index.same_words is index.words


def test_a_file_damaged_anywhere_is_built_again(tmp_path):
    derived = IndexFolder(tmp_path / "a")
    derived.save(build(), GIVEN)
    (file,) = derived.folder.iterdir()
    good = file.read_bytes()
    places = [*range(0, 200, 5), 9000, *range(len(good) - 1200, len(good), 23)]
    for damaged in [b"", good[:-30], *(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in places)]:
        file.write_bytes(damaged)
        assert is_whole(derived.load_or_build(Index, build, GIVEN))
    assert is_whole(derived.load(Index, GIVEN))


def test_a_pickle_is_never_opened(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    np.savez(tmp_path / "Index.npz", **{"0.rows": np.array([Trap()])})
    assert IndexFolder(tmp_path).load(Index, GIVEN) is None
    assert not (tmp_path / "sprung").exists()


def test_a_folder_that_cannot_be_written_costs_only_a_warning(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert is_whole(IndexFolder(tmp_path / "file" / "a").load_or_build(Index, build, GIVEN))
    assert "cannot be kept" in caplog.text


def test_an_attribute_with_no_annotation_is_not_silently_lost(tmp_path):
    index = build()
    index.extra = 1
    with pytest.raises(TypeError, match="extra"):
        IndexFolder(tmp_path / "a").save(index, GIVEN)


def folder(data_dir, encoder=ENCODER, name="shop", rows="1", **agent):
    agent = Agent(name=name, catalog=CatalogSpec(reviews_blob=rows), **agent)
    return IndexCache(data_dir, "kibitz.retrieval").of(agent, encoder, "").folder


def test_other_rows_language_encoder_or_code_never_find_an_old_index(tmp_path, monkeypatch):
    assert folder(tmp_path, prompt="Be brief.") == folder(tmp_path)
    other_encoder = SimpleNamespace(name="large", dimensions=2)
    folders = [
        folder(tmp_path, **change) for change in ({}, {"rows": "2"}, {"language": "es"}, {"encoder": other_encoder})
    ]
    monkeypatch.setattr(cache, "source_digest", lambda package: "a later release")
    assert len({*folders, folder(tmp_path)}) == 5


def test_an_agent_keeps_two_versions_and_none_that_is_long_unused(tmp_path):
    abandoned, others = folder(tmp_path, name="gone"), folder(tmp_path, name="other")
    versions = [folder(tmp_path, rows=rows) for rows in "123"]
    for age, each in [(40 * 86_400, abandoned), (50, others), *zip((30, 20, 10), versions, strict=True)]:
        IndexFolder(each).save(build(), GIVEN)
        os.utime(each, (0, each.stat().st_mtime - age))
    assert set(others.parent.iterdir()) == {others, *versions[1:]}
