"""Does each cluster come back when the method is run on other samples of the cohort?"""

from dataclasses import replace

import numpy as np

from tumordask.analysis.spaces import restricted
from tumordask.kernels.projection import Projection
from tumordask.kernels.soft_kmeans import one_hot
from tumordask.pipeline.engine import run_method
from tumordask.pipeline.methods import method_for
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array, Arrays
from tumordask.values.problem import Problem

RESAMPLES, SHARE, MEMBERS = 8, 0.8, 12
MAX_ROWS = 1000


def measure_stability(problem: Problem, labels: Array, tasks: Tasks) -> Array:
    """Return each cluster's mean Jaccard overlap with its best match in a resample, (k,)."""
    if problem.k == 1:
        return np.ones(1)
    rows = _pool(problem, labels)
    pool = _subproblem(problem, project_views(problem, tasks), rows)
    shared = (replace(pool, memo={}), pool.memo["views"], labels[rows])
    found = tasks.map("stability", _overlaps, shared, range(RESAMPLES))
    overlaps = np.ma.masked_invalid([each["jaccard"] for each in found])
    return overlaps.mean(axis=0).filled(np.nan)


def _pool(problem: Problem, labels: Array) -> Array:
    """Return the samples to draw from. A large cohort keeps whole pairs, and every cluster."""
    n, prior, rng = len(labels), problem.prior, problem.rng("pool")
    if n <= MAX_ROWS:
        return np.arange(n)
    order = rng.permutation(n)
    each = [order[labels[order] == c][:10] for c in range(problem.k)]
    labelled = order[prior.labels[order] >= 0][: MAX_ROWS // 4]
    paired = rng.permutation(prior.pairs)[: MAX_ROWS // 2].ravel()
    wanted = np.concatenate([*each, labelled, paired, order[:MAX_ROWS]])
    first = np.sort(np.unique(wanted, return_index=True)[1])
    return np.sort(wanted[first[:MAX_ROWS]])


def _subproblem(problem: Problem, views: list[Projection], rows: Array) -> Problem:
    return replace(
        problem,
        values=problem.values[rows],
        prior=problem.prior.restricted_to(rows),
        memo={"views": [restricted(view, rows) for view in views]},
    )


def _overlaps(shared: tuple[Problem, list[Projection], Array], index: int) -> Arrays:
    problem, views, labels = shared
    rng, k, settings = problem.rng("resample", index), problem.k, problem.settings
    rows = np.sort(rng.permutation(len(labels))[: max(round(SHARE * len(labels)), k)])
    n_members = min(settings.n_members, MEMBERS)
    share = n_members / settings.n_members
    n_selected = settings.n_selected and int(np.ceil(share * settings.n_selected))
    seed = int(rng.integers(2**31))
    smaller = replace(settings, n_members=n_members, n_selected=n_selected, seed=seed, gamma=None)
    part = _subproblem(replace(problem, settings=smaller), views, rows)
    again = run_method(method_for(smaller, part.prior), part, Tasks()).labels
    return {"jaccard": best_jaccard(labels[rows], again, k)}


def best_jaccard(labels: Array, others: Array, k: int) -> Array:
    """Return each cluster's largest overlap with one of `others`; NaN for an empty cluster."""
    shared = one_hot(labels, k) @ one_hot(others, k).T
    sizes = shared.sum(axis=1, keepdims=True)
    overlap = shared / np.maximum(sizes + shared.sum(axis=0) - shared, 1)
    return np.where(sizes[:, 0] > 0, overlap.max(axis=1), np.nan)
