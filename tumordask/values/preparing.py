"""The options that override the rules of preparation."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from tumordask.values.errors import InputError
from tumordask.values.options import check_choice, check_integer, option

SCALES = ("auto", "counts", "tpm", "intensities", "log-counts", "log", "as-is")
TOP_GENES = 2500


@dataclass(frozen=True)
class Preparing:
    """How values become the matrix that is clustered. A gene list is a file, or the ids."""

    scale: str = option(
        "auto",
        f"what the values are: {', '.join(SCALES)} (default auto)",
        str.lower,
        metavar="NAME",
    )
    depth: str = option(
        "auto",
        "whether differences in sequencing depth or brightness are removed: auto, remove or keep",
        str.lower,
        metavar="auto|remove|keep",
    )
    top_genes: int | None = option(
        None,
        f"the number of most variable genes to keep (default {TOP_GENES:,}, or all of a gene list)",
        int,
        metavar="N",
    )
    genes: Path | str | Sequence[str] | None = option(
        None, "a file of the genes to cluster on, one a line", Path
    )
    exclude_genes: Path | str | Sequence[str] | None = option(
        None, "a file of genes to leave out, one a line", Path
    )
    max_missing: float = option(
        0.2,
        "the largest share of samples, from 0 to 1, in which a gene may be missing (default 0.2)",
        float,
        metavar="SHARE",
    )
    min_detected: float = option(
        0.1,
        "a sample is nearly empty with less than this share, from 0 to 1, of the median sample's "
        "detected genes (default 0.1)",
        float,
        metavar="SHARE",
    )

    def __post_init__(self) -> None:
        check_choice("scale", self.scale, SCALES)
        check_choice("depth", self.depth, ("auto", "remove", "keep"))
        if self.top_genes is not None:
            check_integer("top_genes", self.top_genes, 1, 10_000_000)
        check_share("max_missing", self.max_missing)
        check_share("min_detected", self.min_detected)


def check_share(name: str, value: object) -> None:
    """Refuse a value that is not a number from 0 to 1."""
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise InputError(f"{name} is {value!r}, but must be a share from 0 to 1.")
