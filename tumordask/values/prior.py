"""What the expert knows."""

from dataclasses import dataclass

import numpy as np

from tumordask.values.arrays import Array


@dataclass(frozen=True, eq=False)
class Prior:
    """Pairs and labels, by the samples' positions."""

    pairs: Array  # (p, 2) int64; no repeats, and no sample paired with itself
    same: Array  # (p,) bool: must-link or cannot-link
    labels: Array  # (n,) int64 index into `classes`; -1 where unknown
    classes: tuple[str, ...] = ()  # each has at least one labelled sample

    @classmethod
    def empty(cls, n_samples: int) -> Prior:
        return cls(np.empty((0, 2), np.int64), np.empty(0, bool), np.full(n_samples, -1, np.int64))

    @property
    def has_pairs(self) -> bool:
        return len(self.pairs) > 0

    @property
    def has_labels(self) -> bool:
        return len(self.classes) > 0

    def restricted_to(self, rows: Array) -> Prior:
        """Return what is known about the samples at `rows`, numbered from 0 in that order."""
        position = np.full(len(self.labels), -1, np.int64)
        position[rows] = np.arange(len(rows))
        pairs, labels = position[self.pairs], self.labels[rows]
        inside = (pairs >= 0).all(axis=1)
        present = np.unique(labels[labels >= 0])
        labels = np.where(labels >= 0, np.searchsorted(present, labels), -1)
        classes = tuple(self.classes[index] for index in present)
        return Prior(pairs[inside], self.same[inside], labels, classes)
