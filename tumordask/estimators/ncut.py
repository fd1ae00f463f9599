"""The biased normalized cut of any graph."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse
from sklearn.utils import check_array

from tumordask.kernels.ncut import biased_vectors
from tumordask.kernels.spectrum import low_spectrum
from tumordask.runtime.blas import one_blas_thread
from tumordask.values.arrays import Array, Matrix
from tumordask.values.errors import InputError
from tumordask.values.options import check_integer
from tumordask.values.settings import Settings
from tumordask.values.wording import listed


class BiasedCut(NamedTuple):
    """With a list of seed sets, `vector` and `inside` have a row for each set."""

    vector: Array  # (n,) high near the seeds
    inside: Array  # (n,) bool: above the threshold with the lowest normalized cut
    eigenvalues: Array  # (K,) of L u = λ D u, from 0


def biased_normalized_cut(
    affinity: Any,
    seeds: Any,
    *,
    n_eigenvectors: int = 25,
    gamma: float | None = None,
    random_state: int = 0,
) -> BiasedCut:
    """Find a good cut of a graph near a set of seeds (Maji, Vishnoi and Malik 2011).

    Parameters
    ----------
    affinity : array-like or sparse matrix of shape (n, n)
        Symmetric and not negative, with an edge at every node.
    seeds : positions or boolean mask of shape (n,), or a list of those
        One eigensolve serves all sets.
    n_eigenvectors : int
        The number K of eigenpairs. With K >= n the vector solves (L − γD) x = D s exactly.
    gamma : float, optional
        Below the second eigenvalue. The lower it is, the nearer the vector stays to the seeds.
        The default is minus the mean eigenvalue.
    random_state : int
        Seeds the eigensolver.

    Returns
    -------
    BiasedCut
        The named tuple ``(vector, inside, eigenvalues)``.
    """
    check_integer("n_eigenvectors", n_eigenvectors, 2, 10_000_000)
    Settings(gamma=gamma, seed=random_state)
    graph = _checked_graph(affinity)
    sets = list(seeds) if np.iterable(seeds) else [seeds]
    several = any(map(np.iterable, sets))
    masks = np.array([_mask(each, graph.shape[0]) for each in (sets if several else [sets])])
    with one_blas_thread():
        spectrum = low_spectrum(graph, n_eigenvectors, np.random.default_rng(random_state))
        vectors = biased_vectors(spectrum, masks, gamma)
    edges = coo_array(graph)
    inside = np.array([_best_threshold(edges, spectrum.degree, vector) for vector in vectors])
    rows = slice(None) if several else 0
    return BiasedCut(vectors[rows], inside[rows], spectrum.values)


def _checked_graph(affinity: Any) -> Matrix:
    graph = check_array(affinity, accept_sparse="csr", dtype=np.float64, input_name="affinity")
    graph = csr_array(graph) if issparse(graph) else graph
    if graph.shape[0] != graph.shape[1]:
        raise InputError(f"affinity has the shape {graph.shape}, but must be square.")
    if graph.min() < 0:
        raise InputError(f"affinity holds {graph.min():g}, but must be at least 0.")
    if (gap := abs(graph - graph.T).max()) > 1e-6 * graph.max():
        raise InputError(f"affinity differs from its transpose by {gap:g}, but must be symmetric.")
    if len(alone := np.flatnonzero(graph.sum(axis=1) == 0)):
        raise InputError(f"Every node needs an edge, but these have none: {listed(alone)}.")
    return graph


def _mask(seeds: Any, n: int) -> Array:
    given = np.array(list(seeds) if np.iterable(seeds) else [seeds])
    if given.dtype.kind in "iu" and given.ndim == 1 and ((given >= 0) & (given < n)).all():
        given = np.isin(np.arange(n), given)
    if given.dtype != bool or given.shape != (n,) or given.all() or not given.any():
        raise InputError(
            f"The seeds are {np.array2string(given, threshold=10)}, but must be some and not all "
            f"of the nodes, as positions from 0 to {n - 1} or as a boolean mask."
        )
    return given


def _best_threshold(edges: coo_array, degree: Array, vector: Array) -> Array:
    """Try every threshold at once: an edge is inside from the rank of its later end."""
    rank = np.argsort(np.argsort(-vector, kind="stable"))
    later = np.maximum(rank[edges.row], rank[edges.col])
    volume = np.bincount(rank, degree).cumsum()[:-1]
    cut = volume - np.bincount(later, edges.data, len(rank)).cumsum()[:-1]
    return rank <= (cut / (volume * (degree.sum() - volume))).argmin()
