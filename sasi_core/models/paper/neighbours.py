"""Exact k nearest neighbours, most of them ruled out by a cheap lower bound on the distance."""

import numpy as np

from sasi_core.kernels.compiling import inlined, kernel

_DIMENSIONS = 46
# Float32 rounding may only ever loosen the bound: this is far above its relative error.
_SLACK = 1e-4
_FAR = np.iinfo(np.int64).max
_STRIPS = 128


class Neighbours:
    """Searches integer vectors. A match shares a non-zero among the first `shared` features.

    A vector is summarised by its leading principal components and the length of what is left.
    The distance of two summaries never exceeds that of their vectors, so only the few whose
    summaries are close need an exact distance, and rounding in BLAS cannot change the answer.
    """

    def __init__(self, vectors: np.ndarray, k: int, shared: int) -> None:
        self._vectors, self._k, self._shared = np.array(vectors, np.int16), k, shared
        self._centre = vectors.mean(axis=0).astype(np.float32)
        centred = vectors.astype(np.float32) - self._centre
        axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))[1]
        self._axes = np.ascontiguousarray(axes[:, -_DIMENSIONS:], np.float32)
        summaries, lengths = self._summarise(vectors)
        # |q - t|² = |q|² + (|t|² - 2 q·t): a product with these columns gives the bracket.
        bracket = np.column_stack([-2 * summaries, lengths * (1 - _SLACK)])
        padding = np.zeros((-len(vectors) % _STRIPS, bracket.shape[1]))
        padding[:, -1] = np.finfo(np.float32).max
        self._brackets = np.ascontiguousarray(np.vstack([bracket, padding]).T, np.float32)

    def _summarise(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = vectors.astype(np.float32)
        centred -= self._centre
        components = centred @ self._axes
        lengths = np.einsum("ij,ij->i", centred, centred)
        centred -= components @ self._axes.T
        rest = np.sqrt(np.einsum("ij,ij->i", centred, centred))
        return np.column_stack([components, rest]), lengths

    def nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices, nearest and then earliest first, padded with -1; and squared distances."""
        summaries, lengths = self._summarise(queries)
        bounds = np.column_stack([summaries, np.ones_like(lengths)]) @ self._brackets
        found = np.full((len(queries), self._k), -1)
        distances = np.full(found.shape, _FAR)
        lowest = bounds.reshape(len(queries), -1, _STRIPS).min(axis=1)
        order = np.argsort(lowest, axis=1)
        _search(
            queries,
            self._vectors,
            self._shared,
            bounds,
            lowest,
            order,
            lengths.astype(np.float64) * (1 - _SLACK) - 1,
            found,
            distances,
        )
        return found, distances


@inlined
def _distance(queries: np.ndarray, query: int, vectors: np.ndarray, vector: int) -> np.int64:
    total = np.int32(0)
    for feature in range(queries.shape[1]):
        gap = np.int32(np.int16(queries[query, feature] - vectors[vector, feature]))
        total = np.int32(total + np.int32(gap * gap))
    return np.int64(np.uint32(total))


@inlined
def _overlap(queries: np.ndarray, query: int, vectors: np.ndarray, vector: int, size: int) -> bool:
    for feature in range(size):
        if queries[query, feature] and vectors[vector, feature]:
            return True
    return size == 0


@kernel
def _search(
    queries: np.ndarray,
    vectors: np.ndarray,
    shared: int,
    bounds: np.ndarray,
    lowest: np.ndarray,
    order: np.ndarray,
    own_terms: np.ndarray,
    found: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Vector v is in strip v % `_STRIPS`. Strips are visited by their lowest bound."""
    last = found.shape[1] - 1
    for query in range(len(queries)):
        if not _overlap(queries, query, queries, query, shared):
            continue
        limit = np.inf
        for rank in range(_STRIPS):
            strip = order[query, rank]
            if lowest[query, strip] > limit:
                break
            for vector in range(strip, len(vectors), _STRIPS):
                if bounds[query, np.uint64(vector)] > limit:
                    continue
                entry = (_distance(queries, query, vectors, vector), vector)
                if entry > (distances[query, last], found[query, last]):
                    continue
                if not _overlap(queries, query, vectors, vector, shared):
                    continue
                place = last
                while place and entry < (distances[query, place - 1], found[query, place - 1]):
                    distances[query, place] = distances[query, place - 1]
                    found[query, place] = found[query, place - 1]
                    place -= 1
                distances[query, place], found[query, place] = entry
                limit = distances[query, last] - own_terms[query]
