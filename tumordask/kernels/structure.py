"""Signs of clusters among principal scores, (r, n), of a few hundred samples."""

import numpy as np
from scipy.linalg import eigh

from tumordask.kernels.neighbours import nearest
from tumordask.kernels.soft_kmeans import soft_kmeans, unit_columns
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

_NEIGHBOURS = 7


def without_outliers(scores: Array, rank: int) -> tuple[Array, Array]:
    """Return the positions of the ordinary samples, and their scores on up to `rank` new axes.

    An outlier is far from all others, or has a component nearly to itself.
    """
    reach = nearest(scores.T, scores.T, 3)[1][:, -1]
    kept = np.flatnonzero(reach <= max(2 * np.median(reach), np.quantile(reach, 0.9)))
    for _ in range(2):
        leverage = np.square(_principal(scores[:, kept], rank)[0]).sum(axis=0)
        limit = min(0.9, 5 * np.median(leverage))
        kept = kept[leverage <= max(limit, np.quantile(leverage, 0.9))]
    directions, lengths = _principal(scores[:, kept], rank)
    return kept, (directions * lengths[:, None]).astype(np.float32)


def _principal(scores: Array, rank: int) -> tuple[Array, Array]:
    centred = scores - scores.mean(axis=1, keepdims=True, dtype=float)
    squares, axes = np.linalg.eigh(centred @ centred.T)
    strong = np.flatnonzero(squares > 1e-8 * squares[-1] + 1e-20)[::-1][:rank]
    lengths = np.sqrt(squares[strong])
    return (axes[:, strong] / lengths).T @ centred, lengths


def structureless_like(scores: Array, count: int, rng: np.random.Generator) -> Array:
    """Return (count, r, n) Gaussian scores with exactly the covariance of `scores`."""
    noise = rng.standard_normal((count, *scores.T.shape), np.float32)
    directions = np.linalg.qr(noise - noise.mean(axis=1, keepdims=True))[0]
    return (directions * np.linalg.norm(scores, axis=1)).swapaxes(1, 2)


def silhouettes(sets: Array, most: int, rng: np.random.Generator) -> Array:
    """Return the (most - 1, sets) mean silhouettes of k-means with k = 2..`most`.

    Samples are scaled to one length, so that heavy tails do not pass for clusters.
    """
    points, n = unit_columns(sets), sets.shape[2]
    found = [soft_kmeans(points, k, Prior.empty(n), 100, rng)[0] for k in range(2, most + 1)]
    members = np.stack([belief.argmax(axis=1) for belief in found], axis=1)
    return np.column_stack([mean_silhouettes(*each) for each in zip(points, members, strict=True)])


def mean_silhouettes(points: Array, partitions: Array) -> Array:
    """Return the mean silhouette of each row of `partitions`, for (r, n) points of length 1."""
    distances = np.sqrt(np.maximum(2 - 2 * points.T @ points, 0))
    own = partitions[:, None] == np.arange(partitions.max() + 1)[:, None]
    sizes = own.sum(axis=2, keepdims=True, dtype=np.float32)
    totals = (own.reshape(-1, len(distances)).astype(np.float32) @ distances).reshape(own.shape)
    means = totals / np.maximum(sizes - own, 1)
    inside, outside = (means * own).sum(axis=1), np.where(own | (sizes == 0), 2, means).min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-9)
    return np.where((own * sizes).sum(axis=1) > 1, widths, 0).mean(axis=1)


def neighbour_spectrum(scores: Array, count: int) -> tuple[Array, Array]:
    """Return the lowest eigenvalues and (count, n) vectors of a locally scaled neighbour graph."""
    n = scores.shape[1]
    near, distance = nearest(scores.T, scores.T, _NEIGHBOURS + 1)
    reach = distance[:, -1] + 1e-3 * distance.mean() + 1e-12
    graph = np.zeros((n, n), np.float32)
    weights = np.exp(-np.minimum(distance**2 / (reach[:, None] * reach[near]), 20))
    graph[np.arange(n)[:, None], near] = weights
    np.fill_diagonal(graph, 0)
    graph = np.maximum(graph, graph.T)
    scale = graph.sum(axis=1) ** -0.5
    values, vectors = eigh(graph * scale * scale[:, None], subset_by_index=(n - count, n - 1))
    return np.maximum(1 - values[::-1], 0), vectors.T[::-1]
