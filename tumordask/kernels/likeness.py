"""How fully a sample shows what sets its nearest cluster apart.

A subtype that a run never saw is often no more distant than the run's tumours are from one
another. But it lacks what marks each known cluster, so a regression on them scores it low for all.
"""

from dataclasses import dataclass

import numpy as np

from tumordask.values.arrays import Array

_RIDGE = 0.3  # of the mean squared norm of the samples
_LEAST_LEVEL = 0.3  # a cluster that regression can hardly find must not claim every sample


@dataclass(frozen=True, eq=False)
class Likeness:
    """Linear scores that are 1 for a typical new member of a cluster, and near 0 for others."""

    weights: Array  # (m, k)
    intercepts: Array  # (k,)

    def of(self, centred: Array) -> Array:
        return (centred @ self.weights + self.intercepts).max(axis=1)


def fit_likeness(values: Array, labels: Array) -> tuple[Likeness, Array]:
    """Return the ridge regression, and each sample's likeness when it is left out of that."""
    n, members = len(labels), labels[:, None] == np.unique(labels)
    mean, shares = values.mean(axis=0), members.mean(axis=0)
    centred = values - mean
    gram = centred @ centred.T
    inverse = np.linalg.inv(gram + (_RIDGE * np.trace(gram) / n + 1e-30) * np.eye(n))
    dual = inverse @ (members - shares)
    left_out = members - dual / (np.diag(inverse) - inverse.mean(axis=1))[:, None]
    # Ridge shrinks small clusters most, so each is measured against its own members.
    overall = np.median(left_out[members])
    levels = [np.median([*left_out[own, c], overall]) for c, own in enumerate(members.T)]
    scale = 1 / np.maximum(levels, _LEAST_LEVEL)
    weights = centred.T @ dual * scale
    return Likeness(weights, shares * scale - mean @ weights), (left_out * scale).max(axis=1)
