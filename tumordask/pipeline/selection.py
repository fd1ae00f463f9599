"""Selects solutions as features: one subset a criterion, their union, and its refinement."""

import numpy as np

from tumordask.kernels.criteria import joint_entropies, select_features
from tumordask.pipeline.cut import pilot_clusters
from tumordask.pipeline.engine import Weigh
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member
from tumordask.values.problem import Problem

_MAX_ROWS = 500


def select_union(
    members: list[Member], problem: Problem, tasks: Tasks, weigh: Weigh
) -> list[Member]:
    """Keep every solution that one of the criteria picks."""
    codes, target = _as_features(members, problem, weigh)
    return [members[index] for index in _union(codes, target, problem, tasks)]


def select_refined(
    members: list[Member], problem: Problem, tasks: Tasks, weigh: Weigh
) -> list[Member]:
    """Start from the union's most typical solution, and add others of it by mRMR."""
    codes, target = _as_features(members, problem, weigh)
    union = _union(codes, target, problem, tasks)
    size = problem.settings.n_selected or max(3 * len(union) // 4, 1)
    typical = int(mutual_nmi(codes[:, union]).sum(axis=1).argmax())
    refined = union[select_features(codes[:, union], target, size, "mrmr", typical)]
    return [members[index] for index in np.sort(refined)]


def mutual_nmi(codes: Array) -> Array:
    """Return the (d, d) normalised mutual information between the columns of (n, d) `codes`."""
    joint = joint_entropies(codes)
    both = joint.diagonal()[:, None] + joint.diagonal()
    return 2 * (both - joint) / np.maximum(both, 1e-12)


def _as_features(members: list[Member], problem: Problem, weigh: Weigh) -> tuple[Array, Array]:
    rows = some_rows(len(problem.values), _MAX_ROWS, problem.rng("selection"))
    codes = np.column_stack([member.belief[:, rows].argmax(axis=0) for member in members])
    return codes.astype(np.uint8), pilot_clusters(members, problem, weigh)[rows]


def _union(codes: Array, target: Array, problem: Problem, tasks: Tasks) -> Array:
    size = max(codes.shape[1] // 2, problem.settings.n_selected or 1)
    subsets = tasks.map("selection", _subset, (codes, target, size), problem.settings.criteria)
    return np.unique([subset["picked"] for subset in subsets])


def _subset(shared: tuple[Array, Array, int], criterion: str) -> Arrays:
    return {"picked": select_features(*shared, criterion)}
