"""The order and the names of the clusters."""

from dataclasses import replace

import numpy as np

from tumordask.values.result import Clustering


def cluster_names(classes: tuple[str, ...], k: int) -> tuple[str, ...]:
    """Beside labelled classes a bare number could pass for a class, so it gets a prefix."""
    prefix = "unnamed-" if classes else ""
    while classes and any(name.casefold().startswith(prefix) for name in classes):
        prefix = f"new-{prefix}"
    return (*classes, *(f"{prefix}{number + 1}" for number in range(k - len(classes))))


def by_size(clustering: Clustering, n_named: int) -> Clustering:
    """Put the clusters without a name in order of size."""
    sizes = np.bincount(clustering.labels, minlength=clustering.membership.shape[1])
    order = np.r_[:n_named, n_named + np.argsort(-sizes[n_named:], kind="stable")]
    return replace(
        clustering,
        labels=np.argsort(order)[clustering.labels],
        membership=clustering.membership[:, order],
        evidence=None if clustering.evidence is None else clustering.evidence[:, order],
    )
