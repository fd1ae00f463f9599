"""A finished run in brief."""

from dataclasses import dataclass

import numpy as np

from tumordask.values.notice import Notice
from tumordask.values.result import Result


@dataclass(frozen=True)
class Summary:
    """What the command prints and a batch lists, kept so that no array need be read for it."""

    n_samples: int  # that were clustered
    n_genes: int
    sizes: dict[str, int]  # by the cluster's name
    preparation: tuple[str, ...]
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, result: Result, further: tuple[Notice, ...] = ()) -> Summary:
        names = result.cluster_names
        sizes = np.bincount(result.clustering.labels, minlength=len(names)).tolist()
        return cls(
            n_samples=len(result.prepared.rows),
            n_genes=len(result.prepared.genes),
            sizes=dict(zip(names, sizes, strict=True)),
            preparation=tuple(notice.text for notice in result.prepared.notices),
            notices=result.notices + further,
        )
