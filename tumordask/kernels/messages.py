"""Sum-product message passing over must-link and cannot-link pairs.

Each pair is wrong with probability `error_rate`. The beliefs are exact where the pairs form trees.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from tumordask.kernels.compiled import compiled
from tumordask.values.arrays import Array

_FLOOR = np.float32(1e-15)  # keeps products of beliefs out of the slow, denormal range


class PairMessages:
    """The messages of several members, kept between calls so that each starts from the last."""

    def __init__(self, pairs: Array, same: Array, n_members: int, k: int) -> None:
        self._pairs, self._same = np.ascontiguousarray(pairs), np.ascontiguousarray(same)
        self._messages = np.ones((n_members, len(pairs), 2, k), np.float32)
        self.holds = np.zeros((n_members, len(pairs)), np.float32)
        """The chance that each pair is as stated, given everything but that pair."""

    def beliefs(self, local: Array, error_rate: Array, sweeps: int) -> Array:
        """Return (members, k, n) beliefs from `local` ones, given each member's error rate."""
        if not len(self._pairs):
            return local
        beliefs = np.array(local, np.float32, order="C")
        for own, rate in enumerate(error_rate.astype(np.float32)):
            pass_messages(beliefs[own], *self.of_member(own), rate, sweeps)
        return beliefs

    def of_member(self, index: int) -> tuple[Array, Array, Array, Array]:
        """Return what `pass_messages` needs of one member."""
        return self._pairs, self._same, self._messages[index], self.holds[index]

    def log_chance(self, error_rate: Array) -> Array:
        """Return each member's pseudo-likelihood: the log-chance of each pair given all else."""
        return np.log(error_rate[:, None] + (1 - 2 * error_rate[:, None]) * self.holds).sum(axis=1)

    def chance_wrong(self, error_rate: Array) -> Array:
        """Return the (members, pairs) posterior chance that each pair is wrong."""
        return chance_wrong(error_rate[:, None], self.holds)


@register_jitable
def chance_wrong(error_rate: Any, holds: Any) -> Any:
    """Return the posterior chance that a pair is wrong, for arrays or within compiled code."""
    wrong = error_rate * (1 - holds)
    return wrong / (wrong + (1 - error_rate) * holds)


@compiled
def pass_messages(
    belief: Array,
    pairs: Array,
    same: Array,
    message: Array,
    holds: Array,
    error_rate: np.float32,
    sweeps: int,
) -> None:
    """Turn one member's local (k, n) `belief` into the posterior, and update its messages."""
    one, k = np.float32(1), len(belief)
    for pair in range(len(pairs)):
        for end in range(2):
            sample, total = np.uint64(pairs[pair, end]), _FLOOR
            for c in range(k):
                belief[c, sample] *= message[pair, end, c]
                total += belief[c, sample]
            for c in range(k):
                belief[c, sample] = belief[c, sample] / total + _FLOOR
    for _ in range(sweeps):
        for pair in range(len(pairs)):
            a, b = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1])
            total_a = total_b = together = np.float32(0)
            for c in range(k):
                belief[c, a] /= message[pair, 0, c]
                belief[c, b] /= message[pair, 1, c]
                total_a += belief[c, a]
                total_b += belief[c, b]
            apart = error_rate if same[pair] else one - error_rate
            slope = one - apart - apart
            for c in range(k):
                p, q = belief[c, a] / total_a + _FLOOR, belief[c, b] / total_b + _FLOOR
                together += p * q
                message[pair, 0, c], message[pair, 1, c] = apart + slope * q, apart + slope * p
                belief[c, a], belief[c, b] = p * (apart + slope * q), q * (apart + slope * p)
            holds[pair] = together if same[pair] else one - together
    normalise(belief)


@compiled
def normalise(belief: Array) -> None:
    """Make each column of (k, n) `belief` sum to 1."""
    k, n = belief.shape
    totals = np.zeros(n, np.float32)
    for c in range(k):
        for i in range(n):
            totals[i] += belief[c, i]
    for c in range(k):
        for i in range(n):
            belief[c, i] /= totals[i]
