"""Finds near-identical profiles in time that is linear in the number of samples."""

import numpy as np

from tumordask.values.arrays import Array, Matrix

_GENES = 256
_LEAST_GENES = 20  # with fewer, unrelated samples come close by chance
_ALL_PAIRS_UP_TO = 2048
_BLOCK, _ROUNDS = 128, 6
# Twins correlate this well once each gene is centred, and are this much closer than most samples
# are to their nearest neighbour: tight subtypes correlate well too.
_LEAST_CORRELATION, _MOST_RELATIVE_DISTANCE = 0.95, 0.1


def find_twins(values: Matrix) -> Array:
    """Return the pairs of rows, (p, 2), that are far more alike than the nearest others are."""
    if values.shape[1] < _LEAST_GENES or values.shape[0] < 5:
        return np.empty((0, 2), np.int64)
    profiles = _unit_profiles(values)
    neighbour, correlation = _nearest(profiles)
    distance = 1 - correlation
    bound = min(1 - _LEAST_CORRELATION, _MOST_RELATIVE_DISTANCE * np.quantile(distance, 0.75))
    rows = np.flatnonzero(distance <= max(bound, 1e-6))
    return np.unique(np.sort(np.column_stack([rows, neighbour[rows]]), axis=1), axis=0)


def _dense(values: Matrix) -> Array:
    return np.array(values if isinstance(values, np.ndarray) else values.toarray(), np.float32)


def _unit_profiles(values: Matrix) -> Array:
    """Keep the most variable genes, so that the dot product of two rows is their correlation."""
    some = np.nan_to_num(_dense(values[:: 1 + values.shape[0] // 100]))
    compress = np.arcsinh if np.abs(some).max() > 50 else np.asarray
    genes = np.sort(np.argsort(compress(some).var(axis=0))[-_GENES:])
    profiles = compress(_dense(values[:, genes]))
    present = ~np.isnan(profiles)
    profiles[~present] = 0
    flat = np.ptp(profiles, axis=1) == 0  # empty samples are alike, but are no twins
    for axis in (0, 1):
        counts = np.maximum(present.sum(axis, keepdims=True, dtype=np.float32), 1)
        profiles -= profiles.sum(axis, keepdims=True) / counts
        profiles *= present
    profiles[flat] = 0
    return profiles / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-30)


def _nearest(profiles: Array) -> tuple[Array, Array]:
    """Compare rows within blocks, after sorting them by their side of random planes."""
    n, rng = len(profiles), np.random.default_rng(0)
    size, rounds = (n, 1) if n <= _ALL_PAIRS_UP_TO else (_BLOCK, _ROUNDS)
    neighbour, best = np.zeros(n, np.int64), np.full(n, -1, np.float32)
    for _ in range(rounds):
        sides = profiles @ rng.standard_normal((profiles.shape[1], 24), np.float32) > 0
        order = np.argsort(sides @ 2 ** np.arange(24))
        for rows in np.array_split(order, max(n // size, 1)):
            block = profiles[rows]
            correlations = block @ block.T
            np.fill_diagonal(correlations, -1)
            better = correlations.max(axis=1) > best[rows]
            neighbour[rows[better]] = rows[correlations.argmax(axis=1)[better]]
            best[rows[better]] = correlations.max(axis=1)[better]
    return neighbour, best
