"""Expression values as they were read."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tumordask.values.arrays import Array, Matrix
from tumordask.values.notice import Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """A table of expression values, as published, with its ids.

    Attributes
    ----------
    values : ndarray or csr_array of shape (n_samples, n_genes)
        NaN where a value is missing.
    samples, genes : list of str
        The ids, as given. Samples are distinct; genes may repeat.
    annotations : DataFrame
        One row a sample, in order, indexed by `samples`; NaN where unknown.
    notices : tuple of Notice
        What was understood in reading.
    named_samples, named_genes : bool
        False where the ids are only positions.
    rows_were : {"samples", "genes"}
        What the rows of the source were.
    """

    values: Matrix
    samples: list[str]
    genes: list[str]
    annotations: pd.DataFrame
    notices: tuple[Notice, ...] = ()
    named_samples: bool = True
    named_genes: bool = True
    rows_were: str = "samples"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.samples), len(self.genes)

    def noting(self, *notices: Notice) -> Cohort:
        """Return the same cohort with further notices."""
        return replace(self, notices=(*self.notices, *notices))

    def restricted_to(self, rows: Array) -> Cohort:
        """Return the samples at the positions `rows`, in that order."""
        return replace(
            self,
            values=self.values[rows],
            samples=[self.samples[row] for row in rows],
            annotations=self.annotations.iloc[rows],
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        dense = self.values if isinstance(self.values, np.ndarray) else self.values.toarray()
        return np.array(dense, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Cohort({len(self.samples):,} samples x {len(self.genes):,} genes)"
