"""The low eigenpairs of a graph's normalized Laplacian."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from tumordask.values.arrays import Array, Matrix


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Solutions of L u = λ D u, from the lowest. The first is the constant vector."""

    degree: Array  # (n,)
    values: Array  # (K,)
    vectors: Array  # (n, K), with uᵀ D u = 1


def factor_operator(factor: Matrix) -> LinearOperator:
    """Return F Fᵀ without forming it."""

    def apply(vectors: Array) -> Array:
        return factor @ (factor.T @ vectors)

    return LinearOperator((factor.shape[0],) * 2, apply, matmat=apply, dtype=factor.dtype)


def low_spectrum(affinity: Any, count: int, rng: np.random.Generator) -> Spectrum:
    """Solve for the `count` lowest pairs of a symmetric array, sparse matrix or linear operator."""
    n, dtype = affinity.shape[0], affinity.dtype
    degree = np.maximum(affinity @ np.ones(n, dtype), 1e-30, dtype=float)
    scale = degree[:, None] ** -0.5
    constant = np.sqrt(degree / degree.sum())[:, None]

    def shifted(vectors: Array) -> Array:
        """Apply 3 − L. The shift makes ARPACK's relative tolerance an absolute one."""
        return scale * (affinity @ (scale * vectors).astype(dtype)) + 2 * vectors

    tolerance = 1e-5 if dtype == np.float32 else 1e-10
    values, vectors = _largest(shifted, constant, min(count, n) - 1, tolerance, rng)
    values = np.maximum(np.concatenate([[0], 3 - values]), 0)
    return Spectrum(degree, values, scale * np.hstack([constant, vectors]))


def _largest(
    apply: Callable[[Array], Array],
    known: Array,
    count: int,
    tolerance: float,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Return the largest eigenpairs of an operator whose eigenvalues are at least 1, but `known`.

    Lanczos can miss copies of a repeated eigenvalue, and gives no sign of it. So what was found
    is deflated, and the search goes on until nothing larger than the last one is left.
    """
    n = len(known)
    values, vectors = np.empty(0), np.empty((n, 0))

    def deflated(block: Array) -> Array:
        block = block.reshape(n, -1)
        block = apply(block - taken @ (taken.T @ block))
        return block - taken @ (taken.T @ block)

    taken = known
    if n <= max(2 * count + 2, 32):  # no room for a Krylov space
        values, vectors = np.linalg.eigh(deflated(np.eye(n)))
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    operator = LinearOperator((n, n), deflated, dtype=float)
    while count:
        # The check needs less accuracy than the solve, so it comes first, and roughly.
        if len(values) and _eigsh(operator, 1, 1e-3, rng)[0][0] <= values[-1] + 10 * tolerance:
            break
        more_values, more_vectors = _eigsh(operator, count, tolerance, rng)
        order = np.argsort(-np.concatenate([values, more_values]), kind="stable")[:count]
        values = np.concatenate([values, more_values])[order]
        vectors = np.hstack([vectors, more_vectors])[:, order]
        taken = np.hstack([known, vectors])
    return values, vectors


def _eigsh(
    operator: LinearOperator, count: int, tolerance: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    return eigsh(operator, count, which="LA", tol=tolerance, rng=rng)
