"""What the default method's members are fitted from."""

from dataclasses import dataclass, replace

import numpy as np

from tumordask.kernels.criteria import relevance
from tumordask.kernels.projection import Projection
from tumordask.pipeline.picking import GenePicker
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array
from tumordask.values.problem import Problem

_SHORTLIST = 600


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The genes that best tell the clusters of a pilot apart."""

    picker: GenePicker  # among them
    values: Array  # (genes, n), centred and of length 1

    @classmethod
    def of(cls, problem: Problem, pilot: Array) -> Shortlist:
        among_all = GenePicker.against(problem.values, pilot, problem.rng("genes"))
        ranked = np.argsort(-relevance(among_all.codes, among_all.pilot), kind="stable")
        best = np.sort(ranked[:_SHORTLIST])
        values = problem.values.T[best]
        values -= values.mean(axis=1, keepdims=True)
        values /= np.sqrt(np.vecdot(values, values))[:, None] + 1e-20
        return cls(GenePicker(among_all.codes.take(best, axis=1), among_all.pilot), values)


@dataclass(frozen=True, eq=False)
class Workbench:
    """The views and, for the guided members, what the first ones found."""

    problem: Problem
    views: list[Projection]
    pilot: Array | None = None  # (n,)
    shortlist: Shortlist | None = None

    @classmethod
    def of(cls, problem: Problem, tasks: Tasks) -> Workbench:
        """Leave the values behind: workers need only the views, which are far smaller."""
        light = replace(problem, values=np.empty((len(problem.values), 0), np.float32), memo={})
        return cls(light, project_views(problem, tasks))
