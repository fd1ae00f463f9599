"""Spectral clustering of a locally scaled neighbour graph, at a cost linear in samples."""

import numpy as np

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
    near = near[:, 1:].copy()
    weights = _affinities(near, distance[:, 1:], rng.uniform(0.3, 0.8))
    placed = unit_columns(_leading_vectors(near, weights, dimensions, rng).T).T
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


def _affinities(near: Array, distance: Array, width: float) -> Array:
    """Return the degree-normalised weight of each edge, scaled by the density at its two ends.

    An edge counts in both directions, so that one between mutual neighbours counts twice.
    """
    reach = distance.mean(axis=1)
    weights = np.exp(-distance / (width * (reach[:, None] + reach[near] + distance) / 3 + 1e-12))
    degree = weights.sum(axis=1) + np.bincount(near.ravel(), weights.ravel(), len(near))
    inverse_root = degree.astype(np.float32) ** -0.5
    return weights * inverse_root[:, None] * inverse_root[near]


def _leading_vectors(near: Array, weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Return (n, count) leading eigenvectors, by Chebyshev-filtered subspace iteration.

    A member needs them only roughly, and a block of vectors cannot miss a repeated eigenvalue.
    """
    n = len(near)
    width = (count + 11) // 8 * 8  # at least four spare, and whole vector registers
    vectors = rng.standard_normal((n, min(n, width)), np.float32)
    for _ in range(3):
        vectors = np.linalg.qr(_filtered(near, weights, vectors, 6))[0]
    return vectors @ np.linalg.eigh(vectors.T @ _filtered(near, weights, vectors, 1))[1][:, -count:]


@compiled
def _filtered(near: Array, weights: Array, vectors: Array, degree: int) -> Array:
    """Damp the graph's eigenvalues in -1..0.54, which 1.3 x + 0.3 maps onto -1..1."""
    (n, width), before, current = vectors.shape, np.zeros_like(vectors), vectors.copy()
    for step in range(degree):
        twice = np.float32(2 if step else 1)
        for i in range(n):
            for d in range(width):
                before[i, d] = twice * np.float32(0.3) * current[i, d] - before[i, d]
        for i in range(n):
            for edge in range(near.shape[1]):
                j, weight = np.uint64(near[i, edge]), twice * np.float32(1.3) * weights[i, edge]
                for d in range(width):
                    before[i, d] += weight * current[j, d]
                for d in range(width):
                    before[j, d] += weight * current[i, d]
        before, current = current, before
    return current
