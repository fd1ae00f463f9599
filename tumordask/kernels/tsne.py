"""Exact t-SNE (van der Maaten and Hinton 2008) of up to a few thousand points.

A small cohort is laid out in less time than it takes to import scikit-learn's.
"""

import numpy as np

from tumordask.values.arrays import Array

_PERPLEXITY = 30
_STEPS, _EARLY_STEPS, _EXAGGERATION = 250, 60, 6


def tsne(scores: Array) -> Array:
    """Return (n, 2) positions for (n, d) principal components, starting from the first two."""
    n = len(scores)
    affinities = _affinities(scores)
    points = (1e-2 * scores[:, :2] / (scores[:, 0].std() or 1)).astype(np.float32)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    buffers = np.empty((2, n, n), np.float32)
    for step in range(_STEPS):
        pull, momentum = (_EXAGGERATION, 0.5) if step < _EARLY_STEPS else (1, 0.8)
        gradient = _gradient(points, affinities, pull, *buffers)
        gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = momentum * velocity - n / _EXAGGERATION * gains * gradient
        points += velocity
    return points


def _affinities(scores: Array) -> Array:
    """Return the symmetric chances of being neighbours, each point's at the same perplexity."""
    n, norms = len(scores), (scores**2).sum(axis=1)
    distances = norms[:, None] + norms - 2 * scores @ scores.T
    np.fill_diagonal(distances, np.inf)
    count = min(3 * _PERPLEXITY, n - 1)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    gaps = np.take_along_axis(distances, nearest, axis=1)
    gaps -= gaps.min(axis=1, keepdims=True)
    log_precision = -np.log(gaps.mean(axis=1, keepdims=True) + 1e-30)
    for stride in 8 / 2.0 ** np.arange(16):  # bisection
        chances = np.exp(-np.minimum(np.exp(log_precision) * gaps, 40))
        chances /= chances.sum(axis=1, keepdims=True)
        entropy = -(chances * np.log(chances)).sum(axis=1, keepdims=True)
        log_precision += stride * np.sign(entropy - np.log(count / 3))
    affinities = np.zeros((n, n), np.float32)
    np.put_along_axis(affinities, nearest, chances / (2 * n), axis=1)
    return affinities + affinities.T


def _gradient(points: Array, affinities: Array, pull: int, kernel: Array, forces: Array) -> Array:
    """Return a quarter of the gradient of the divergence. The last two arguments are scratch."""
    norms, ones = (points**2).sum(axis=1, keepdims=True), np.ones_like(points[:, :1])
    np.matmul(np.hstack([points, norms + 1, ones]), np.hstack([-2 * points, ones, norms]).T, kernel)
    np.reciprocal(kernel, kernel)
    np.fill_diagonal(kernel, 0)
    np.multiply(kernel, -1 / (pull * (kernel @ ones).sum()), forces)
    forces += affinities
    forces *= kernel
    sums = forces @ np.hstack([points, ones])
    return pull * (sums[:, 2:] * points - sums[:, :2])
