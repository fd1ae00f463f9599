"""The chance that a call is right."""

from tumordask.values.arrays import Array
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering
from tumordask.values.trust import Support


def confidence_of(
    clustering: Clustering, problem: Problem, support: Support | None
) -> tuple[Array, bool]:
    """Return each call's confidence, and whether it is a calibrated chance or only agreement."""
    return clustering.membership.max(axis=1), False
