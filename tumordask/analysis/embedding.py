"""Views of the samples that know nothing of the clusters: principal components, and t-SNE."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.tsne import tsne
from tumordask.values.arrays import Array

MAX_POINTS = 1200
_MIN_POINTS_A_CLUSTER = 10
_COMPONENTS, _ROUNDS = 30, 4


@dataclass(frozen=True, eq=False)
class Embedding:
    rows: Array  # (s,) the samples shown: all, or a random draw from a large cohort
    scores: Array  # (s, 2) the first principal components
    shares: Array  # (2,) of the variance
    neighbourhoods: Array  # (s, 2) t-SNE of the leading components


def embed(values: Array, labels: Array) -> Embedding:
    """Lay out the samples. `labels` only sees to it that no cluster is left out of the draw."""
    rng = np.random.default_rng(0)
    chance = np.maximum(
        MAX_POINTS / len(labels), _MIN_POINTS_A_CLUSTER / np.bincount(labels)[labels]
    )
    rows = np.flatnonzero(rng.random(len(labels)) < chance)
    centred = values[rows]
    centred -= centred.mean(axis=0)
    centred /= np.abs(centred).max() or 1  # squares of raw intensities could overflow float32
    scores = _components(centred, rng)
    total = np.einsum("ij,ij->", centred, centred, dtype=np.float64)
    shares = (scores[:, :2] ** 2).sum(axis=0) / (total or 1)
    return Embedding(rows, scores[:, :2], shares, tsne(scores))


def _components(centred: Array, rng: np.random.Generator) -> Array:
    """Return the leading scores, by subspace iteration; zeros past the rank of the values."""
    basis = rng.standard_normal((len(centred), _COMPONENTS), np.float32)
    for _ in range(_ROUNDS):
        basis, _ = np.linalg.qr(centred @ (centred.T @ basis))
    vectors, lengths, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    scores = np.zeros((len(centred), _COMPONENTS))
    scores[:, : len(lengths)] = basis @ vectors * lengths
    return scores
