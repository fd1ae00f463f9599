"""What a method may see."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """Prepared values to split into `k` clusters. It has no ids, so it can travel to workers."""

    values: Array  # (n, m) float32
    scale: str  # the name of the scale on which the values were published
    k: int
    prior: Prior
    settings: Settings
    # Work on `values` alone, which copies with another k or other knowledge share.
    memo: dict[str, Any] = field(default_factory=dict)

    def rng(self, stage: str, index: int = 0) -> np.random.Generator:
        """Return random numbers that depend on the seed, the stage and the index alone."""
        return np.random.default_rng([self.settings.seed, index, *stage.encode()])
