"""How unlike a run's samples a new one is.

The run's samples are described by their leading principal components, with even noise around them.
Limits come from samples that were left out of that description, since those in it lie too close.
"""

from dataclasses import dataclass

import numpy as np

from tumordask.values.arrays import Array

_MOST_SAMPLES, _FOLDS, _SPARE_COMPONENTS = 600, 5, 10
_MANY_GENES = 50  # below this, directions say little


@dataclass(frozen=True, eq=False)
class Shape:
    """A probabilistic principal component analysis."""

    mean: Array  # (m,)
    axes: Array  # (m, r), orthonormal
    variances: Array  # (r,)
    noise: float  # the variance in each other direction

    def unexplained(self, differences: Array) -> Array:
        """Return the part of each row that lies outside the components."""
        return differences - differences @ self.axes @ self.axes.T

    def measure(self, values: Array) -> tuple[Array, Array]:
        """Return each row's Mahalanobis distance, and the share of it that the components hold."""
        centred = values - self.mean
        squares = (centred @ self.axes) ** 2
        total, explained = (centred**2).sum(axis=1) + 1e-300, squares.sum(axis=1)
        distances = (squares / self.variances).sum(axis=1) + (total - explained).clip(
            0
        ) / self.noise
        return np.sqrt(distances) + 1e-12, explained / total


@dataclass(frozen=True, eq=False)
class Novelty:
    """The limits within which a sample is like those of the run."""

    shape: Shape
    signatures: Array  # (k, m): each cluster's mean, less the mean of all
    far: float  # beyond it, a sample must carry its cluster's signature
    remote: float  # beyond it, nothing helps
    least_explained: float
    n_samples: int  # that `shape` was fitted on

    def unlike(self, centred: Array, calls: Array) -> Array:
        """Return which rows are unlike the run's samples, and unlike the cluster they fell in."""
        distances, explained = self.shape.measure(centred)
        signatures = self.signatures[calls]
        along, strength = (centred * signatures).sum(axis=1), (signatures**2).sum(axis=1)
        chance = np.sqrt(strength * (centred**2).mean(axis=1))  # of `along`, with genes shuffled
        signed = (along > strength / 2) & (along > 3 * chance)
        odd = (distances > self.far) | (explained < self.least_explained)
        return (distances > self.remote) | (odd & ~signed)

    def shared_offset(self, residual_sum: Array, squares_sum: float, count: int) -> float:
        """Return the share of `count` samples' unexplained variance that they have in common.

        What chance and the error in the run's own means would give is taken off.
        """
        if count < 2 or squares_sum <= 0 or len(residual_sum) < _MANY_GENES:
            return 0.0
        common = (residual_sum @ residual_sum - squares_sum) / (count - 1) / squares_sum
        return float(common - 1.5 / self.n_samples - 0.5 / count)


def fit_novelty(centred: Array, labels: Array, k: int) -> Novelty:
    """Learn the limits from (n, m) values, whose rows are in random order."""
    signatures = (np.eye(k)[labels] / np.bincount(labels, minlength=k).clip(1)).T @ centred
    values = centred[:_MOST_SAMPLES]
    n, m = values.shape
    rank = min(k + _SPARE_COMPONENTS, n // 4, m // 2)
    shape = _fit_shape(values, rank)
    if n < _FOLDS:
        return Novelty(shape, signatures, np.inf, np.inf, 0.0, n)
    folds = np.arange(n) % _FOLDS
    left_out = [
        _fit_shape(values[folds != fold], rank).measure(values[folds == fold])
        for fold in range(_FOLDS)
    ]
    distances, explained = np.hstack(left_out)
    logs = np.log(distances)
    deviation = 1.4826 * np.median(np.abs(logs - np.median(logs)))
    far = float(np.exp(np.median(logs) + max((3 + 20 / n) * deviation, 0.1)))
    remote = max(1.3 * far, 1.25 * float(np.quantile(distances, 0.99)))
    least_explained = np.quantile(explained, 0.02) / 2 if m >= _MANY_GENES else 0.0
    return Novelty(shape, signatures, far, remote, float(least_explained), n)


def _fit_shape(values: Array, rank: int) -> Shape:
    mean = values.mean(axis=0)
    centred, (n, m) = values - mean, values.shape
    squares, vectors = np.linalg.eigh(centred @ centred.T)
    total = max(squares.sum(), 1e-30)
    leading = np.flatnonzero(squares > 1e-9 * total)[::-1][:rank]
    axes = centred.T @ (vectors[:, leading] / np.sqrt(squares[leading]))
    rest = max(total - squares[leading].sum(), 1e-3 * total)
    noise = rest / max(n - 1 - len(leading), 1) / (m - len(leading))
    return Shape(mean, axes, np.maximum(squares[leading] / n, noise), noise)
