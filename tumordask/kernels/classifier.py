"""Logistic regression from prepared values to a run's clusters."""

import warnings
from dataclasses import dataclass

import numpy as np

from tumordask.values.arrays import Array

_MOST_SAMPLES = 5000
_INVERSE_PENALTY = 100.0  # for values scaled to a total variance of 1; accuracy is flat around it


@dataclass(frozen=True, eq=False)
class Classifier:
    """Linear scores for values that are centred on the run's means."""

    weights: Array  # (m, k)
    intercepts: Array  # (k,); -inf for a cluster without samples

    def probabilities(self, centred: Array) -> Array:
        scores = centred @ self.weights + self.intercepts
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def training_rows(labels: Array, most: int = _MOST_SAMPLES) -> Array:
    """Return a bounded number of rows in a fixed random order; small clusters stay whole."""
    order = np.random.default_rng(0).permutation(len(labels))
    if len(labels) <= most:
        return order
    present = np.unique(labels)
    kept = np.zeros(len(labels), bool)
    for cluster in present:
        kept[order[labels[order] == cluster][: max(most // len(present), 1)]] = True
    return order[kept[order]]


def fit_classifier(centred: Array, labels: Array, k: int) -> Classifier:
    """Fit with every cluster weighted alike, so that a rare subtype is not argued away."""
    present = np.unique(labels)
    weights, intercepts = np.zeros((centred.shape[1], k)), np.full(k, -np.inf)
    intercepts[present] = 0
    if len(present) == 1:
        return Classifier(weights, intercepts)
    from sklearn.linear_model import LogisticRegression

    spread = np.sqrt(np.einsum("ij,ij->", centred, centred) / len(centred)) or 1.0
    model = LogisticRegression(max_iter=1000)
    balance = len(labels) / len(present) / np.bincount(labels)[labels]
    with warnings.catch_warnings():
        # scikit-learn suspects a regression problem where most clusters have one sample.
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(centred / spread, labels, sample_weight=_INVERSE_PENALTY * balance)
    scored = present[1:] if len(present) == 2 else present
    weights[:, scored], intercepts[scored] = model.coef_.T / spread, model.intercept_
    return Classifier(weights, intercepts)
