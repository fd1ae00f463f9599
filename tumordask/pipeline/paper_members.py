"""The members of the paper's ensembles: PC-KMeans on picked genes, or on all of them."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np

from tumordask.kernels.pckmeans import PairwiseKMeans
from tumordask.pipeline.cut import pilot_clusters
from tumordask.pipeline.engine import equal_weights
from tumordask.pipeline.picking import GenePicker
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member, pack, unpack
from tumordask.values.problem import Problem

STARTS = 10  # of a PC-KMeans that stands alone
_MEMBER_STARTS = 4
_MEMBER_STEPS = 30
_GENES = 100
_ROUNDS = 3


def on_picked_genes(problem: Problem, tasks: Tasks) -> list[Member]:
    """Give each member genes that one criterion picks against a pilot clustering.

    The first pilot is one PC-KMeans. Later rounds have a better one: the consensus so far.
    """
    members: list[Member] = []
    total = problem.settings.n_members
    size = -(-total // _ROUNDS)
    for start in range(0, total, size):
        with tasks.timed("pilot"):
            picker = GenePicker.against(
                problem.values, _pilot(members, problem), problem.rng("genes")
            )
        indices = range(start, min(start + size, total))
        members += _fit_all(_picked_batch, problem, picker, indices, tasks)
    return members


def from_random_starts(problem: Problem, tasks: Tasks) -> list[Member]:
    """Give each member all genes and a start of its own. Without knowledge it is k-means."""
    return _fit_all(_random_batch, problem, problem.k, range(problem.settings.n_members), tasks)


def of_random_sizes(problem: Problem, tasks: Tasks) -> list[Member]:
    """Give each member its own number of clusters too, from k to the root of n."""
    most, indices = isqrt(len(problem.values)), range(problem.settings.n_members)
    return _fit_all(_random_batch, problem, most, indices, tasks)


def shares_kept(members: list[Member], problem: Problem) -> Array:
    """The paper's confidence factor: the share of the pairs and labels that a solution keeps."""
    prior = problem.prior
    known = len(prior.pairs) + np.count_nonzero(prior.labels >= 0)
    kept = [
        np.count_nonzero(np.equal(*member.labels[prior.pairs].T) == prior.same)
        + np.count_nonzero(member.labels == prior.labels)
        for member in members
    ]
    return np.array(kept) / known if any(kept) else np.ones(len(members))


def pc_kmeans(points: Array, problem: Problem, k: int | None = None) -> PairwiseKMeans:
    return PairwiseKMeans(points, k or problem.k, problem.prior, problem.settings.penalty)


def hard_member(labels: Array, k: int) -> Member:
    return Member(labels == np.arange(k)[:, None])


def _pilot(members: list[Member], problem: Problem) -> Array:
    if members:
        return pilot_clusters(members, problem, equal_weights)
    return pc_kmeans(problem.values, problem).best_of(STARTS, problem.rng("pilot genes")).labels


def _fit_all(
    fit: Callable[[Any, range], Arrays], problem: Problem, extra: Any, indices: range, tasks: Tasks
) -> list[Member]:
    size = int(np.clip(2**22 // problem.values.size, 1, 10))
    batches = [indices[start : start + size] for start in range(0, len(indices), size)]
    return unpack(tasks.map("members", fit, (problem, extra), batches))


def _picked_batch(shared: tuple[Problem, GenePicker], batch: range) -> Arrays:
    problem, picker = shared
    criteria, members = problem.settings.criteria, []
    for index in batch:
        rng = problem.rng("member", index)
        genes = picker.pick(criteria[index % len(criteria)], _GENES, rng)
        solver = pc_kmeans(problem.values.take(genes, axis=1), problem)
        found = solver.best_of(_MEMBER_STARTS, rng, _MEMBER_STEPS)
        members.append(hard_member(found.labels, problem.k))
    return pack(members)


def _random_batch(shared: tuple[Problem, int], batch: range) -> Arrays:
    problem, most = shared
    members = []
    for index in batch:
        rng = problem.rng("member", index)
        k = int(rng.integers(problem.k, max(most, problem.k) + 1))
        solver = pc_kmeans(problem.values, problem, k)
        found = solver.run(solver.start(rng, neighbourhoods=False), _MEMBER_STEPS)
        members.append(hard_member(found.labels, k))
    return pack(members)
