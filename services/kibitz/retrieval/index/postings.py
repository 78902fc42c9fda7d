"""Which rows have which terms."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kibitz.shared.platform.array_serialization import Stored


class TermLists:
    """Each row's terms, gathered as numbers, which take a twentieth of the memory."""

    def __init__(self, rows: Iterable[list[str]] = ()) -> None:
        self.number_of: dict[str, int] = {}
        self.numbers = array("i")
        self.lengths = array("i")
        for terms in rows:
            self.append(terms)

    def append(self, terms: list[str]) -> None:
        self.numbers.extend([self.number_of.setdefault(term, len(self.number_of)) for term in terms])
        self.lengths.append(len(terms))

    def extend(self, more: "TermLists") -> None:
        own = np.array([self.number_of.setdefault(term, len(self.number_of)) for term in more.number_of], np.intc)
        self.numbers.frombytes(own[np.array(more.numbers, np.intc)].tobytes())
        self.lengths.extend(more.lengths)


class Postings(Stored):
    """`rows` and `counts` are in order of term, and then of row."""

    size: int
    rows: NDArray[np.int32]
    counts: NDArray[np.uint16]
    _number_of: dict[str, int]
    _starts: NDArray[np.intp]

    def __init__(self, lists: TermLists) -> None:
        self.size = size = len(lists.lengths)
        self._number_of = lists.number_of
        pairs = np.array(lists.numbers, np.int64) * size
        pairs += np.repeat(np.arange(size, dtype=np.int32), lists.lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        self.rows = (pairs % max(size, 1)).astype(np.int32)
        self.counts = counts.astype(np.uint16)
        self._starts = np.searchsorted(pairs, np.arange(len(self._number_of) + 1) * size)

    def terms(self) -> tuple[Iterable[str], NDArray[np.intp]]:
        """In order, with the length of each one's span."""
        return self._number_of, np.diff(self._starts)

    def span(self, term: str) -> slice:
        number = self._number_of.get(term)
        return slice(0, 0) if number is None else slice(*self._starts[number : number + 2])

    def places(self, term: str, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each of the rows, its place in the term's span, or -1 if it lacks the term."""
        own = self.rows[self.span(term)]
        if not len(own):
            return np.full(len(rows), -1)
        places = np.searchsorted(own, rows.astype(np.int32)).clip(max=len(own) - 1)
        return np.where(own[places] == rows, places, -1)

    def having(self, terms: Iterable[str], rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """For each of the rows, or else for every row, whether it has any of the terms."""
        mask = np.zeros(self.size if rows is None else len(rows), dtype=np.bool_)
        for term in terms:
            mask[self.rows[self.span(term)] if rows is None else self.places(term, rows) >= 0] = True
        return mask


def members(starts: NDArray[np.intp], groups: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Group `g` has the places from `starts[g]` to `starts[g + 1]`. Gives those of some groups, and whose each is."""
    sizes = starts[groups + 1] - starts[groups]
    owners = np.repeat(np.arange(len(groups)), sizes)
    return np.arange(len(owners)) + (starts[groups] - np.cumsum(sizes) + sizes)[owners], owners
