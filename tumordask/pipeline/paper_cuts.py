"""The final steps of the paper's ensembles. Memberships are each sample's share of the votes."""

from collections.abc import Callable

import numpy as np

from tumordask.kernels.memberships import siding_with
from tumordask.kernels.ncut import plain_cut
from tumordask.kernels.spectrum import low_spectrum
from tumordask.pipeline.cut import biased_clusters, votes_for
from tumordask.pipeline.engine import Ensemble, Partition
from tumordask.pipeline.paper_members import STARTS, pc_kmeans
from tumordask.values.arrays import Array
from tumordask.values.notice import Notice
from tumordask.values.problem import Problem


def by_biased_ncut(ensemble: Ensemble, problem: Problem) -> Partition:
    return _voted(ensemble, problem, *biased_clusters(ensemble, problem))


def by_ncut(ensemble: Ensemble, problem: Problem) -> Partition:
    rng = problem.rng("cut")
    spectrum = low_spectrum(ensemble.affinity, problem.k, rng)
    return _voted(ensemble, problem, plain_cut(spectrum, problem.k, problem.prior, rng))


def by_pckmeans(ensemble: Ensemble, problem: Problem) -> Partition:
    """Cluster the rows of the consensus matrix."""
    rows, factor = ensemble.affinity, ensemble.factor
    if not isinstance(rows, np.ndarray):  # F (FᵀF)^½ has the same distances, and is not n by n
        squares, axes = np.linalg.eigh(factor.T @ factor)
        rows = factor @ (axes * np.sqrt(np.maximum(squares, 0)))
    found = pc_kmeans(rows, problem).best_of(STARTS, problem.rng("cut"))
    return _voted(ensemble, problem, found.labels)


def by_linkage(
    similarity: Callable[[Array], Array], ensemble: Ensemble, problem: Problem
) -> Partition:
    """Cut the average-linkage tree of a link-based similarity."""
    from scipy.cluster.hierarchy import DisjointSet, linkage
    from scipy.spatial.distance import squareform

    solutions, n = np.array([member.labels for member in ensemble.members]), len(problem.values)
    distances = np.subtract(1, squareform(similarity(solutions), checks=False), dtype=np.float64)
    # `fcluster` gives fewer clusters where heights tie, and `cut_tree` is slow on large trees.
    nodes = DisjointSet(range(2 * n))
    for node, children in enumerate(linkage(distances, "average")[: n - problem.k, :2], n):
        for child in children:
            nodes.merge(node, int(child))
    clusters = np.unique([nodes[sample] for sample in range(n)], return_inverse=True)[1]
    return _voted(ensemble, problem, clusters)


def _voted(
    ensemble: Ensemble, problem: Problem, clusters: Array, notices: tuple[Notice, ...] = ()
) -> Partition:
    votes = votes_for(clusters, ensemble, problem.k)
    return Partition(siding_with(clusters, votes), notices=notices)
