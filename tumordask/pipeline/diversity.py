"""The ways to select solutions that the paper sets its own against."""

from collections.abc import Callable

import numpy as np

from tumordask.pipeline.cut import pilot_clusters
from tumordask.pipeline.engine import Weigh
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.selection import mutual_nmi
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array
from tumordask.values.ensemble import Member
from tumordask.values.problem import Problem

LEVELS = {"low": 0.0, "medium": 0.5, "high": 1.0}
_MAX_ROWS = 2000
_STABLE = 0.5  # the mean NMI to the consensus above which ACES keeps every solution


def select_by_diversity(
    level: str,
    agreement: Callable[[Array], Array],
    members: list[Member],
    problem: Problem,
    tasks: Tasks,
    weigh: Weigh,
) -> list[Member]:
    """Rank solutions by how little they agree with the others; keep the start, middle or end."""
    with tasks.timed("selection"):
        agreements = agreement(_codes([member.labels for member in members], problem))
    ranked = np.argsort(agreements.diagonal() - agreements.sum(axis=1), kind="stable")
    size = _size(members, problem)
    start = int(LEVELS[level] * (len(members) - size))
    return _those(members, ranked[start : start + size])


def select_randomly(
    members: list[Member], problem: Problem, tasks: Tasks, weigh: Weigh
) -> list[Member]:
    order = problem.rng("selection").permutation(len(members))
    return _those(members, order[: _size(members, problem)])


def select_adaptively(
    members: list[Member], problem: Problem, tasks: Tasks, weigh: Weigh
) -> list[Member]:
    """ACES (Azimi and Fern 2009): keep a stable ensemble whole, else its least typical half."""
    with tasks.timed("selection"):
        solutions = [pilot_clusters(members, problem, weigh), *(each.labels for each in members)]
        to_consensus = mutual_nmi(_codes(solutions, problem))[0, 1:]
    if to_consensus.mean() > _STABLE:
        return members
    return _those(members, np.argsort(to_consensus, kind="stable")[: _size(members, problem)])


def mutual_ari(codes: Array) -> Array:
    """Return the (d, d) adjusted Rand index between the columns of (n, d) `codes`."""
    (n, d), levels = codes.shape, codes.max() + 1
    cells = (codes + levels * np.arange(d)) * levels
    counts = (np.bincount((cells + x[:, None]).ravel(), minlength=d * levels**2) for x in codes.T)
    together = np.array([(each * (each - 1) / 2).reshape(d, -1).sum(axis=1) for each in counts])
    own = together.diagonal()
    chance = np.outer(own, own) / (n * (n - 1) / 2)
    room = (own[:, None] + own) / 2 - chance
    return np.divide(together - chance, room, out=np.ones((d, d)), where=room > 0)


def _codes(solutions: list[Array], problem: Problem) -> Array:
    rows = some_rows(len(problem.values), _MAX_ROWS, problem.rng("selection"))
    return np.column_stack([labels[rows] for labels in solutions])


def _size(members: list[Member], problem: Problem) -> int:
    return min(problem.settings.n_selected or max(len(members) // 2, 1), len(members))


def _those(members: list[Member], positions: Array) -> list[Member]:
    return [members[position] for position in np.sort(positions)]
