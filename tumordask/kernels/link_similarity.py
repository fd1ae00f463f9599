"""The link-based similarities of LCE (Iam-On, Boongoen and Garrett 2010).

Each takes `solutions`, (B, n) cluster numbers, and returns (n, n) float32 with a unit diagonal.
Where a plain consensus counts two samples in different clusters as unrelated, these credit them
with the similarity of those clusters.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from tumordask.values.arrays import Array

DECAY = 0.8
_ROUNDS = 5


def connected_triples(solutions: Array) -> Array:
    """CTS: two clusters of one member are alike if they overlap the same third clusters."""
    indicator, bounds = _side_by_side(solutions)
    jaccard = _jaccard(indicator)
    triples = np.zeros_like(jaccard)
    for start, stop in pairwise(bounds):
        for cluster in range(start, stop):
            linked = np.flatnonzero(jaccard[cluster])
            shared = np.minimum(jaccard[start:stop, linked], jaccard[cluster, linked])
            triples[cluster, start:stop] = shared.sum(axis=1)
    return _carry(indicator, _decayed(triples), 1 / len(solutions))


def simrank(solutions: Array) -> Array:
    """SRS: samples are alike if their clusters are, and clusters if their samples are."""
    indicator, _ = _side_by_side(solutions)
    averaging = csr_array((indicator / indicator.sum(axis=0)).T, dtype=np.float32)
    scale = DECAY / len(solutions) ** 2
    samples = _carry(indicator, np.eye(indicator.shape[1], dtype=np.float32), scale)
    for _ in range(_ROUNDS - 1):
        samples = _carry(indicator, _carry(averaging, samples, DECAY), scale)
    return samples


def approximate_simrank(solutions: Array) -> Array:
    """ASRS: one step of SimRank over the graph of overlapping clusters."""
    indicator, _ = _side_by_side(solutions)
    jaccard = _jaccard(indicator)
    jaccard /= np.maximum(np.count_nonzero(jaccard, axis=1), 1)[:, None]
    return _carry(indicator, _decayed(jaccard @ jaccard.T), 1 / len(solutions) ** 2)


def _side_by_side(solutions: Array) -> tuple[csr_array, Array]:
    """Return the indicators of all non-empty clusters, and where each member's columns start."""
    codes = np.array([np.unique(solution, return_inverse=True)[1] for solution in solutions])
    bounds = np.append(0, np.cumsum(codes.max(axis=1) + 1))
    columns = (codes.T + bounds[:-1]).ravel()
    rows = np.arange(0, codes.size + 1, len(codes))
    return csr_array((np.ones(codes.size, np.float32), columns, rows)), bounds


def _jaccard(indicator: csr_array) -> Array:
    """Return the overlaps of the clusters. No cluster is its own neighbour."""
    overlap = (indicator.T @ indicator).toarray()
    sizes = overlap.diagonal().copy()
    np.fill_diagonal(overlap, 0)
    overlap /= sizes[:, None] + sizes - overlap
    return overlap


def _decayed(links: Array) -> Array:
    """Scale, in place, the strongest link between two clusters to DECAY, and the diagonal to 1."""
    np.fill_diagonal(links, 0)
    links *= DECAY / (links.max() or 1)
    np.fill_diagonal(links, 1)
    return links


def _carry(weights: csr_array, similarity: Array, scale: float) -> Array:
    """Return scale * W S Wᵀ with a unit diagonal, for a symmetric S."""
    carried = weights @ (weights @ similarity).T
    carried *= scale
    np.fill_diagonal(carried, 1)
    return carried
