"""Ridge regression of the known labels on standardised genes."""

import numpy as np

from tumordask.kernels.soft_kmeans import one_hot
from tumordask.values.arrays import Array


def label_scores(values: Array, labels: Array, taught: Array, k: int) -> Array:
    """Return (k, n) class scores, learned from the rows `taught`, each left out of its own fit.

    The penalty is the mean squared length of those rows, so that it needs no tuning.
    """
    centre = values[taught].mean(axis=0)
    spread = values[:: max(len(values) // 1000, 1)].std(axis=0)
    spread += 1e-6 * spread.max() + 1e-30
    known = (values[taught] - centre) / spread
    gram = known @ known.T
    inverse = np.linalg.inv(gram + (gram.trace() / len(known) + 1e-6) * np.eye(len(known)))
    targets = one_hot(labels[taught], k)
    shares = targets.mean(axis=1, keepdims=True)
    slopes = ((targets - shares) @ inverse).astype(np.float32) @ known / spread
    scores = slopes @ values.T - (slopes @ centre)[:, None] + shares
    leverage = np.vecdot(gram, inverse) + 1 / len(known)
    scores[:, taught] = (scores[:, taught] - leverage * targets) / (1 - leverage)
    return scores
