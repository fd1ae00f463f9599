"""One fit, from a cohort to a result."""

from dataclasses import replace

import numpy as np

from tumordask.pipeline.engine import run_method
from tumordask.pipeline.methods import method_for
from tumordask.pipeline.prepare import prepare
from tumordask.pipeline.tasks import Tasks
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering, Result
from tumordask.values.settings import Settings


def fit(
    cohort: Cohort,
    prior: Prior,
    settings: Settings,
    preparing: Preparing,
    tasks: Tasks,
    prior_columns: tuple[str, ...] = (),
) -> Result:
    """Prepare and cluster a cohort."""
    method = method_for(settings, prior)
    with tasks.timed("preparation"):
        prepared = prepare(cohort, preparing)
    prior = prior.restricted_to(prepared.rows)
    k = _checked_k(settings, prior)
    clustering = run_method(
        method, Problem(prepared.values, prepared.logged, k, prior, settings), tasks
    )
    clustering = _by_size(clustering, len(prior.classes))
    return Result(
        settings=settings,
        samples=cohort.samples,
        annotations=cohort.annotations,
        prepared=prepared,
        prior=prior,
        clustering=clustering,
        cluster_names=(*prior.classes, *map(str, range(len(prior.classes) + 1, k + 1))),
        confidence=clustering.membership.max(axis=1),
        calibrated=False,
        prior_columns=prior_columns,
        notices=(*cohort.notices, *prepared.notices, *clustering.notices),
        seconds=tasks.seconds,
    )


def _checked_k(settings: Settings, prior: Prior) -> int:
    k, n = settings.n_clusters, len(prior.labels)
    if isinstance(k, str):
        raise InputError("The number of clusters must be given.")
    if k > n:
        raise InputError(f"k is {k}, but must be at most the number of samples, n_samples={n}.")
    if k < len(prior.classes):
        raise InputError(f"k is {k}, but the labels name {len(prior.classes)} classes.")
    return k


def _by_size(clustering: Clustering, n_named: int) -> Clustering:
    """Put the clusters without a name in order of size."""
    sizes = np.bincount(clustering.labels, minlength=clustering.membership.shape[1])
    order = np.r_[:n_named, n_named + np.argsort(-sizes[n_named:], kind="stable")]
    return replace(
        clustering,
        labels=np.argsort(order)[clustering.labels],
        membership=clustering.membership[:, order],
        evidence=None if clustering.evidence is None else clustering.evidence[:, order],
    )
