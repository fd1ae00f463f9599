"""PC-KMeans in a metric that is learned from the prior knowledge, for several members at once.

Arrays are (members, components or clusters, samples).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tumordask.kernels.messages import PairMessages
from tumordask.kernels.soft_kmeans import (
    FIRST_ERROR_RATE,
    closeness,
    label_costs,
    one_hot,
    soft_kmeans,
    softmax,
    unit_columns,
)
from tumordask.values.arrays import Array
from tumordask.values.ensemble import Member
from tumordask.values.prior import Prior


@dataclass(frozen=True, eq=False)
class Components:
    """The principal components of each member's genes, strongest first."""

    directions: Array  # (members, r, n), orthonormal
    squares: Array  # (members, r, 1) sums of squares along them
    ridge: Array  # (members, 1, 1)

    @cached_property
    def shrunk(self) -> Array:
        """W, such that Wᵀ W is the hat matrix of the ridge regression."""
        return self.directions * np.sqrt(self.squares / (self.squares + self.ridge))

    @cached_property
    def leverage(self) -> Array:
        own = np.einsum("brn,brn->bn", self.shrunk, self.shrunk)[:, None]
        return np.minimum(own + np.float32(1 / self.shrunk.shape[2]), np.float32(0.999))

    def left_out_fit(self, targets: Array) -> Array:
        """Regress each row of `targets` on the components, each sample left out of its own fit."""
        centred = targets - targets.mean(axis=2, keepdims=True)
        fit = centred @ self.shrunk.swapaxes(1, 2) @ self.shrunk
        centred *= self.leverage
        fit -= centred
        fit /= 1 - self.leverage
        return fit


def start_from_variance(parts: Components, k: int, prior: Prior, rng: np.random.Generator) -> Array:
    """Cluster the leading components, evened out so that no one of them decides alone."""
    leading = slice(max(2 * k, 15))
    points = unit_columns(parts.directions[:, leading] * parts.squares[:, leading] ** 0.3)
    return soft_kmeans(points, k, prior, 12, rng)[0]


def start_from_pairs(parts: Components, k: int, prior: Prior, rng: np.random.Generator) -> Array:
    """Cluster along the directions in which must-links agree and cannot-links differ."""
    first, second = (parts.shrunk[:, :, ends] for ends in prior.pairs.T)
    agreement = first * (prior.same - prior.same.mean()).astype(np.float32) @ second.swapaxes(1, 2)
    agreement += agreement.swapaxes(1, 2).copy()
    agreement /= np.abs(np.linalg.eigvalsh(agreement)).max(axis=1)[:, None, None] + 1e-12
    pull = rng.choice(np.float32([0, 0.3, 1]), (len(agreement), 1, 1))
    variance = parts.squares / (parts.squares[:, :1] + 1e-20)
    agreement += pull * variance * np.eye(agreement.shape[1], dtype=np.float32)
    best = np.linalg.eigh(agreement)[1][:, :, 1 - k :]
    return soft_kmeans(best.swapaxes(1, 2) @ parts.shrunk, k, prior, k, rng)[0]


def start_from_labels(parts: Components, k: int, prior: Prior, rng: np.random.Generator) -> Array:
    """Classify by ridge regression on the labelled samples, which must cover all k classes."""
    labelled = prior.labels >= 0
    scores = parts.directions * np.sqrt(parts.squares)
    scores -= scores[:, :, labelled].mean(axis=2, keepdims=True)
    known = scores[:, :, labelled]
    gram = known @ known.swapaxes(1, 2) + parts.ridge * np.eye(known.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(gram, known @ one_hot(prior.labels[labelled], k).T)
    fit = slopes.swapaxes(1, 2) @ scores
    spread = (fit if labelled.all() else fit[:, :, ~labelled]).std(axis=2, keepdims=True)
    return softmax(3 * fit / (spread + 1e-9) - label_costs(prior.labels, k))


def learn_metric(parts: Components, belief: Array, prior: Prior, steps: int) -> list[Member]:
    """Alternate between a metric that predicts the beliefs, and beliefs in that metric."""
    n_members, k, _ = belief.shape
    messages = PairMessages(prior.pairs, prior.same, n_members, k)
    costs, error_rate = label_costs(prior.labels, k), np.full(n_members, FIRST_ERROR_RATE)
    for step, sharpness in enumerate(np.linspace(0.5, 1, steps).tolist()):
        scores = _cluster_scores(parts.left_out_fit(belief), belief, sharpness)
        belief = belief + messages.beliefs(softmax(scores - costs), error_rate, 2)
        belief *= 0.5
        if prior.has_pairs and step > steps // 2:
            error_rate = messages.chance_wrong(error_rate).mean(axis=1).clip(0.005, 0.25)
    return list(map(Member, belief, softmax(scores), error_rate.tolist()))


def _cluster_scores(points: Array, belief: Array, sharpness: float) -> Array:
    """Return the log-odds of each cluster, as round Gaussians among the standardised `points`."""
    _, k, n = points.shape
    points -= points.mean(axis=2, keepdims=True)
    points /= np.sqrt(np.einsum("bkn,bkn->bk", points, points) / n)[:, :, None] + 1e-9
    sizes = belief.sum(axis=2, keepdims=True) + 1
    centres = belief @ points.swapaxes(1, 2) / sizes
    explained = (np.square(centres) * (sizes + 1)).sum(axis=(1, 2), keepdims=True) / (n * k)
    scores = closeness(points, centres)
    scores *= sharpness * (k - 1) / k / (1.05 - explained)
    scores += np.log(sizes)
    return scores
