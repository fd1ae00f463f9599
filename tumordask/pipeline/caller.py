"""Calls for new samples: a model of a finished run, on the genes that the new data has."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from tumordask.kernels.blocks import row_blocks
from tumordask.kernels.classifier import Classifier, fit_classifier, training_rows
from tumordask.kernels.novelty import Novelty, fit_novelty
from tumordask.values.arrays import Array
from tumordask.values.result import Result

_SAME_SAMPLE = 0.02  # of the typical distance from the mean: rounding in a file, and no more


@dataclass(frozen=True, eq=False)
class Caller:
    """What is learned from a run. Its parts take values of the shared genes, less `means`."""

    shared: Array  # (s,) columns of the run's prepared values
    means: Array  # (s,)
    deviations: Array  # (s,)
    classifier: Classifier
    novelty: Novelty
    directions: Array  # (s, 8) random, to look samples up by
    fingerprints: Array  # (n, 8) the run's samples along them

    def own_samples(self, fingerprints: Array) -> Array:
        """Return the row of the run that each new sample is, or -1."""
        from scipy.spatial import KDTree

        # With few genes, another sample may well lie as close as a rounded copy.
        closeness = _SAME_SAMPLE if len(self.shared) >= 10 else 1e-6
        bound = closeness * np.sqrt((self.deviations**2).sum())
        distances, rows = KDTree(self.fingerprints).query(fingerprints, distance_upper_bound=bound)
        return np.where(np.isfinite(distances), rows, -1)


# Beside the results, not in them: a result stays frozen, storable and picklable.
_CALLERS: WeakKeyDictionary[Result, Caller] = WeakKeyDictionary()


def caller_for(result: Result, shared: Array) -> Caller:
    """Return the model for these genes, fitting it unless it is the one last asked for."""
    caller = _CALLERS.get(result)
    if caller is None or not np.array_equal(caller.shared, shared):
        caller = _CALLERS[result] = _fit(result, shared)
    return caller


def _fit(result: Result, shared: Array) -> Caller:
    values, k = result.prepared.values, result.clustering.membership.shape[1]
    rows = training_rows(result.clustering.labels)
    labels = result.clustering.labels[rows]
    means, deviations = _moments(values, shared)
    centred = values[np.ix_(rows, shared)] - means
    directions = np.random.default_rng(0).normal(size=(len(shared), 8)) / np.sqrt(8)
    fingerprints = [
        (values[part].take(shared, axis=1) - means) @ directions
        for part in row_blocks(*values.shape)
    ]
    classifier, novelty = fit_classifier(centred, labels, k), fit_novelty(centred, labels, k)
    return Caller(
        shared, means, deviations, classifier, novelty, directions, np.vstack(fingerprints)
    )


def _moments(values: Array, shared: Array) -> tuple[Array, Array]:
    means = values.mean(axis=0, dtype=float)
    squares = sum(((values[part] - means) ** 2).sum(axis=0) for part in row_blocks(*values.shape))
    return means[shared], np.sqrt(squares / len(values))[shared]
