"""PC-KMeans (Basu, Banerjee and Mooney 2004), of which three other k-means are special cases.

The objective is half the squared distance of each point to its centre, plus a penalty for each
broken pair and for each labelled point outside its class's cluster. With nothing known, that is
k-means. Labels at no penalty give seeded k-means, and at an infinite one constrained k-means.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tumordask.kernels.blocks import row_blocks
from tumordask.kernels.compiled import compiled
from tumordask.kernels.links import must_link_groups
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

_TRIAL_STEPS = 6


class Partition(NamedTuple):
    labels: Array  # (n,) int64
    centres: Array  # (k, m)
    objectives: list[float]  # after each assignment


class PairwiseKMeans:
    """One PC-KMeans problem, to be solved from any number of starts.

    `penalty=None` is the mean squared norm of the centred points, which makes it free of units.
    """

    def __init__(self, points: Array, k: int, prior: Prior, penalty: float | None = None) -> None:
        self.points, self.k, self.prior = points, k, prior
        self.mean = points.mean(axis=0, dtype=np.float64).astype(points.dtype)
        blocks = (points[rows] - self.mean for rows in row_blocks(*points.shape))
        self.half_norms = np.concatenate([np.vecdot(b, b) for b in blocks], dtype=np.float64) / 2
        self.penalty = 2 * float(self.half_norms.mean()) if penalty is None else float(penalty)
        known = prior.labels[:, None]
        self.label_cost = np.where((known >= 0) & (known != np.arange(k)), self.penalty, 0.0)
        self.groups = must_link_groups(len(points), prior.pairs[prior.same])
        self._moves = _moves(self.groups, prior) if prior.has_pairs else ()

    def best_of(self, starts: int, rng: np.random.Generator, max_iter: int = 100) -> Partition:
        """Start from the largest must-link neighbourhoods, then at random.

        Every start gets a few steps, and only the best quarter goes on: later steps gain little.
        """
        starts = 1 if len(self.prior.classes) == self.k else starts  # the labels leave no choice
        descents = [self.descend(self.start(rng, index == 0), max_iter) for index in range(starts)]
        trials = [(_last(islice(descent, _TRIAL_STEPS)), descent) for descent in descents]
        leaders = sorted(trials, key=lambda trial: trial[0].objectives[-1])[: 1 + starts // 4]
        finished = (_last(chain([leader], rest)) for leader, rest in leaders)
        return min(finished, key=lambda partition: partition.objectives[-1])

    def run(self, centres: Array, max_iter: int = 100) -> Partition:
        return _last(self.descend(centres, max_iter))

    def start(self, rng: np.random.Generator, neighbourhoods: bool) -> Array:
        """Return k centres: the labelled classes' means, then those of must-linked groups.

        As in greedy k-means++, each is the best of a few groups that are large and far from the
        centres so far: the very largest and farthest if `neighbourhoods`, or else drawn.
        """
        centres = [self._mean_of(self.prior.labels == c) for c in range(len(self.prior.classes))]
        nearest = self.costs(np.array(centres)).min(axis=1) if centres else self.half_norms
        while len(centres) < self.k:
            weights = np.bincount(self.groups, np.maximum(nearest, 0)) + 1e-300
            count = 2 + int(np.log(self.k))
            drawn = rng.choice(len(weights), count, p=weights / weights.sum())
            if neighbourhoods and len(weights) < len(self.points):
                drawn = np.argsort(-weights)[:count]
            candidates = np.array([self._mean_of(self.groups == group) for group in drawn])
            costs = np.minimum(self.costs(candidates), nearest[:, None] if centres else np.inf)
            best = costs.sum(axis=0).argmin() if centres else 0
            centres.append(candidates[best])
            nearest = costs[:, best]
        return np.array(centres)

    def _mean_of(self, rows: Array) -> Array:
        return self.points[rows].mean(axis=0)

    def descend(self, centres: Array, max_iter: int) -> Iterator[Partition]:
        """Alternate assignment and means until nothing moves. Neither step raises the objective."""
        labels, sums = np.full(len(self.points), -1, np.int64), np.zeros(centres.shape)
        objectives: list[float] = []
        for _ in range(max_iter):
            costs = self.costs(centres)
            previous, labels = labels, self._assign(costs + self.label_cost, labels)
            objectives.append(self._objective(costs, labels))
            yield Partition(labels, centres, objectives)
            if np.array_equal(previous, labels):
                return
            self._update(sums, previous, labels)
            centres = self._means(sums, labels, costs)

    def costs(self, centres: Array) -> Array:
        """Return half the squared distances, (n, c), measured from the mean to spare float32."""
        offsets = (centres - self.mean).astype(self.points.dtype)
        constant = np.einsum("cm,cm->c", offsets, offsets / 2 + self.mean, dtype=np.float64)
        return self.half_norms[:, None] + constant - self.points @ offsets.T

    def _assign(self, costs: Array, labels: Array) -> Array:
        if not self._moves or self.penalty == 0:
            return costs.argmin(axis=1)
        labels = labels.copy()
        _move_blocks(costs, labels, self.penalty, *self._moves)
        return labels

    def _objective(self, costs: Array, labels: Array) -> float:
        rows, (first, second) = np.arange(len(labels)), labels[self.prior.pairs].T
        broken = np.count_nonzero((first == second) != self.prior.same)
        own = costs[rows, labels].sum() + self.label_cost[rows, labels].sum()
        return float(own + (self.penalty * broken if broken else 0))

    def _update(self, sums: Array, previous: Array, labels: Array) -> None:
        """Bring the clusters' sums up to date, reading only the points that moved."""
        moved, clusters = np.flatnonzero(previous != labels), np.arange(self.k)[:, None]
        for block in row_blocks(len(moved), self.points.shape[1]):
            rows = moved[block]
            change = (labels[rows] == clusters).astype(self.points.dtype)
            sums += (change - (previous[rows] == clusters)) @ (self.points[rows] - self.mean)

    def _means(self, sums: Array, labels: Array, costs: Array) -> Array:
        """Return the clusters' means. An empty one is moved onto a point that fits worst."""
        sizes = np.bincount(labels, minlength=self.k)
        centres = self.mean + sums / np.maximum(sizes, 1)[:, None]
        if not sizes.all():
            misfit = costs[np.arange(len(labels)), labels] * (self.prior.labels < 0)
            centres[sizes == 0] = self.points[np.argsort(-misfit)[: (sizes == 0).sum()]]
        return centres


