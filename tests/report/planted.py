"""Results with planted clusters, built without a fit, and their clinical tables."""

import numpy as np
import pandas as pd

from tumordask.kernels.simulate import simulate_expression
from tumordask.pipeline.prepare import prepare
from tumordask.values.cohort import Cohort
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.result import Clustering, Result
from tumordask.values.settings import Settings
from tumordask.values.trust import Stability


def clinical(classes, seed=0):
    """Class c has a hazard ratio of 2**c. Grade follows the classes; age, sex and batch do not."""
    rng, n = np.random.default_rng(seed), len(classes)
    death, loss = rng.exponential(120 / 2.0 ** np.minimum(classes, 2)), rng.uniform(5, 140, n)
    return pd.DataFrame(
        {
            "OS_MONTHS": np.minimum(death, loss).round(1),
            "OS_STATUS": np.where(death < loss, "1:DECEASED", "0:LIVING"),
            "age": rng.normal(60, 10, n).round(),
            "sex": rng.choice(["female", "male"], n),
            "batch": rng.integers(1, 4, n),
            "grade": [
                f"G{g}"
                for g in np.clip(1 + classes + rng.normal(0, 0.6, n).round(), 1, 3).astype(int)
            ],
        }
    )


def planted(n=90, k=3, n_genes=60, annotate=None, seed=0):
    """Return a result whose clusters are the true classes. `annotate(classes)` gives its table."""
    values, classes = simulate_expression(n, n_genes, k, seed=seed)
    rng = np.random.default_rng(seed)
    membership = np.eye(k)[classes] + rng.exponential(0.3 / k, (n, k)) * rng.random((n, 1)) ** 3
    membership = (membership / membership.sum(axis=1, keepdims=True)).astype(np.float32)
    samples = [f"S{index + 1:03}" for index in range(n)]
    genes = [f"G{index + 1}" for index in range(n_genes)]
    table = annotate(classes).set_axis(samples) if annotate else pd.DataFrame(index=samples)
    return Result(
        settings=Settings(n_clusters=k),
        samples=samples,
        annotations=table,
        prepared=prepare(Cohort(values, samples, genes, table), Preparing()),
        prior=Prior.empty(n),
        clustering=Clustering(classes, membership, membership, consensus=None),
        cluster_names=tuple(str(cluster + 1) for cluster in range(k)),
        confidence=membership[np.arange(n), classes],
        calibrated=False,
        stability=Stability(np.full(k, 0.9), np.empty((0, 2), int)),
    )
