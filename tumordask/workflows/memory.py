"""Projects the memory of a fit, so that one that cannot fit is refused before it starts."""

from typing import Any, NamedTuple

from scipy.sparse import issparse

from tumordask.runtime.choice import WORKER_BYTES
from tumordask.runtime.machine import allotted_memory, check_memory
from tumordask.runtime.runner import Runner
from tumordask.runtime.threads import Threads
from tumordask.values.cohort import Cohort
from tumordask.values.preparing import TOP_GENES, Preparing
from tumordask.values.settings import Settings

_FLOAT_BYTES = 4
_LIBRARY_BYTES = WORKER_BYTES // 2
_ENSEMBLE_COPIES = 2  # the members' memberships, and the factor that is made of them


class Need(NamedTuple):
    """The least bytes that a fit needs. Refusing on more would turn away work that could run."""

    driver: int  # the process that prepares, gathers and cuts
    worker: int  # a process that fits members


def project_memory(cohort: Cohort, settings: Settings, preparing: Preparing) -> Need:
    n, n_genes = cohort.shape
    values: Any = cohort.values
    read = values.data.nbytes + values.indices.nbytes if issparse(values) else values.nbytes
    kept = min(n_genes, preparing.top_genes or TOP_GENES)
    prepared = n * kept * _FLOAT_BYTES
    copied = prepared if kept < n_genes or read != prepared else 0
    k = settings.n_clusters if isinstance(settings.n_clusters, int) else 2
    ensemble = _ENSEMBLE_COPIES * n * min(k, n) * settings.n_members * _FLOAT_BYTES
    return Need(_LIBRARY_BYTES + read + copied + ensemble, _LIBRARY_BYTES + prepared)


def check_fits(cohort: Cohort, settings: Settings, preparing: Preparing, runner: Runner) -> None:
    """Refuse a fit that is too large for this machine, or for the cluster's smallest worker."""
    need = project_memory(cohort, settings, preparing)
    work = f"Clustering {cohort.shape[0]:,} samples by {cohort.shape[1]:,} genes"
    check_memory(work, need.driver, "this machine", allotted_memory())
    if not isinstance(runner, Threads):
        check_memory(work, need.worker, "the smallest worker", runner.capacity().memory)
