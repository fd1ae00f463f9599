"""Finds neighbouring clusters that no gap separates."""

import numpy as np

from tumordask.kernels.gaps import dip_depth, left_out_positions
from tumordask.kernels.projection import Projection
from tumordask.kernels.soft_kmeans import closeness, one_hot, weighted_means
from tumordask.values.arrays import Array

_FEWEST, _MOST = 8, 500  # samples of a cluster: fewer show no density, and more are not needed
_NEIGHBOURS = 3
_FILLED = 0.5  # the density midway, over that at the centres, at which there is no gap


def find_gradients(views: list[Projection], labels: Array, rng: np.random.Generator) -> Array:
    """Return the (g, 2) pairs of clusters between which no view of the values shows a dip."""
    spaces = [view.scores for view in views]
    order = rng.permutation(len(labels))
    found = []
    for first, second in _neighbours(spaces[0], labels):
        rows = order[np.isin(labels[order], (first, second))][: 2 * _MOST]
        side = labels[rows] == second
        if min(side.sum(), (~side).sum()) < _FEWEST:
            continue
        if min(dip_depth(left_out_positions(s[:, rows], side), side) for s in spaces) >= _FILLED:
            found.append((first, second))
    return np.array(found, np.int64).reshape(-1, 2)


def _neighbours(scores: Array, labels: Array) -> Array:
    """Pair each cluster with those whose centres are nearest."""
    present = np.unique(labels)
    centres = weighted_means(scores, one_hot(labels, present[-1] + 1)[present])
    near = np.argsort(-closeness(centres.T, centres), axis=0, kind="stable")[: _NEIGHBOURS + 1]
    ends = np.column_stack([np.tile(present, len(near)), present[near.ravel()]])
    return np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1), axis=0)
