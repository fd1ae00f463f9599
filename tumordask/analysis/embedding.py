"""Views of the samples that know nothing of the clusters: principal components, and t-SNE."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.projection import View, fit_axes
from tumordask.kernels.tsne import tsne
from tumordask.values.arrays import Array

MAX_POINTS = 1200
_MIN_POINTS_A_CLUSTER = 10
_COMPONENTS = 30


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
    shown = values[rows]
    fitted = fit_axes(shown, View(power=0, evenness=0), _COMPONENTS, rng)
    shown -= shown.mean(axis=0)
    scores = (shown @ fitted["axes"][::-1].T).astype(float)
    scores = np.pad(scores, ((0, 0), (0, 1)))  # two samples, or one gene, have one component
    shares = scores[:, :2].var(axis=0) / (shown.var(axis=0, dtype=float).sum() or 1)
    return Embedding(rows, scores[:, :2], shares, tsne(scores))
