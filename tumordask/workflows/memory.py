"""Projects the memory of a fit, so that one that cannot fit is refused before it starts."""

from typing import Any

from scipy.sparse import issparse

from tumordask.runtime.machine import PROCESS_BYTES, allotted_memory, check_memory
from tumordask.values.cohort import Cohort
from tumordask.values.preparing import TOP_GENES, Preparing
from tumordask.values.settings import Settings

_FLOAT_BYTES = 4
_ENSEMBLE_COPIES = 2  # the members' memberships, and the factor that is made of them


def project_memory(cohort: Cohort, settings: Settings, preparing: Preparing) -> int:
    """Return the least bytes that the process which leads a fit needs.

    Refusing on anything but a lower bound would turn away work that could run.
    """
    n, n_genes = cohort.shape
    values: Any = cohort.values
    read = values.data.nbytes + values.indices.nbytes if issparse(values) else values.nbytes
    prepared = n * min(n_genes, preparing.top_genes or TOP_GENES) * _FLOAT_BYTES
    if preparing.genes is not None or read == prepared:  # of unknown size, or no copy
        prepared = 0
    k = min(settings.n_clusters, n) if isinstance(settings.n_clusters, int) else 2
    ensemble = _ENSEMBLE_COPIES * n * k * settings.n_members * _FLOAT_BYTES
    return int(PROCESS_BYTES + read + prepared + ensemble)


def check_fits(cohort: Cohort, settings: Settings, preparing: Preparing) -> None:
    """Refuse a fit that is too large for this machine. A cluster checks its own workers."""
    n, n_genes = cohort.shape
    work = f"Clustering {n:,} samples by {n_genes:,} genes with {settings.n_members:,} members"
    needed = project_memory(cohort, settings, preparing)
    check_memory(work, needed, "this machine", allotted_memory())
