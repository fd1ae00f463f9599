"""Prior knowledge drawn from known classes, to evaluate methods with."""

import numpy as np

from tumordask.kernels.simulate import draw_pairs
from tumordask.values.arrays import Array
from tumordask.values.comparing import LABELLED_SHARE, MAX_AMOUNT, Comparing
from tumordask.values.prior import Prior


def draw_knowledge(classes: Array, comparing: Comparing, rng: np.random.Generator) -> list[Prior]:
    """Return a prior for each amount. More knowledge always includes the less.

    `classes` is (n,) in 0..k-1. The first samples of a class are labelled, so shuffle them first.
    """
    n, sizes = len(classes), np.bincount(classes)
    pairs, same = draw_pairs(classes, MAX_AMOUNT * n, rng)
    wrong = np.diff(np.round(comparing.noise * np.arange(len(pairs) + 1))) > 0  # evenly spread
    rank = np.empty(n, np.int64)
    rank[np.argsort(classes, kind="stable")] = np.concatenate([np.arange(size) for size in sizes])
    priors = []
    for amount in comparing.amounts:
        count = round(amount * n) * comparing.draws("pairs")
        labelled = amount > 0 and comparing.draws("labels")
        quota = np.maximum(1, np.round(amount * LABELLED_SHARE * sizes)) * labelled
        names = tuple(map(str, range(len(sizes) * labelled)))
        labels = np.where(rank < quota[classes], classes, -1)
        priors.append(Prior(pairs[:count], (same ^ wrong)[:count], labels, names))
    return priors
