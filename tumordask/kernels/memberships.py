"""Graded memberships, (k, n), for methods whose answer is only a label a sample."""

import numpy as np

from tumordask.kernels.soft_kmeans import one_hot, softmax
from tumordask.values.arrays import Array


def siding_with(labels: Array, membership: Array) -> Array:
    """Make each label the largest entry, only just, where `membership` prefers another cluster."""
    overruled = 0.49 * membership + 0.51 * one_hot(labels, len(membership))
    return np.where(membership.argmax(axis=0) == labels, membership, overruled)


def around_means(points: Array, labels: Array, k: int) -> Array:
    """Return the chances under round Gaussians at the clusters' means of (n, m) `points`.

    Their variance is measured along the lines between the means, as no other direction matters.
    """
    indicator = one_hot(labels, k)
    sizes = indicator.sum(axis=1, keepdims=True)
    shares = indicator / np.maximum(sizes, 1)
    means, present = shares @ points, sizes[:, 0] > 0
    offsets = means - means[present].mean(axis=0)
    scores = offsets @ points.T - np.vecdot(offsets, means - offsets / 2)[:, None]
    margins = (scores[labels, np.arange(len(labels))] - scores)[present].astype(np.float64)
    scatter = np.square(margins - (margins @ shares.T)[:, labels]).sum()
    variance = max(scatter / max(2 * margins.sum(), 1e-30), 1e-30)
    chances = np.zeros_like(indicator)
    chances[present] = softmax(-margins / variance)
    return chances
