"""A view of the samples that knows nothing of the clusters: their principal components."""

from dataclasses import dataclass

import numpy as np

from tumordask.values.arrays import Array

_COMPONENTS, _SPARE, _ROUNDS = 4, 12, 8
MAX_POINTS = 3000
_MIN_POINTS_A_CLUSTER = 15


@dataclass(frozen=True, eq=False)
class Embedding:
    rows: Array  # (s,) the samples shown: all, or a random draw from a large cohort
    scores: Array  # (s, 4); zeros past the rank of the values
    shares: Array  # (4,) of the variance


def embed(values: Array, labels: Array) -> Embedding:
    """Return the leading components, by subspace iteration. No cluster is left out of the draw."""
    rng = np.random.default_rng(0)
    chance = np.maximum(
        MAX_POINTS / len(labels), _MIN_POINTS_A_CLUSTER / np.bincount(labels)[labels]
    )
    rows = np.flatnonzero(rng.random(len(labels)) < chance)
    centred = values[rows]
    centred -= centred.mean(axis=0)
    centred /= np.abs(centred).max() or 1  # squares of raw intensities could overflow float32
    basis = rng.standard_normal((len(rows), _COMPONENTS + _SPARE), np.float32)
    for _ in range(_ROUNDS):
        basis, _ = np.linalg.qr(centred @ (centred.T @ basis))
    vectors, lengths, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    scores = np.zeros((len(rows), _COMPONENTS))
    scores[:, : len(lengths)] = (basis @ vectors * lengths)[:, :_COMPONENTS]
    total = np.einsum("ij,ij->", centred, centred, dtype=np.float64)
    return Embedding(rows, scores, (scores**2).sum(axis=0) / (total or 1))
