"""Is there a dip in density between two clusters, or were they cut from one gradient?"""

import numpy as np

from tumordask.values.arrays import Array

_WINDOW = 0.2  # half its width, where the two centres are 1 apart
_DIP = 0.5


def left_out_positions(scores: Array, second: Array) -> Array:
    """Place the samples of (r, n) `scores` on the line that best separates those marked `second`.

    Each is placed by a ridge regression on the others, as a fitted line would make its own gap.
    """
    centred = (scores - scores.mean(axis=1, keepdims=True)).astype(float)
    scatter = centred @ centred.T
    ridge = np.trace(scatter) / len(second) + 1e-12
    solved = np.linalg.solve(scatter + ridge * np.eye(len(scatter)), centred)
    leverage = np.minimum((centred * solved).sum(axis=0) + 1 / len(second), 0.999)
    target = second - second.mean()
    return (centred @ target @ solved - leverage * target) / (1 - leverage)


def dip_depth(positions: Array, second: Array) -> float:
    """Return the count of samples midway between two clusters, over that at their centres."""
    start, end = np.median(positions[~second]), np.median(positions[second])
    if end <= start:
        return np.inf
    along = (positions - start) / (end - start)
    left, middle, right = (np.abs(along - np.c_[[0, 0.5, 1]]) < _WINDOW).sum(axis=1)
    return float(middle / max(np.sqrt(left * right), 1))
