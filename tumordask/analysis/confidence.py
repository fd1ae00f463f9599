"""The confidence of each call, and whether it can be read as a chance."""

import numpy as np

from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.result import Clustering
from tumordask.values.trust import Trust

_PAIRS_A_CLUSTER, _LABELS_A_CLUSTER = 5, 2


def confidence_of(clustering: Clustering, prior: Prior, trust: Trust | None) -> Array:
    """Return the membership of each call. A call that rests on a label shares the doubt on it."""
    labels = clustering.labels
    confidence = clustering.membership[np.arange(len(labels)), labels].clip(0, 1)
    if trust is not None:
        kept = prior.labels == labels
        confidence[kept] = np.minimum(confidence[kept], 1 - trust.label_doubt[kept])
    return confidence


def is_calibrated(clustering: Clustering, prior: Prior, trust: Trust | None) -> bool:
    """Whether this is a case in which the confidence was measured to be the chance of a right call.

    Only knowledge says what "right" means: it must bear on every cluster, and fit expression.
    """
    k = clustering.membership.shape[1]
    if k == 1 or clustering.evidence is None or not trust or trust.support.verdict != "supported":
        return False
    by_labels = len(prior.classes) == k and (prior.labels >= 0).sum() >= _LABELS_A_CLUSTER * k
    both_kinds = min(prior.same.sum(), (~prior.same).sum()) >= k
    reached = len(np.unique(clustering.labels[prior.pairs])) == len(np.unique(clustering.labels))
    return bool(by_labels or (both_kinds and reached and len(prior.pairs) >= _PAIRS_A_CLUSTER * k))
