"""How unlike a run's samples a new one is.

The run's samples are described by their leading principal components, with even noise around them.
Limits come from samples that were left out of that description, since those in it lie too close.
"""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.classifier import training_rows
from tumordask.kernels.likeness import Likeness, fit_likeness
from tumordask.values.arrays import Array

_MOST_SAMPLES, _FOLDS, _SPARE_COMPONENTS = 600, 5, 10
_MANY_GENES = 50  # below this, directions say little
_AMPLE_LIKENESS = 0.7  # however uniform the run's clusters are, this much is enough
_STRANGE = 3.0  # in robust standard deviations of the run's own samples


@dataclass(frozen=True)
class Spread:
    """A median, and a standard deviation that outliers do not move."""

    centre: float
    deviation: float

    @classmethod
    def of(cls, values: Array) -> Spread:
        centre = float(np.median(values))
        return cls(centre, 1.4826 * float(np.median(np.abs(values - centre))) + 1e-9)

    def scores(self, values: Array) -> Array:
        return (values - self.centre) / self.deviation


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
        outside = (total - explained).clip(0) / self.noise
        distances = (squares / self.variances).sum(axis=1) + outside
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
    likeness: Likeness
    usual_likeness: Spread
    usual_log_distance: Spread

    def unlike(self, centred: Array, calls: Array, measured: Array) -> Array:
        """Return which rows are unlike the run's samples, or unlike each of its clusters.

        `measured` is each row's share of genes with a value. The others sit at the run's mean,
        which makes its likeness both lower and less certain.
        """
        distances, explained = self.shape.measure(centred)
        signatures = self.signatures[calls]
        along, strength = (centred * signatures).sum(axis=1), (signatures**2).sum(axis=1)
        chance = np.sqrt(strength * (centred**2).mean(axis=1))  # of `along`, with genes shuffled
        signed = (along > strength / 2) & (along > 3 * chance)
        odd = (distances > self.far) | (explained < self.least_explained)
        likeness = self.likeness.of(centred / measured[:, None])
        # Distance adds to the doubt, but only so far: a noisy sample of a known cluster is kept.
        distant = self.usual_log_distance.scores(np.log(distances)).clip(max=_STRANGE)
        strangeness = distant / 2 - measured * self.usual_likeness.scores(likeness)
        foreign = (strangeness > _limit(self.n_samples)) & (likeness < _AMPLE_LIKENESS)
        return (distances > self.remote) | (odd & ~signed) | foreign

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
    rows = training_rows(labels, _MOST_SAMPLES)
    likeness, own = fit_likeness(centred[rows], labels[rows])
    if n < _FOLDS:
        boundless = Spread(0, np.inf)
        return Novelty(shape, signatures, np.inf, np.inf, 0.0, n, likeness, boundless, boundless)
    folds = np.arange(n) % _FOLDS
    left_out = [
        _fit_shape(values[folds != fold], rank).measure(values[folds == fold])
        for fold in range(_FOLDS)
    ]
    distances, explained = np.hstack(left_out)
    logs = Spread.of(np.log(distances))
    far = float(np.exp(logs.centre + max(_limit(n) * logs.deviation, 0.1)))
    remote = max(1.3 * far, 1.25 * float(np.quantile(distances, 0.99)))
    least_explained = float(np.quantile(explained, 0.02)) / 2 if m >= _MANY_GENES else 0.0
    return Novelty(
        shape, signatures, far, remote, least_explained, n, likeness, Spread.of(own), logs
    )


def _limit(n: int) -> float:
    """Allow more where few samples show what is usual."""
    return _STRANGE + 20 / n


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
