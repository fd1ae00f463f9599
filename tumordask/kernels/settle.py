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


def settle(scores: Array, prior: Prior) -> tuple[Array, float]:
    """Return the (k, n) memberships from log-evidence `scores`, and the share of wrong pairs.

    Neither how sure expression is nor how often the expert errs is known. So the result is the
    mean over a grid of both, each point weighted by how well it predicts the pairs.
    """
    costs = label_costs(prior.labels, len(scores))
    if not prior.has_pairs:
        return softmax(scores - costs), 0.0
    trust, error_rate = np.array(list(product(_TRUST_IN_EXPRESSION, _ERROR_RATES)), np.float32).T
    messages = PairMessages(prior.pairs, prior.same, len(trust), len(scores))
    beliefs = messages.beliefs(softmax(trust[:, None, None] * scores - costs), error_rate, 8)
    log_chance = messages.log_chance(error_rate) + _FLAWLESS_ODDS * (error_rate < 0.01)
    weights = softmax(log_chance[:, None])[:, 0]
    return np.tensordot(weights, beliefs, 1), float(weights @ error_rate)
