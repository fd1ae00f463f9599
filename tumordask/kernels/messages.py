"""Sum-product message passing over must-link and cannot-link pairs.

Each pair is wrong with probability `error_rate`. The beliefs are exact where the pairs form trees.
"""

import numpy as np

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
        beliefs = np.array(local.transpose(0, 2, 1), np.float32, order="C")
        rates = error_rate.astype(np.float32)
        _sweep(beliefs, self._pairs, self._same, rates, self._messages, self.holds, sweeps)
        beliefs = np.ascontiguousarray(beliefs.transpose(0, 2, 1))
        return beliefs / beliefs.sum(axis=1, keepdims=True)

    def log_chance(self, error_rate: Array) -> Array:
        """Return each member's pseudo-likelihood: the log-chance of each pair given all else."""
        return np.log(error_rate[:, None] + (1 - 2 * error_rate[:, None]) * self.holds).sum(axis=1)

    def chance_wrong(self, error_rate: Array) -> Array:
        """Return the (members, pairs) posterior chance that each pair is wrong."""
        wrong = error_rate[:, None] * (1 - self.holds)
        return wrong / (wrong + (1 - error_rate[:, None]) * self.holds)


@compiled
def _sweep(
    beliefs: Array,
    pairs: Array,
    same: Array,
    error_rate: Array,
    messages: Array,
    holds: Array,
    sweeps: int,
) -> None:
    one, k = np.float32(1), beliefs.shape[2]
    for member in range(len(beliefs)):
        belief, message = beliefs[member], messages[member]
        for pair in range(len(pairs)):
            for end in range(2):
                sample, total = pairs[pair, end], _FLOOR
                for c in range(k):
                    belief[sample, c] *= message[pair, end, c]
                    total += belief[sample, c]
                for c in range(k):
                    belief[sample, c] = belief[sample, c] / total + _FLOOR
        for _ in range(sweeps):
            for pair in range(len(pairs)):
                a, b = pairs[pair, 0], pairs[pair, 1]
                total_a = total_b = together = np.float32(0)
                for c in range(k):
                    belief[a, c] /= message[pair, 0, c]
                    belief[b, c] /= message[pair, 1, c]
                    total_a += belief[a, c]
                    total_b += belief[b, c]
                apart = error_rate[member] if same[pair] else one - error_rate[member]
                slope = one - apart - apart
                for c in range(k):
                    p, q = belief[a, c] / total_a + _FLOOR, belief[b, c] / total_b + _FLOOR
                    together += p * q
                    message[pair, 0, c], message[pair, 1, c] = apart + slope * q, apart + slope * p
                    belief[a, c], belief[b, c] = p * (apart + slope * q), q * (apart + slope * p)
                holds[member, pair] = together if same[pair] else one - together
