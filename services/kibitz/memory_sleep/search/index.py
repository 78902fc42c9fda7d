"""The in-memory index of one partition: terms, speakers, dates and binary vectors. It holds no text."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from kibitz.memory_sleep.search.query import MemoryQuery
from kibitz.memory_sleep.store.vectors import signs_of
from kibitz.shared.language.text import Language, words
from kibitz.shared.models.encoders.encoder import Vectors

SMALL_PARTITION = 3000
"""Searching so many entries takes less than handing the work to a thread."""
_PAUSE_SECONDS = 3600
# People tell of a day for a few days after it.
_TOLD_WITHIN_DAYS = 3
_LAST_DATE = 2**35


class IndexedRow(NamedTuple):
    id: int
    user_id: str
    speaker_name: str
    text: str
    said_at: float
    room_id: int | None


@dataclass(frozen=True)
class QueryFeatures:
    """The ranking features of a query. Each array has a value for every entry."""

    ids: NDArray[np.int64]
    session: NDArray[np.int32]
    """Messages that follow each other in one room with no long pause have the same number."""
    asks: NDArray[np.bool_]
    by_named: NDArray[np.bool_]
    in_month: NDArray[np.bool_]
    on_day: NDArray[np.bool_]
    postings: dict[str, NDArray[np.int32]]


class PartitionIndex:
    """Safe to use from several threads."""

    def __init__(self, language: Language, zone: ZoneInfo) -> None:
        self.read_up_to = 0
        self.signs_up_to = 0
        self._language, self._zone = language, zone
        self._lock = threading.Lock()
        self._ids = array("q")
        self._stretch, self._speaker, self._date = array("i"), array("i"), array("i")
        self._asks = array("b")
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._speakers: dict[str, int] = {}
        self._speakers_by_name: dict[str, set[int]] = {}
        self._last_said: tuple[int | None, float] = (None, 0)
        self._signs: Any = None

    def __len__(self) -> int:
        return len(self._ids)

    def is_name(self, word: str) -> bool:
        return word in self._speakers_by_name

    def extend(self, rows: Iterable[IndexedRow]) -> None:
        with self._lock:
            for row in rows:
                if row.id > self.read_up_to:
                    self._append(row)
                    self.read_up_to = row.id

    def _append(self, row: IndexedRow) -> None:
        for term in set(self._language.terms(row.text)):
            self._postings[term].append(len(self._ids))
        speaker = self._speakers.setdefault(row.user_id, len(self._speakers))
        for name in words(row.speaker_name or row.user_id)[:1]:
            if name not in self._language.stop_words:
                self._speakers_by_name.setdefault(name, set()).add(speaker)
        room_id, said_at = self._last_said
        goes_on = row.room_id is not None and row.room_id == room_id and abs(row.said_at - said_at) < _PAUSE_SECONDS
        self._stretch.append(self._stretch[-1] if goes_on else len(self._ids))
        self._last_said = row.room_id, row.said_at
        date = datetime.fromtimestamp(min(max(row.said_at, 0), _LAST_DATE), self._zone)
        self._date.append(date.year * 10_000 + date.month * 100 + date.day)
        self._speaker.append(speaker)
        self._asks.append(row.text.rstrip().endswith("?"))
        self._ids.append(row.id)

    def extend_signs(self, rows: Sequence[tuple[int, bytes]]) -> None:
        with self._lock:
            if new := [row for row in rows if row[0] > self.signs_up_to]:
                import faiss  # Slow to import, and not needed until something is recalled.

                ids, signs = zip(*new, strict=True)
                self._signs = self._signs or faiss.IndexBinaryIDMap(faiss.IndexBinaryFlat(8 * len(signs[0])))
                self._signs.add_with_ids(np.frombuffer(b"".join(signs), np.uint8).reshape(len(ids), -1), np.array(ids))
                self.signs_up_to = ids[-1]

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        """Ids, by the signs of their vectors."""
        with self._lock:
            if self._signs is None:
                return []
            import faiss

            # FAISS would start a pool of threads for each of ours, and searches already run side by side.
            faiss.omp_set_num_threads(1)
            return [each for each in self._signs.search(signs_of(vector)[None], count)[1][0].tolist() if each >= 0]

    def features(self, query: MemoryQuery) -> QueryFeatures:
        with self._lock:
            named = np.zeros(len(self._speakers), bool)
            named[[speaker for name in query.names for speaker in self._speakers_by_name.get(name, ())]] = True
            if query.asker in self._speakers and not query.names:
                named[self._speakers[query.asker]] = True
            in_month = on_day = np.zeros(len(self), bool)
            if period := query.period:
                month, day = np.divmod(np.array(self._date), 100)
                in_month = month == period.year * 100 + period.month if period.year else month % 100 == period.month
                if period.day:
                    on_day = in_month & (period.day <= day) & (day <= period.day + _TOLD_WITHIN_DAYS)
            return QueryFeatures(
                np.array(self._ids),
                np.array(self._stretch),
                np.array(self._asks, bool),
                named[np.array(self._speaker)],
                in_month,
                on_day,
                {term: np.array(self._postings.get(term, ()), np.int32) for term in query.terms},
            )
