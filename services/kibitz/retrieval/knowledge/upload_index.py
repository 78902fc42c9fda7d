"""An upload's sections and the index of their words, in parts, so that a search loads only a few."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from kibitz.retrieval.index.keywords import KeywordIndex, TermLists
from kibitz.retrieval.knowledge.logs import errors_in
from kibitz.shared.agents.knowledge import pack_sections
from kibitz.shared.formats.documents.sections import read_sections
from kibitz.shared.language.text import language

SECTIONS_A_BLOCK = 32
_POSTINGS_A_SHARD = 16_384

TermPostings = tuple[NDArray[np.uint32], NDArray[np.uint32]]
"""The sections that have a term, and its BM25 saturation in each, in hundredths."""


@dataclass(frozen=True)
class UploadIndex:
    sections: int
    blocks: list[bytes]
    shards: list[bytes]


def term_key(term: str) -> int:
    """A term is in the shard numbered `key % shards`."""
    return zlib.crc32(term.encode())


def index_upload(name: str, language_code: str, content: BytesIO) -> UploadIndex:
    sections, _ = read_sections(name, content.getvalue(), name)
    sections = [*errors_in(sections), *sections]
    terms_of = language(language_code).terms
    blocks = [pack_sections(sections[at : at + SECTIONS_A_BLOCK]) for at in range(0, len(sections), SECTIONS_A_BLOCK)]
    keywords = KeywordIndex(TermLists(terms_of(section.searched_text) for section in sections))
    terms, sizes = keywords.postings.terms()
    keys = np.repeat(np.fromiter(map(term_key, terms), np.uint32, len(sizes)), sizes)
    columns = np.array([keys, keywords.postings.rows, np.rint(100 * keywords.saturations)], "<u4")
    count = 1 + len(keys) // _POSTINGS_A_SHARD
    shard_of = keys % count
    shards = [zlib.compress(columns[:, shard_of == number].tobytes(), 1) for number in range(count)]
    return UploadIndex(len(sections), blocks, shards)


def postings_in(shard: bytes, keys: Sequence[int]) -> dict[int, TermPostings]:
    all_keys, rows, saturations = np.frombuffer(zlib.decompress(shard), "<u4").reshape(3, -1)
    return {key: (rows[own], saturations[own]) for key in keys if (own := all_keys == key).any()}
