"""The options of `predict`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tumordask.values.options import option
from tumordask.values.preparing import check_share


@dataclass(frozen=True)
class Predicting:
    """How new samples are matched to a run.

    Attributes
    ----------
    reference : path, or anything that `fit` takes as X
        A cohort from the new samples' platform, on which each gene is standardised.
    probes : path or mapping
        From the ids of the new data to the ids of the run.
    min_overlap : float
        The least share of the run's genes that the new data must have.
    """

    reference: Any = option(
        None, "a cohort from the new samples' platform, on which each gene is standardised", Path
    )
    probes: Path | str | Mapping[str, str] | None = option(
        None, "a table that gives, for each probe or other id, the gene id used in the run", Path
    )
    min_overlap: float = option(
        0.5,
        "the least share, from 0 to 1, of the run's genes that must be present (default 0.5)",
        float,
        metavar="SHARE",
    )

    def __post_init__(self) -> None:
        check_share("min_overlap", self.min_overlap)
