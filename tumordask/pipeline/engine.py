"""Runs a method: members, selection, weights, consensus, and a final step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tumordask.kernels.spectrum import factor_operator
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.tiles import MAX_TILED_SAMPLES, assemble_consensus, consensus_notices
from tumordask.values.arrays import Array
from tumordask.values.ensemble import Member
from tumordask.values.notice import Notice
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering
from tumordask.values.settings import Settings


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Weighted members and their consensus."""

    members: list[Member]
    weights: Array  # (members,) summing to 1
    factor: Array  # (n, columns) F
    affinity: Any  # F Fᵀ: the gathered tiles, or a linear operator


@dataclass(frozen=True, eq=False)
class Partition:
    """What a final step returns."""

    membership: Array  # (k, n); the labels are its largest entries
    evidence: Array | None = None  # (k, n)
    error_rate: float = 0.0
    notices: tuple[Notice, ...] = ()


Weigh = Callable[[list[Member], Problem], Array]
Select = Callable[[list[Member], Problem, Tasks, Weigh], list[Member]]
Finish = Callable[[Ensemble, Problem], Partition]


def keep_all(members: list[Member], problem: Problem, tasks: Tasks, weigh: Weigh) -> list[Member]:
    return members


def equal_weights(members: list[Member], problem: Problem) -> Array:
    return np.ones(len(members))


@dataclass(frozen=True)
class Method:
    """A method is the stages that it uses."""

    description: str
    members: Callable[[Problem, Tasks], list[Member]]
    finish: Finish
    select: Select = keep_all
    weigh: Weigh = equal_weights
    knowledge: tuple[str, ...] = ()  # what it can use: "pairs", "labels"
    parameters: tuple[str, ...] = ()  # the paper's, by field of `Settings`, apart from selection's
    is_ensemble: bool = True
    check_size: Callable[[int, Settings], None] | None = None  # refuses too many samples


def combine(members: list[Member], problem: Problem, weigh: Weigh) -> Ensemble:
    """Return the weighted ensemble, with its consensus left as a product of factors."""
    weights = weigh(members, problem)
    weights = weights / weights.sum()
    rows = np.concatenate([member.belief for member in members], dtype=np.float32)
    rows *= np.repeat(np.sqrt(weights, dtype=np.float32), [len(m.belief) for m in members])[:, None]
    return Ensemble(members, weights, rows.T, factor_operator(rows.T))


def run_method(method: Method, problem: Problem, tasks: Tasks) -> Clustering:
    """Split the samples into `problem.k` clusters."""
    if problem.k == 1:
        whole = np.ones((1, len(problem.values)), np.float32)
        consensus = assemble_consensus(whole.T, tasks)
        return Clustering(np.zeros(whole.shape[1], np.int64), whole.T, whole.T, consensus)
    members = method.select(method.members(problem, tasks), problem, tasks, method.weigh)
    ensemble = combine(members, problem, method.weigh)
    consensus = assemble_consensus(ensemble.factor, tasks)
    with tasks.timed("cut"):
        if len(problem.values) <= MAX_TILED_SAMPLES:
            ensemble = Ensemble(members, ensemble.weights, ensemble.factor, np.asarray(consensus))
        partition = method.finish(ensemble, problem)
    return Clustering(
        labels=partition.membership.argmax(axis=0),
        membership=partition.membership.T.astype(np.float32),
        factor=ensemble.factor,
        consensus=consensus,
        evidence=None if partition.evidence is None else partition.evidence.T.astype(np.float32),
        error_rate=partition.error_rate,
        notices=(*consensus_notices(consensus), *partition.notices),
    )
