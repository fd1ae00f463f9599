"""PC-KMeans in a metric that is learned from the prior knowledge, for several members at once.

Arrays are (members, components or clusters, samples).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tumordask.kernels.alternation import alternate
from tumordask.kernels.messages import PairMessages
from tumordask.kernels.soft_kmeans import (
    FIRST_ERROR_RATE,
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
        scale = np.sqrt(self.squares / (self.squares + self.ridge))
        return np.multiply(self.directions, scale, dtype=np.float32, order="C")


def start_from_variance(
    parts: Components, k: int, prior: Prior, rng: np.random.Generator, sharpness: float = 12
) -> Array:
    """Cluster the leading components."""
    return soft_kmeans(unit_columns(_evened(parts, max(2 * k, 15))), k, prior, sharpness, rng)[0]


def start_from_fragments(
    parts: Components, k: int, prior: Prior, rng: np.random.Generator
) -> Array:
    """Split the samples into 2k fragments, and join those that the pairs tie together.

    Expression alone would rather split a varied class than part two alike ones.
    """
    n = parts.directions.shape[2]
    fragments = start_from_variance(parts, min(2 * k, n), Prior.empty(n), rng, sharpness=20)
    first, second = (fragments[:, :, ends] for ends in prior.pairs.T)
    ties = first * np.where(prior.same, 1, -2 * prior.same.mean()) @ second.swapaxes(1, 2)
    ties += ties.swapaxes(1, 2).copy()
    count, members = ties.shape[1], np.arange(len(ties))
    groups = np.tile(np.eye(count, dtype=np.float32), (len(ties), 1, 1))
    sizes = fragments.sum(axis=2, keepdims=True)
    for last in range(count - 1, k - 1, -1):
        size = groups @ sizes
        pull = groups @ ties @ groups.swapaxes(1, 2) / np.sqrt(size * size.swapaxes(1, 2) + 1)
        pull[:, np.tri(last + 1, dtype=bool)] = -np.inf
        kept, joined = np.divmod(pull.reshape(len(ties), -1).argmax(axis=1), last + 1)
        groups[members, kept] += groups[members, joined]
        groups[members, joined] = groups[:, last]
        groups = groups[:, :last]
    return groups @ fragments


def start_from_pilot(parts: Components, pilot: Array, k: int, rng: np.random.Generator) -> Array:
    """Dissolve a small cluster of the pilot and halve a large one, to leave a poor optimum."""
    beliefs = np.tile(one_hot(pilot, k), (len(parts.directions), 1, 1))
    sizes = np.bincount(pilot, minlength=k) + 1.0
    for belief, points in zip(beliefs, _evened(parts, 20), strict=True):
        freed = rng.choice(k, p=1 / sizes / (1 / sizes).sum())
        others = sizes * (np.arange(k) != freed)
        halved = rng.choice(k, p=others / others.sum())
        inside = np.flatnonzero(pilot == halved)
        if k > 2 and len(inside) > 1 and len(points) > 1:
            centred = points[:, inside] - points[:, inside].mean(axis=1, keepdims=True)
            moved = inside[
                np.linalg.eigh(centred @ centred.T)[1][:, -rng.integers(1, 3)] @ centred > 0
            ]
            belief[:, pilot == freed] = (np.arange(k) != freed)[:, None] / (k - 1)
            belief[halved, moved], belief[freed, moved] = 0, 1
    return beliefs


def _evened(parts: Components, count: int) -> Array:
    """Return the leading components, scaled so that no one of them decides alone."""
    return parts.directions[:, :count] * parts.squares[:, :count] ** 0.3


def start_from_pairs(parts: Components, k: int, prior: Prior, rng: np.random.Generator) -> Array:
    """Cluster along the directions in which must-links agree and cannot-links differ."""
    first, second = (parts.shrunk[:, :, ends] for ends in prior.pairs.T)
    agreement = first * (prior.same - prior.same.mean()).astype(np.float32) @ second.swapaxes(1, 2)
    agreement += agreement.swapaxes(1, 2).copy()
    agreement /= np.abs(np.linalg.eigvalsh(agreement)).max(axis=1)[:, None, None] + 1e-12
    pull = rng.choice(np.array([0, 0.3, 1], np.float32), (len(agreement), 1, 1))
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
    return _learn(parts.shrunk, belief, prior, steps, _labelled_shares(parts, belief, prior))


def _learn(shrunk: Array, start: Array, prior: Prior, steps: int, shares: Array) -> list[Member]:
    n_members, k, n = start.shape
    messages = PairMessages(prior.pairs, prior.same, n_members, k)
    # Where the knowledge corrects expression is where the metric has most to learn. Stressing
    # those samples makes the fit discriminative, which pays only when classes are large.
    stress = np.float32(np.clip((n / k - 15) / 40, 0, 1))
    sharpness = np.linspace(0.6 if prior.has_pairs else 1.1, 1.35, steps, dtype=np.float32)
    common = (sharpness, stress, np.exp(-label_costs(prior.labels, k)), shares)
    rates = np.resize([FIRST_ERROR_RATE, 0.01], n_members).astype(np.float32)  # some trust more
    belief, evidence = np.array(start, np.float32, order="C"), np.empty(start.shape, np.float32)
    for own in range(n_members):
        arrays = (shrunk[own], belief[own], evidence[own])
        rates[own] = alternate(*arrays, *common, *messages.of_member(own), rates[own])
    pair_fit = messages.log_chance(rates.clip(0.02)) / max(len(prior.pairs), 1)
    return list(map(Member, belief, evidence, rates.tolist(), pair_fit.tolist(), strict=True))


def _labelled_shares(parts: Components, belief: Array, prior: Prior) -> Array:
    """Return the (k,) shares of the classes among the labels, if they may be those of the cohort.

    They are not where the expert labelled so many of each class, or where a brief fit without
    them finds sizes that chance does not explain. Then the array is empty.
    """
    k, unknown = belief.shape[1], np.empty(0, np.float32)
    counts = np.bincount(prior.labels[prior.labels >= 0], minlength=k)
    by_quota = (counts == counts.max()).sum() > max(2, k / 2)
    if not counts.all() or counts.max() < 3 or by_quota:
        return unknown
    shares = ((counts + 0.5) / (counts + 0.5).sum()).astype(np.float32)
    found = _learn(parts.shrunk, belief[:1], prior, 3, unknown)[0].belief.mean(axis=1)
    divergence = shares @ np.log(shares / (found + 1 / len(prior.labels)))
    by_chance = (k - 1) / (2 * counts.sum())  # its mean, if the labelled are a random draw
    return shares if divergence < by_chance + 0.03 else unknown
