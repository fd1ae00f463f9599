"""The single algorithms. To the engine each is an ensemble of one member."""

from collections.abc import Callable

import numpy as np

from tumordask.kernels.memberships import around_means, siding_with
from tumordask.kernels.pckmeans import PairwiseKMeans
from tumordask.kernels.soft_kmeans import one_hot
from tumordask.kernels.ssnmf import centred_cosines, guide, tri_factorize
from tumordask.pipeline.engine import Ensemble, Partition
from tumordask.pipeline.paper_members import STARTS, hard_member, pc_kmeans
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.blas import one_blas_thread
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member
from tumordask.values.problem import Problem

Algorithm = Callable[[Problem, np.random.Generator], Array]

_SLOW_STARTS = 5  # of SS-NMF and of a map
_MAP_SAMPLES = 2000  # a map of at most 100 neurons is trained on this many
_NEIGHBOURS = 7


def one_member(algorithm: Algorithm, problem: Problem, tasks: Tasks) -> list[Member]:
    (found,) = tasks.map("members", _run, (algorithm, problem), [0])
    return [hard_member(found["labels"], problem.k)]


def as_found(ensemble: Ensemble, problem: Problem) -> Partition:
    """One member has no votes to count, so memberships come from the distances to the means."""
    labels = ensemble.members[0].labels
    return Partition(siding_with(labels, around_means(problem.values, labels, problem.k)))


def pckmeans(problem: Problem, rng: np.random.Generator) -> Array:
    return pc_kmeans(problem.values, problem).best_of(STARTS, rng).labels


def seeded_kmeans(problem: Problem, rng: np.random.Generator) -> Array:
    return PairwiseKMeans(problem.values, problem.k, problem.prior, 0).best_of(STARTS, rng).labels


def constrained_kmeans(problem: Problem, rng: np.random.Generator) -> Array:
    solver = PairwiseKMeans(problem.values, problem.k, problem.prior, np.inf)
    return solver.best_of(STARTS, rng).labels


def ss_nmf(problem: Problem, rng: np.random.Generator) -> Array:
    """Factorize the guided similarity from several k-means partitions; keep the lowest loss."""
    similarity = centred_cosines(problem.values)
    guide(similarity, problem.prior, reward=1.0)
    kmeans = PairwiseKMeans(problem.values, problem.k, problem.prior, 0)
    starts = (one_hot(kmeans.best_of(1, rng).labels, problem.k).T for _ in range(_SLOW_STARTS))
    fits = (tri_factorize(similarity, start + 0.2) for start in starts)
    loadings, core, _ = min(fits, key=lambda fit: fit[2][-1])
    return (loadings * np.sqrt(core.diagonal())).argmax(axis=1)


def spectral(problem: Problem, rng: np.random.Generator) -> Array:
    """Give scikit-learn a locally scaled neighbour graph, joined up by faint edges."""
    from sklearn.cluster import spectral_clustering
    from sklearn.neighbors import NearestNeighbors

    n = len(problem.values)
    if problem.k == n:  # the eigensolver needs room
        return np.arange(n)
    with one_blas_thread():  # again, for the threads that the imports have brought
        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, n - 1), algorithm="brute")
        distances, near = search.fit(problem.values).kneighbors()
        reach = distances[:, -1].astype(np.float64) + 1e-30
        weights = np.exp(-np.square(distances) / (reach[:, None] * reach[near]))
        graph, rows = np.zeros((n, n)), np.arange(n)[:, None]
        graph[rows, near] = graph[near, rows] = weights
        graph += 0.01 / n
        return spectral_clustering(graph, n_clusters=problem.k, random_state=rng.integers(2**31))


def som(problem: Problem, rng: np.random.Generator, batch: bool = False) -> Array:
    """Train several maps, and keep the one whose neurons lie nearest to the samples."""
    from tumordask.kernels.som import train_map

    kmeans = PairwiseKMeans(problem.values, problem.k, problem.prior)
    sample = problem.values[some_rows(len(problem.values), _MAP_SAMPLES, rng)]
    # A neuron that starts at one noisy sample never wins another, so each starts at a mean.
    starts = (kmeans.best_of(1, rng, max_iter=2).centres for _ in range(_SLOW_STARTS))
    maps = (train_map(sample, start, batch, int(rng.integers(2**31))) for start in starts)
    return min(map(kmeans.costs, maps), key=lambda costs: costs.min(axis=1).sum()).argmin(axis=1)


def batch_som(problem: Problem, rng: np.random.Generator) -> Array:
    return som(problem, rng, batch=True)


def _run(shared: tuple[Algorithm, Problem], index: int) -> Arrays:
    algorithm, problem = shared
    labels = algorithm(problem, problem.rng("member", index)).astype(np.int64)
    return {"labels": _numbered_by_class(labels, problem) if problem.prior.has_labels else labels}


def _numbered_by_class(labels: Array, problem: Problem) -> Array:
    """A cluster may drift from the class that it started at; give each the name that fits best."""
    from scipy.optimize import linear_sum_assignment

    shared = one_hot(labels, problem.k) @ one_hot(problem.prior.labels, problem.k).T
    return linear_sum_assignment(shared + 1e-3 * np.eye(problem.k), maximize=True)[1][labels]
