"""Spectral clustering of a locally scaled neighbour graph, at a cost linear in samples."""

import numpy as np
from scipy.sparse import csr_array

from tumordask.kernels.compiled import compiled
from tumordask.kernels.soft_kmeans import unit_columns
from tumordask.values.arrays import Array

MAX_ANCHORS = 500
_BLOCK_ROWS = 512


def graph_embedding(
    points: Array, dimensions: int, n_neighbours: int, rng: np.random.Generator
) -> Array:
    """Return the (dimensions, n) spectral embedding of (r, n) `points`.

    The graph joins a random set of anchors; any other sample sits among its nearest anchors.
    """
    n = points.shape[1]
    n_anchors = min(n, max(MAX_ANCHORS, 10 * dimensions))
    order = rng.permutation(n) if n_anchors < n else np.arange(n)
    rows = points.T[order]
    anchors, others = rows[:n_anchors], rows[n_anchors:]
    near, distance = nearest(anchors, anchors, min(n_neighbours + 1, n_anchors))
    graph = _affinities(near[:, 1:], distance[:, 1:], rng.uniform(0.3, 0.8))
    placed = unit_columns(_leading_vectors(graph, dimensions, rng).T).T
    if len(others):
        placed = np.vstack([placed, placed[nearest(others, anchors, 3)[0].T].sum(axis=0)])
    embedding = np.empty((dimensions, n), np.float32)
    embedding[:, order] = placed.T
    return unit_columns(embedding)


def nearest(queries: Array, anchors: Array, count: int) -> tuple[Array, Array]:
    """Return the positions of the `count` nearest anchors, nearest first, and their distances."""
    positions = np.empty((len(queries), count), np.int32)
    gaps = np.full((len(queries), count), np.inf, np.float32)
    half_squares = 0.5 * np.square(anchors).sum(axis=1)
    for start in range(0, len(queries), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        _keep_smallest(queries[block] @ anchors.T, half_squares, positions[block], gaps[block])
    squares = 2 * gaps + np.square(queries).sum(axis=1, keepdims=True)
    return positions, np.sqrt(np.maximum(squares, 0))


@compiled
def _keep_smallest(products: Array, half_squares: Array, positions: Array, gaps: Array) -> None:
    last = positions.shape[1] - 1
    for row in range(len(products)):
        worst = gaps[row, last]
        for anchor in range(products.shape[1]):
            gap = half_squares[anchor] - products[row, anchor]
            if gap < worst:
                slot = last
                while slot > 0 and gaps[row, slot - 1] > gap:
                    gaps[row, slot] = gaps[row, slot - 1]
                    positions[row, slot] = positions[row, slot - 1]
                    slot -= 1
                gaps[row, slot], positions[row, slot] = gap, anchor
                worst = gaps[row, last]


def _affinities(near: Array, distance: Array, width: float) -> csr_array:
    """Return the degree-normalised graph, each edge scaled by the density at its two ends."""
    n, count = near.shape
    reach = distance.mean(axis=1)
    scale = width * (reach[:, None] + reach[near] + distance) / 3 + 1e-12
    weights = np.exp(-distance / scale).ravel()
    graph = csr_array((weights, near.ravel(), np.arange(n + 1, dtype=np.int32) * count), (n, n))
    graph = graph.maximum(graph.T)
    inverse_root = graph.sum(axis=1) ** -0.5
    graph.data *= np.repeat(inverse_root, np.diff(graph.indptr)) * inverse_root[graph.indices]
    return graph


def _leading_vectors(graph: csr_array, count: int, rng: np.random.Generator) -> Array:
    """Return (n, count) leading eigenvectors, by Chebyshev-filtered subspace iteration.

    A member needs them only roughly, and a block of vectors cannot miss a repeated eigenvalue.
    """
    n = graph.shape[0]
    vectors = rng.standard_normal((n, min(n, count + 4)), np.float32)
    for _ in range(3):
        # The filter damps eigenvalues in -1..0.54, which 1.3 x + 0.3 maps onto -1..1.
        before, current = vectors, 1.3 * (graph @ vectors) + 0.3 * vectors
        for _ in range(6):
            before, current = current, 2.6 * (graph @ current) + 0.6 * current - before
        vectors = np.linalg.qr(current)[0]
    return vectors @ np.linalg.eigh(vectors.T @ (graph @ vectors))[1][:, -count:]
