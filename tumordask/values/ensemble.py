"""The clusterings that an ensemble is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tumordask.values.arrays import Array, Arrays


@dataclass(frozen=True, eq=False)
class Member:
    """One solution with c clusters. Samples are columns, so that sums over them are fast."""

    belief: Array  # (c, n); columns sum to 1; float32, or bool where the solution is hard
    evidence: Array | None = None  # (c, n) from expression alone, each sample left out of its fit
    error_rate: float = 0.0  # its estimate of the share of wrong pairs
    pair_fit: float = 0.0  # the mean log-chance of a pair, given everything else

    @cached_property
    def labels(self) -> Array:
        return self.belief.argmax(axis=0)


def pack(members: Sequence[Member]) -> Arrays:
    """Return members as the named arrays that a task hands back."""
    arrays = {"figures": np.array([(member.error_rate, member.pair_fit) for member in members])}
    for index, member in enumerate(members):
        arrays[f"belief_{index}"] = member.belief
        if member.evidence is not None:
            arrays[f"evidence_{index}"] = member.evidence
    return arrays


def unpack(batches: Sequence[Arrays]) -> list[Member]:
    """Return the members of several tasks, in order."""
    return [
        Member(arrays[f"belief_{index}"], arrays.get(f"evidence_{index}"), *figures)
        for arrays in batches
        for index, figures in enumerate(arrays["figures"].tolist())
    ]
