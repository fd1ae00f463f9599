"""Mixtures of Gaussians with one shared covariance, for every number of clusters.

The shared covariance discounts programmes of genes that vary within all clusters, so a narrow gap
is seen even where it is not the largest source of variance.
"""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.neighbours import graph_embedding
from tumordask.kernels.soft_kmeans import soft_kmeans, softmax, unit_columns
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

_START_POWERS = (1, 0.5, 0.25) * 2  # of the components' spread, in the graphs that give starts
_RIDGES = np.geomspace(0.2, 0.01, 8).tolist()  # falling, so that early steps cannot lock in noise


@dataclass(frozen=True, eq=False)
class Mixture:
    """One partition. If a cluster is only stray samples, its width is 0 and its likelihood NaN."""

    labels: Array  # (n,)
    likelihood: float
    width: float  # standard deviations between the two closest clusters


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Several partitions into k clusters, of points with mean zero and unit covariance."""

    members: Array  # (fits, k, n) indicators
    distances: Array  # (fits, k, k) squared, in standard deviations; infinite on the diagonal
    likelihood: Array  # (fits,) log-likelihood of points and labels, over that of one cluster

    @classmethod
    def of(cls, points: Array, belief: Array) -> Mixtures:
        _, k, n = belief.shape
        members = (belief.argmax(axis=1)[:, None] == np.arange(k)[:, None]).astype(np.float32)
        sizes, means, within = _moments(points, members, 0.002)
        products = means @ np.linalg.solve(within, means.swapaxes(1, 2))
        squares = np.einsum("bkk->bk", products)
        distances = squares[:, :, None] + squares[:, None] - 2 * products + np.diag([np.inf] * k)
        shares = (sizes * np.log(sizes / n)).sum(axis=(1, 2))
        return cls(members, distances, shares - n / 2 * np.linalg.slogdet(within)[1])

    def best(self) -> Mixture:
        """Return the likeliest partition whose clusters are all more than a few stray samples."""
        _, k, n = self.members.shape
        sizeable = self.members.sum(axis=2).min(axis=1) >= max(4, n / 50 if k > 2 else n / 25)
        fit = np.where(sizeable, self.likelihood, -np.inf).argmax()
        labels = self.members[fit].argmax(axis=0)
        if not sizeable[fit]:
            return Mixture(labels, np.nan, 0)
        return Mixture(labels, self.likelihood[fit], np.sqrt(self.distances[fit].min()))

    def merged(self, count: int) -> Array:
        """Return the `count` best partitions, each with its two closest clusters joined."""
        joined = []
        for fit in np.argsort(-self.likelihood, kind="stable")[:count]:
            members = self.members[fit].copy()
            inverse = 1 / (members.sum(axis=1) + 1e-3)
            cost = self.distances[fit] / (inverse[:, None] + inverse)
            keep, drop = np.unravel_index(cost.argmin(), cost.shape)
            members[keep] += members[drop]
            joined.append(np.delete(members, drop, axis=0))
        return np.stack(joined)


def bic_penalty(scores: Array) -> float:
    """Return what one more cluster must gain in log-likelihood."""
    r, n = scores.shape
    return (r + 1) / 2 * np.log(n)


def mixture_from(scores: Array, belief: Array) -> Mixtures:
    """Return the one fit that starts from a (k, n) `belief`."""
    points = scores / scores.std(axis=1, keepdims=True)
    return Mixtures.of(points, _improved(points, belief[None]))


def fit_mixtures(
    scores: Array, most: int, rng: np.random.Generator, fewest: int = 2
) -> list[Mixtures]:
    """Return fits for k = `fewest`..`most` to (r, n) principal scores.

    They start from spectral partitions, and from the best fits with one cluster more.
    """
    n = scores.shape[1]
    spread = scores.std(axis=1, keepdims=True)
    points = scores / spread
    shapes = [points * spread ** np.float32(power) for power in _START_POWERS]
    shapes[::2] = map(unit_columns, shapes[::2])
    embeddings = np.stack([graph_embedding(shape, most, 7, rng) for shape in shapes])
    fits: list[Mixtures] = []
    for k in range(most, fewest - 1, -1):
        belief = soft_kmeans(unit_columns(embeddings[:, -k:]), k, Prior.empty(n), 100, rng)[0]
        if fits:
            belief = np.concatenate([belief, fits[-1].merged(len(shapes))])
        fits.append(Mixtures.of(points, _improved(points, belief)))
    return fits[::-1]


def _improved(points: Array, belief: Array) -> Array:
    for ridge in _RIDGES:
        sizes, means, within = _moments(points, belief, ridge)
        slopes = (means @ np.linalg.inv(within)).astype(np.float32)
        belief = softmax(slopes @ points - np.vecdot(slopes, means)[..., None] / 2 + np.log(sizes))
    return belief


def _moments(points: Array, belief: Array, ridge: float) -> tuple[Array, Array, Array]:
    """Return the sizes, the means, and the covariance within: the total less that between."""
    r, n = points.shape
    sizes = belief.sum(axis=2, keepdims=True) + 1e-3
    means = belief @ points.T / sizes
    return sizes, means, (1 + ridge) * np.eye(r) - (means * sizes / n).swapaxes(1, 2) @ means
