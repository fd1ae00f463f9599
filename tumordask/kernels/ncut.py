"""Normalized cuts, plain and biased towards seeds (Maji, Vishnoi and Malik 2011)."""

import numpy as np

from tumordask.kernels.soft_kmeans import (
    closeness,
    label_costs,
    one_hot,
    soft_kmeans,
    unit_columns,
    weighted_means,
)
from tumordask.kernels.spectrum import Spectrum
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.prior import Prior

_STARTS = 10


def biased_vectors(spectrum: Spectrum, seeds: Array, gamma: float | None = None) -> Array:
    """Return the (s, n) biased vectors of the (s, n) boolean seed sets.

    By default `gamma` is minus the mean eigenvalue: the lower it is, the more the seeds count.
    """
    values, vectors, degree = spectrum.values[1:], spectrum.vectors[:, 1:], spectrum.degree
    if gamma is None:
        gamma = -max(float(values.mean()), 0.01)
    if gamma >= values[0]:
        raise InputError(
            f"gamma is {gamma}, but must be below the second eigenvalue, {values[0]:.3g}."
        )
    inside = np.maximum(seeds @ degree, 1e-30)[:, None]
    outside = np.maximum(degree.sum() - inside, 1e-30)
    bias = np.sqrt(inside * outside / degree.sum()) * np.where(seeds, 1 / inside, -1 / outside)
    return (bias * degree) @ vectors / (values - gamma) @ vectors.T


def plain_cut(spectrum: Spectrum, k: int, prior: Prior, rng: np.random.Generator) -> Array:
    """Return the best of several k-means partitions of the k lowest eigenvectors."""
    strength = np.sqrt(np.maximum(1 - spectrum.values[:k], 0))
    points = unit_columns((spectrum.vectors[:, :k] * strength).T).astype(np.float32, order="C")
    belief, distance = soft_kmeans(
        np.broadcast_to(points, (_STARTS, *points.shape)), k, prior, 30, rng
    )
    return belief[distance.argmin()].argmax(axis=0)


def biased_cut(
    spectrum: Spectrum, clusters: Array, fit: Array, labels: Array, gamma: float | None = None
) -> Array:
    """Cut towards the half of each preliminary cluster that fits it best, and round.

    `fit` is each sample's (k, n) affinity to the `clusters`; `labels` are the known classes.
    """
    k = len(fit)
    seeds = clusters == np.arange(k)[:, None]
    for c in np.flatnonzero(seeds.any(axis=1)):
        seeds[c] &= fit[c] >= np.median(fit[c, seeds[c]])
    # The constant vector is put back so that, with two clusters, the points do not collapse to ±1.
    level = np.sqrt(seeds @ spectrum.degree)[:, None] / spectrum.degree.sum()
    shift = -max(float(spectrum.values[1:].mean()), 0.01) if gamma is None else gamma
    points = unit_columns(biased_vectors(spectrum, seeds, gamma) + level / max(-shift, 0.01))
    costs = label_costs(labels, k)
    for _ in range(10):
        centres = weighted_means(points, one_hot(clusters, k))
        before, clusters = clusters, (closeness(points, centres) - costs).argmax(axis=0)
        if np.array_equal(before, clusters):
            break
    return clusters
