"""Search by meaning, on FAISS."""

import faiss
import numpy as np
from numpy.typing import NDArray

from kibitz.shared.encoders.encoder import unit_rows

_ADD_BATCH = 20_000


def mean_by_group(
    vectors: NDArray[np.float16], weights: NDArray[np.int16], group: NDArray[np.intp], groups: int
) -> NDArray[np.float16]:
    """A unit vector for each group. `group` is sorted, and a group with no rows gets zeros."""
    means = np.zeros((groups, vectors.shape[1]), dtype=np.float16)
    for first in range(0, groups, _ADD_BATCH):
        rows = slice(*np.searchsorted(group, [first, first + _ADD_BATCH]))
        present, starts = np.unique(group[rows], return_index=True)
        if len(present):
            means[present] = unit_rows(np.add.reduceat(vectors[rows] * weights[rows, None].astype(np.float32), starts))
    return means


class DenseIndex:
    """Exact: a graph index loses most of its results once a filter allows few rows."""

    def __init__(self, vectors: NDArray[np.float16], unrelated: float) -> None:
        """`unrelated` is the cosine that the encoder gives to texts that have nothing in common."""
        self._unrelated = unrelated
        faiss.omp_set_num_threads(1)
        self._index = faiss.IndexScalarQuantizer(
            vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        for start in range(0, len(vectors), _ADD_BATCH):
            self._index.add(vectors[start : start + _ADD_BATCH])

    def nearest(
        self, vector: NDArray[np.float32], count: int, allowed: NDArray[np.bool_] | None = None
    ) -> NDArray[np.intp]:
        """Rows, the nearest first."""
        # FAISS would start a pool of threads for each of ours, and searches already run side by side.
        faiss.omp_set_num_threads(1)
        parameters = None
        if allowed is not None:
            # The type stubs of FAISS lack these forms, which keep their arguments alive.
            selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))  # type: ignore[call-arg, arg-type]
            parameters = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]
        rows: NDArray[np.intp] = self._index.search(vector[None], count, params=parameters)[1]
        return rows[rows >= 0]

    def similarity(self, vector: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """From 0 for unrelated to 1 for the same, whatever the encoder."""
        return np.asarray((self.vectors(rows) @ vector - self._unrelated) / (1 - self._unrelated), dtype=np.float32)

    def vectors(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        faiss.omp_set_num_threads(1)
        return np.asarray(self._index.reconstruct_batch(rows), dtype=np.float32)
