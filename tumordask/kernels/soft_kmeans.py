"""Soft k-means under pairs and labels, for several members at once.

Arrays are (members, dimensions or clusters, samples).
"""

import numpy as np

from tumordask.kernels.messages import PairMessages
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

LABEL_COST = 8.0  # in nats: expression must be 3,000 times surer than the label to overrule it
FIRST_ERROR_RATE = 0.05


def softmax(scores: Array) -> Array:
    """Turn log-odds into chances along the axis of the clusters."""
    chances = scores - scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(chances, -30, out=chances), out=chances)
    chances /= chances.sum(axis=-2, keepdims=True)
    return chances


def label_costs(labels: Array, k: int) -> Array:
    """Return the (k, n) cost of putting a labelled sample outside its class."""
    return np.float32(LABEL_COST) * ((labels >= 0) & (labels != np.arange(k)[:, None]))


def one_hot(labels: Array, k: int) -> Array:
    """Return the (k, n) float32 indicator of `labels`."""
    return (labels == np.arange(k)[:, None]).astype(np.float32)


def unit_columns(points: Array) -> Array:
    """Scale each sample to length 1."""
    return points / np.sqrt(np.square(points).sum(axis=-2, keepdims=True) + 1e-20)


def closeness(points: Array, centres: Array) -> Array:
    """Return minus half the squared distances to the centres, plus half the points' own squares."""
    products = centres @ points
    products -= 0.5 * np.square(centres).sum(axis=-1, keepdims=True)
    return products


def weighted_means(points: Array, belief: Array) -> Array:
    """Return the (..., k, d) centre of each cluster."""
    return belief @ points.swapaxes(-1, -2) / (belief.sum(axis=-1, keepdims=True) + 1e-9)


def soft_kmeans(
    points: Array, k: int, prior: Prior, sharpness: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return each member's (k, n) beliefs, and its mean squared distance to the centres.

    `sharpness` is the precision of a cluster, in units of that mean squared distance.
    """
    half_squares = 0.5 * np.square(points).sum(axis=1)
    centres = _seed_centres(points, half_squares, k, prior, rng)
    messages = PairMessages(prior.pairs, prior.same, len(points), k)
    costs, error_rate = label_costs(prior.labels, k), np.full(len(points), FIRST_ERROR_RATE)
    total = half_squares.mean(axis=1)
    belief = np.zeros((), np.float32)
    for step in range(8):
        near = closeness(points, centres)
        spread = 2 * (1.001 * total - near.max(axis=1).mean(axis=1)) + 1e-20
        local = softmax(near * (sharpness / spread)[:, None, None] - costs)
        update = messages.beliefs(local, error_rate, 1)
        belief = 0.3 * belief + 0.7 * update if step else update
        centres = weighted_means(points, belief)
    return belief, 2 * (total - (belief * closeness(points, centres)).sum(axis=1).mean(axis=1))


def _seed_centres(
    points: Array, half_squares: Array, k: int, prior: Prior, rng: np.random.Generator
) -> Array:
    """Start at the labelled classes' means, and draw the other centres as k-means++ does."""
    members = np.arange(len(points))
    centres = np.empty((len(points), k, points.shape[1]), np.float32)
    nearest = np.ones_like(half_squares)
    for c in range(k):
        if c < len(prior.classes):
            centres[:, c] = points[:, :, prior.labels == c].mean(axis=2)
        else:
            running = nearest.cumsum(axis=1, dtype=float)
            drawn = (running < rng.random((len(points), 1)) * running[:, -1:]).sum(axis=1)
            centres[:, c] = points[members, :, drawn]
        distance = np.maximum(half_squares - closeness(points, centres[:, c : c + 1])[:, 0], 0)
        nearest = np.minimum(nearest, distance) if c else distance
    return centres
