"""Expression values as they were read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tumordask.values.arrays import Matrix
from tumordask.values.notice import Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Cohort:
    """A table of expression values, as published, with its ids."""

    values: Matrix  # (samples, genes); NaN where missing
    samples: list[str]
    genes: list[str]
    annotations: pd.DataFrame  # one row a sample, in order, indexed by `samples`
    notices: tuple[Notice, ...] = ()
    named_samples: bool = True  # False where the ids are only positions
    named_genes: bool = True
