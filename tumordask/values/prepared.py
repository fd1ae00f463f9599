"""Expression values that are ready to cluster."""

from dataclasses import dataclass

from tumordask.values.arrays import Array
from tumordask.values.notice import Notice


@dataclass(frozen=True, eq=False)
class Prepared:
    """The chosen genes of the usable samples: finite, and logged where that is due."""

    values: Array  # (n, m) float32, C order, not centred; may be the caller's own array
    rows: Array  # (n,) positions in the cohort, ascending
    genes: list[str]  # (m,)
    logged: bool  # the values are log2 abundances (by us or as published), not z-scores or ratios
    notices: tuple[Notice, ...] = ()
