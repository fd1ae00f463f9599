"""The decompositions that the default method's members share."""

import numpy as np

from tumordask.kernels.projection import RANK, Projection, View, fit_axes, project
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array, Arrays
from tumordask.values.problem import Problem

_USUAL_VIEWS = (View(0, 0), View(0.5, 0.5), View(0, 1))
_VIEWS = {
    "as-is": (View(0, 0), View(0, 1)),  # z-scores and ratios have no abundance to go back to
    # The noise of raw array intensities is additive, so logarithms magnify it near the floor.
    "intensities": (View(0, 0.5), View(0.5, 0.25), View(1, 0.25)),
}
_MAX_ROWS = 2000  # the axes are learned from this many samples at most


def project_views(problem: Problem, tasks: Tasks) -> list[Projection]:
    """Decompose each view of the values. The result does not depend on k or on the knowledge."""
    if "views" not in problem.memo:
        problem.memo["views"] = _decompose(problem, tasks)
    return list(problem.memo["views"])


def _decompose(problem: Problem, tasks: Tasks) -> list[Projection]:
    views = _VIEWS.get(problem.scale, _USUAL_VIEWS)
    rows = some_rows(len(problem.values), _MAX_ROWS, problem.rng("axes"))
    fitted = tasks.map("axes", _fit_axes, (problem.values[rows], problem.settings.seed), views)
    with tasks.timed("axes"):
        return [project(problem.values, *pair) for pair in zip(views, fitted, strict=True)]


def _fit_axes(shared: tuple[Array, int], view: View) -> Arrays:
    sample, seed = shared
    return fit_axes(sample, view, RANK, np.random.default_rng(seed))
