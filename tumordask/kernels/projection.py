"""One decomposition of the values, which each member refines on its own genes."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from tumordask.values.arrays import Array, Arrays

RANK = 50
_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class View:
    """A way of looking at the values. Subtypes that hide in one often show in another."""

    power: float  # log2 abundances become abundance ** power; 0 leaves them logged
    evenness: float  # each gene is divided by its standard deviation to this power

    def unlogged(self, values: Array, ceiling: Array) -> Array:
        """Return a new array. Dividing by the abundance `2 ** ceiling` rules out overflow."""
        shifted = values - ceiling
        if self.power:
            shifted *= np.float32(self.power)
            np.exp2(np.minimum(shifted, 8, out=shifted), out=shifted)
        return shifted


@dataclass(frozen=True, eq=False)
class Projection:
    """A view of the centred values, as `basis.T @ loadings`."""

    basis: Array  # (r, n), orthonormal rows
    loadings: Array  # (r, m)
    variance: Array  # (m,) of each gene in the view
    by_spread: Array  # (m,) the genes, from the most variable before they were evened out

    @property
    def scores(self) -> Array:
        """The (r, n) principal scores, in no set order."""
        return self.basis * np.linalg.norm(self.loadings, axis=1, keepdims=True)

    def components(self, genes: Array) -> tuple[Array, Array]:
        """Return the unit principal components (r, n) of `genes`, and their (r,) sums of squares.

        The strongest come first.
        """
        own = self.loadings[:, genes]
        squares, rotation = np.linalg.eigh(own @ own.T)
        return rotation[:, ::-1].T.copy() @ self.basis, np.maximum(squares[::-1], 0)


def gene_components(centred: Array) -> tuple[Array, Array]:
    """Return what `Projection.components` does, from the (genes, n) centred values themselves."""
    squares, rotation = np.linalg.eigh(centred @ centred.T)
    strongest = slice(None, -centred.shape[1], -1)
    squares = np.maximum(squares[strongest], 1e-6 * squares[-1] + 1e-30)
    return (rotation[:, strongest] / np.sqrt(squares)).T.copy() @ centred, squares


def fit_axes(sample: Array, view: View, rank: int, rng: np.random.Generator) -> Arrays:
    """Learn a view's scaling and its leading principal axes from `sample`, (rows, m)."""
    ceiling = sample.max(keepdims=True)
    centred = view.unlogged(sample, ceiling)
    centre = centred.mean(axis=0)
    centred -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    scale = (spread + 1e-6 * spread.max() + 1e-30) ** np.float32(-view.evenness)
    scale /= np.sqrt(np.mean(np.square(spread * scale, dtype=float))) or 1
    centred *= scale
    axes = _leading_axes(centred, min(rank, max(len(sample) - 1, 1), sample.shape[1]), rng)
    return {"ceiling": ceiling, "centre": centre, "scale": scale, "spread": spread, "axes": axes}


def project(values: Array, view: View, fitted: Arrays) -> Projection:
    """Place every sample on the axes of `fit_axes`, a block at a time."""
    weights = (fitted["axes"] * fitted["scale"]).T
    blocks = []
    for start in range(0, len(values), _BLOCK_ROWS):
        block = view.unlogged(values[start : start + _BLOCK_ROWS], fitted["ceiling"])
        block -= fitted["centre"]
        blocks.append(block @ weights)
    scores = np.concatenate(blocks, dtype=float)
    scores -= scores.mean(axis=0)
    squares, rotation = np.linalg.eigh(scores.T @ scores)
    real = squares > 1e-10 * squares[-1]
    real[-1] = True
    lengths, rotation = np.sqrt(np.maximum(squares[real], 1e-20)), rotation[:, real]
    return Projection(
        basis=((rotation / lengths).T @ scores.T).astype(np.float32),
        loadings=((rotation * lengths).T @ fitted["axes"]).astype(np.float32),
        variance=(fitted["spread"] * fitted["scale"]) ** 2,
        by_spread=np.argsort(-fitted["spread"], kind="stable"),
    )


def _leading_axes(centred: Array, rank: int, rng: np.random.Generator) -> Array:
    """Return (rank, m) orthonormal axes, from the smaller of the two Gram matrices."""
    wide = centred.shape[0] < centred.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    if len(gram) <= 3 * rank:
        vectors = np.linalg.eigh(gram)[1][:, -rank:]
    else:
        vectors = _subspace_iteration(gram, rank, rng)
    if not wide:
        return np.ascontiguousarray(vectors.T)
    axes = vectors.T @ centred
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    return axes * (lengths > 1e-4 * lengths.max()) / np.maximum(lengths, 1e-30)


def _subspace_iteration(gram: Array, rank: int, rng: np.random.Generator) -> Array:
    vectors = rng.standard_normal((len(gram), rank + 14), np.float32)
    for _ in range(4):
        vectors = np.linalg.qr(gram @ vectors)[0]
    return vectors @ eigh(vectors.T @ gram @ vectors)[1][:, -rank:]
