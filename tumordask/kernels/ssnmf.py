"""Semi-supervised symmetric tri-factorization (Chen, Rege, Dong and Hua 2008)."""

import numpy as np

from tumordask.kernels.soft_kmeans import unit_columns
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

_TINY = 1e-30


def centred_cosines(points: Array) -> Array:
    """Return the (n, n) cosines between the centred rows of `points`, with a zero diagonal."""
    directions = unit_columns((points - points.mean(axis=0)).T)
    cosines = directions.T @ directions
    np.fill_diagonal(cosines, 0)
    return cosines


def guide(similarity: Array, prior: Prior, reward: float) -> None:
    """Raise `similarity` in place on must-links, lower it on cannot-links, and clip it at 0.

    Two labelled samples count as a pair.
    """
    change = np.where(prior.same, reward, -reward)
    for first, second in (prior.pairs.T, prior.pairs.T[::-1]):
        similarity[first, second] += change
    for row in (labelled := np.flatnonzero(prior.labels >= 0)):
        others = labelled[labelled != row]
        similarity[row, others] += (
            np.where(prior.labels[others] == prior.labels[row], 1, -1) * reward
        )
    np.maximum(similarity, 0, out=similarity)


def tri_factorize(
    similarity: Array, start: Array, max_iter: int = 500, tolerance: float = 1e-6
) -> tuple[Array, Array, list[float]]:
    """Fit A ≈ G S Gᵀ from a positive (n, k) start. Return G, S and the loss before each step."""
    loadings, k = start.astype(np.float64), start.shape[1]
    core = np.eye(k) + 0.01
    total = float(np.einsum("ij,ij->", similarity, similarity, dtype=np.float64))
    losses: list[float] = []
    for _ in range(max_iter):
        pulled = (similarity @ loadings.astype(similarity.dtype)).astype(np.float64)
        projected, gram = loadings.T @ pulled, loadings.T @ loadings
        losses.append(total + float((core * (gram @ core @ gram - 2 * projected)).sum()))
        if len(losses) > 1 and losses[-2] - losses[-1] <= tolerance * losses[-1]:
            break
        core *= np.sqrt(projected / (gram @ core @ gram + _TINY))
        loadings *= (pulled @ core / (loadings @ (core @ gram @ core) + _TINY)) ** 0.25
    return loadings, core, losses
