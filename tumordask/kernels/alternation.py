"""One member's whole fit as a compiled loop, which stays in the cache and leaves the GIL free.

Arrays are float32, and (components or clusters, samples). Array expressions and `numpy.linalg`
would add seconds to the first run's compilation, so all but the products are plain loops.
"""

import numpy as np
from numba.extending import register_jitable

from tumordask.kernels.compiled import compiled
from tumordask.kernels.messages import chance_wrong, normalise, pass_messages
from tumordask.values.arrays import Array

_ZERO, _ONE, _STEP = np.float32(0), np.float32(1), np.float32(0.7)
_MOST_LEVERAGE, _LOWEST_SCORE = np.float32(0.999), np.float32(-30)


@compiled
def alternate(
    shrunk: Array,
    belief: Array,
    evidence: Array,
    sharpness: Array,
    stress: np.float32,
    label_chance: Array,
    labelled_shares: Array,
    pairs: Array,
    same: Array,
    messages: Array,
    holds: Array,
    error_rate: np.float32,
) -> np.float32:
    """Update `belief` and `evidence` once for each `sharpness`, and return the new error rate."""
    (k, n), steps = belief.shape, len(sharpness)
    leverage = leverages(shrunk)
    corrections = np.zeros((k, n), np.float32)
    targets, weights, update = np.empty_like(belief), np.empty_like(belief), np.empty_like(belief)
    sizes, sweeps = np.zeros(k, np.float32), np.int64(1)  # a literal would compile a second copy
    for step in range(steps):
        for c in range(k):
            size = _ONE
            for i in range(n):
                size += belief[c, i]
                weights[c, i] = belief[c, i] + stress * corrections[c, i]
                targets[c, i] = belief[c, i] + np.float32(3) * stress * corrections[c, i]
            sizes[c] = size
        points = left_out_fit(shrunk, leverage, targets)
        scores = _discriminant(points, weights, sizes, sharpness[step])
        _weigh_by_shares(scores, sizes, labelled_shares, label_chance, evidence, update)
        pass_messages(update, pairs, same, messages, holds, error_rate, sweeps)
        for c in range(k):
            for i in range(n):
                belief[c, i] += _STEP * (update[c, i] - belief[c, i])
                correction = update[c, i] - evidence[c, i]
                corrections[c, i] = correction + _STEP * (corrections[c, i] - correction)
        if len(pairs) and step > steps // 2:
            wrong = _ZERO
            for pair in range(len(pairs)):
                wrong += chance_wrong(error_rate, holds[pair])
            error_rate = np.float32(min(max(float(wrong) / len(pairs), 0.005), 0.25))
    return error_rate


@compiled
def leverages(shrunk: Array) -> Array:
    """Return the diagonal of the hat matrix Wᵀ W of a regression with an intercept."""
    rank, n = shrunk.shape
    leverage = np.zeros(n, np.float32)
    for r in range(rank):
        for i in range(n):
            leverage[i] += shrunk[r, i] * shrunk[r, i]
    for i in range(n):
        leverage[i] = min(leverage[i] + np.float32(1 / n), _MOST_LEVERAGE)
    return leverage


@compiled
def left_out_fit(shrunk: Array, leverage: Array, targets: Array) -> Array:
    """Centre each row of `targets` and regress it, each sample left out of its own fit."""
    _centre(targets)
    fit = targets @ shrunk.T @ shrunk
    for c in range(len(fit)):
        for i in range(len(leverage)):
            fit[c, i] = (fit[c, i] - leverage[i] * targets[c, i]) / (_ONE - leverage[i])
    return fit


@compiled
def _centre(rows: Array) -> None:
    k, n = rows.shape
    for c in range(k):
        total = _ZERO
        for i in range(n):
            total += rows[c, i]
        for i in range(n):
            rows[c, i] -= total / np.float32(n)


@compiled
def _discriminant(points: Array, weights: Array, sizes: Array, sharpness: np.float32) -> Array:
    """Return each cluster's log-likelihood, as Gaussians with one shrunken covariance.

    The coordinates are standardised, by way of their k by k sums.
    """
    k, n = points.shape
    _centre(points)
    covariance, centres = points @ points.T, weights @ points.T
    scale = np.zeros(k, np.float32)
    for d in range(k):
        scale[d] = 1 / (np.sqrt(covariance[d, d] / n) + 1e-9)
        for c in range(k):
            centres[c, d] *= scale[d] / sizes[c]
    trace = _ZERO
    for d in range(k):
        for e in range(k):
            within = covariance[d, e] * scale[d] * scale[e]
            for c in range(k):
                within -= centres[c, d] * centres[c, e] * sizes[c]
            covariance[d, e] = 0.6 * within / n
        trace += covariance[d, d]
    for d in range(k):
        covariance[d, d] += 0.05 + 0.4 / 0.6 * trace / (k - 1)
    slopes, offsets = _solve(covariance, centres), np.zeros(k, np.float32)
    for c in range(k):
        for d in range(k):
            offsets[c] += sharpness * slopes[c, d] * centres[c, d] / 2
            slopes[c, d] *= sharpness * scale[d]
    scores = slopes @ points
    for c in range(k):
        for i in range(n):
            scores[c, i] -= offsets[c]
    return scores


@compiled
def _solve(matrix: Array, rows: Array) -> Array:
    """Return `rows` times the inverse of a positive definite `matrix`, which is used up."""
    k, solved = len(matrix), rows.copy()
    for pivot in range(k):
        for d in range(k):
            factor = (matrix[d, pivot] - np.float32(d == pivot)) / matrix[pivot, pivot]
            for e in range(k):
                matrix[d, e] -= factor * matrix[pivot, e]
                solved[e, d] -= factor * solved[e, pivot]
    return solved


@register_jitable
def _exp(x: np.float32) -> np.float32:
    """Return exp(x) to five digits for x in -30..0. Unlike `np.exp`, it lets a loop vectorise."""
    small, power = x * np.float32(1 / 64), _ONE
    for order in range(7, 0, -1):
        power = _ONE + power * small * np.float32(1 / order)
    for _ in range(6):
        power *= power
    return power


@compiled
def _weigh_by_shares(
    scores: Array,
    sizes: Array,
    labelled_shares: Array,
    label_chance: Array,
    evidence: Array,
    local: Array,
) -> None:
    """Fill in each cluster's chance from expression alone, and with the sample's own label."""
    k, n = scores.shape
    best = scores[0].copy()
    for c in range(k):
        for i in range(n):
            best[i] = max(best[i], scores[c, i])
    for c in range(k):
        share = sizes[c] / np.float32(n)
        if len(labelled_shares):  # a cluster that outgrows its share is pushed back, within bounds
            stated = labelled_shares[c]
            share = np.float32(
                (0.1 * share + 0.9 * stated) * min(max(stated / share, 0.7), 1.4) ** 3
            )
        for i in range(n):
            evidence[c, i] = share * _exp(max(scores[c, i] - best[i], _LOWEST_SCORE))
    normalise(evidence)
    for c in range(k):
        for i in range(n):
            local[c, i] = evidence[c, i] * label_chance[c, i]
