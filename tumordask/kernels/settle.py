"""The last word on each sample: expression against the prior knowledge."""

from itertools import product

import numpy as np

from tumordask.kernels.messages import PairMessages
from tumordask.kernels.soft_kmeans import label_costs, softmax
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior

_TRUST_IN_EXPRESSION = (0.5, 0.8, 1.2)
_ERROR_RATES = (0.001, 0.03, 0.1, 0.2)
_FLAWLESS_ODDS = 1.0  # log-odds, before the data, that the pairs are all but free of errors
_WRONG_LABELS = 0.02
_FEWEST_LABELS = 4  # with fewer in a class, a label that is left out leaves too little to judge by


def settle(scores: Array, prior: Prior) -> tuple[Array, float]:
    """Return the (k, n) memberships from log-evidence `scores`, and the share of wrong pairs.

    Neither how sure expression is nor how often the expert errs is known. So the result is the
    mean over a grid of both, each point weighted by how well it predicts the knowledge.
    """
    if not (prior.has_pairs or prior.has_labels):
        return softmax(scores), 0.0
    grid = product(_TRUST_IN_EXPRESSION, _ERROR_RATES if prior.has_pairs else [0])
    trust, error_rate = np.array(list(grid), np.float32).T
    local = softmax(trust[:, None, None] * scores) * _label_likelihood(prior.labels, len(scores))
    label_chance = local.sum(axis=1, keepdims=True)
    messages = PairMessages(prior.pairs, prior.same, len(trust), len(scores))
    beliefs = messages.beliefs(local / label_chance, error_rate, 8)
    log_chance = messages.log_chance(error_rate) + np.log(label_chance).sum(axis=(1, 2))
    weights = softmax((log_chance + _FLAWLESS_ODDS * (error_rate < 0.01))[:, None])[:, 0]
    return np.tensordot(weights, beliefs, 1), float(weights @ error_rate)


def _label_likelihood(labels: Array, k: int) -> Array:
    """Return the (k, n) chance of each sample's label in each cluster, relative to its own."""
    costs = label_costs(labels, k)
    fallible = np.bincount(labels + 1)[labels + 1] >= _FEWEST_LABELS
    mistaken = np.float32(_WRONG_LABELS / (1 - _WRONG_LABELS) / (k - 1))
    return np.where((costs > 0) & fallible, mistaken, np.exp(-2 * costs))
