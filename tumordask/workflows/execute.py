"""Fit one cohort on threads or on a cluster, with or without a store."""

from typing import Any

from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.blas import one_blas_thread
from tumordask.values.cohort import Cohort
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.result import Result
from tumordask.values.settings import Settings
from tumordask.workflows.fit import fit


def fit_cohort(
    cohort: Cohort,
    prior: Prior,
    settings: Settings,
    preparing: Preparing,
    *,
    client: Any = None,
    store: Any = None,
) -> Result:
    with one_blas_thread():
        return fit(cohort, prior, settings, preparing, Tasks())
