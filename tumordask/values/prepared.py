"""Expression values that are ready to cluster, and how they were made."""

from dataclasses import dataclass, field

from tumordask.values.arrays import Array
from tumordask.values.notice import Notice

SEQUENCING = ("counts", "tpm", "log-counts")
UNLOGGED = ("counts", "tpm", "intensities")


@dataclass(frozen=True)
class Scale:
    """What the values are. An abundance x becomes log2(max(x, floor) + pseudocount)."""

    name: str  # one of `SCALES`
    floor: float = 0.0
    pseudocount: float = 0.0
    # How values that came logged were made: the logarithm of x + published_pseudocount to `base`.
    published_pseudocount: float | None = 0.0  # None where each sample has its own, as in logCPM
    base: float = 2.0


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that is needed to prepare another sample in the same way."""

    scale: Scale
    genes: list[str]  # (g,) every gene that was not excluded, repeats merged
    named_genes: bool
    columns: Array  # for each column of the input, its position in `genes`; -1 if excluded
    chosen: Array  # (m,) positions in `genes`
    means: Array  # (m,) float32 of the prepared values; they stand in for missing ones
    profile: Array | None  # (g,) mean abundances at the median depth; None if depth was kept
    knots: int  # of the trend that removes what depth leaves behind; 0 for none
    counts: dict[str, int] = field(default_factory=dict)  # what each rule touched


@dataclass(frozen=True, eq=False)
class Prepared:
    """The chosen genes of the usable samples: finite, and logged where that is due."""

    values: Array  # (n, m) float32, C order, not centred; may be the caller's own array
    rows: Array  # (n,) positions in the cohort, ascending
    genes: list[str]  # (m,)
    notices: tuple[Notice, ...]
    recipe: Recipe
    library_sizes: Array | None = None  # (n,) total counts; None unless the values were counts

    @property
    def logged(self) -> bool:
        """Whether the values are log2 abundances, and not z-scores or ratios."""
        return self.recipe.scale.name != "as-is"
