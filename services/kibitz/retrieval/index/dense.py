"""Search by meaning, on FAISS."""

import faiss
import numpy as np
from numpy.typing import NDArray

_ADD_BATCH = 20_000


class DenseIndex:
    """Exact: a graph index loses most of its results once a filter allows few rows."""

    def __init__(self, vectors: NDArray[np.float16]) -> None:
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
        selector = None if allowed is None else faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))
        rows: NDArray[np.intp] = self._index.search(vector[None], count, params=faiss.SearchParameters(sel=selector))[1]
        return rows[rows >= 0]

    def vectors(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        faiss.omp_set_num_threads(1)
        return np.asarray(self._index.reconstruct_batch(rows), dtype=np.float32)