def _last(partitions: Iterable[Partition]) -> Partition:
    return deque(partitions, maxlen=1)[0]


def _moves(groups: Array, prior: Prior) -> tuple[Array, ...]:
    """List the blocks that may move as one, and each point's partners, as compressed rows.

    One point alone cannot leave a must-link partner, so whole neighbourhoods move too.
    """
    n, sizes = len(groups), np.bincount(groups)
    by_size = np.lexsort((groups, -sizes[groups]))
    lengths = np.concatenate([np.sort(sizes)[::-1], np.ones(sizes[sizes > 1].sum(), np.int64)])
    members = np.concatenate([by_size, np.flatnonzero(sizes[groups] > 1)])
    ends = np.concatenate([prior.pairs, prior.pairs[:, ::-1]]).T
    signs = csr_array((np.tile(np.where(prior.same, -1, 1), 2), tuple(ends)), shape=(n, n))
    arrays = np.append(0, np.cumsum(lengths)), members, signs.indptr, signs.indices, signs.data
    return tuple(array.astype(np.int64) for array in arrays)


@compiled
def _move_blocks(
    costs: Array,
    labels: Array,
    penalty: float,
    bounds: Array,
    members: Array,
    starts: Array,
    partners: Array,
    signs: Array,
) -> None:
    """Move each block into the one cluster that lowers the objective most, if any does.

    Sharing a cluster costs `sign * penalty`. A label of -1 is a point that has no cluster yet.
    """
    k = costs.shape[1]
    block_of = np.full(len(labels), -1)
    together = np.empty(k)
    for block in range(len(bounds) - 1):
        for position in range(bounds[block], bounds[block + 1]):
            block_of[members[position]] = block
        together[:] = 0.0
        staying = 0.0
        for position in range(bounds[block], bounds[block + 1]):
            point = members[position]
            own = labels[point]
            staying += costs[point, own] if own >= 0 else np.inf
            for cluster in range(k):
                together[cluster] += costs[point, cluster]
            for edge in range(starts[point], starts[point + 1]):
                other, cost = labels[partners[edge]], signs[edge] * penalty
                if block_of[partners[edge]] == block:  # met from both ends, hence the half
                    staying -= 0.0 if other == own else cost / 2
                elif other >= 0:
                    together[other] += cost
                    staying += cost if other == own else 0.0
        best = 0
        for cluster in range(k):
            best = cluster if together[cluster] < together[best] else best
        if together[best] < staying:
            for position in range(bounds[block], bounds[block + 1]):
                labels[members[position]] = best
