"""Simulated tables in the forms in which expression is published."""

import numpy as np
import pandas as pd

from tumordask.io.memory import as_cohort
from tumordask.pipeline.prepare import prepare
from tumordask.values.preparing import Preparing


def prepared(values, **options):
    return prepare(as_cohort(values), Preparing(**options))


def named(values, gene="G{}"):
    return pd.DataFrame(
        np.array(values),
        index=[f"S{row}" for row in range(len(values))],
        columns=[gene.format(column) for column in range(values.shape[1])],
    )


def counts(n=80, n_genes=1200, *, mean=5.0, fold=1.0, effect=0.0, seed=0):
    """Return negative binomial counts, which samples are `fold` times deeper, and two classes."""
    rng = np.random.default_rng(seed)
    deep, classes = np.arange(n) % 2, np.arange(n) // 2 % 2
    shifts = effect * rng.normal(size=n_genes) * (rng.random(n_genes) < 0.15)
    rates = rng.lognormal(np.log(mean), 1.5, n_genes) * np.exp2(np.outer(classes - 0.5, shifts))
    shapes = 1 / rng.uniform(0.05, 0.3, n_genes)
    depths = np.where(deep, 2, 2 / fold) * rng.lognormal(0, 0.1, n)
    reads = rng.poisson(depths[:, None] * rates * rng.gamma(shapes, 1 / shapes, (n, n_genes)))
    return reads.astype(float), deep, classes


def _shares(reads):
    return reads / reads.sum(axis=1, keepdims=True)


def _fractional(reads):
    return reads * np.random.default_rng(1).uniform(0.85, 1.15, reads.shape)


def _upper_quartile(reads):
    return 1000 * reads / np.quantile(reads, 0.75, axis=1, keepdims=True).clip(1)


# How counts are published -> the scale that should be recognised, and how to make the table.
FORMS = {
    "counts": ("counts", lambda reads: reads),
    "fractional counts": ("tpm", _fractional),
    "cpm": ("tpm", lambda reads: 1e6 * _shares(reads)),
    "fractions": ("tpm", _shares),
    "log2 counts": ("log-counts", lambda reads: np.log2(reads + 1).round(4)),
    "log2 fractional": ("log-counts", lambda reads: np.log2(_fractional(reads) + 1)),
    "xena hiseq": ("log-counts", lambda reads: np.log2(_upper_quartile(_fractional(reads)) + 1)),
    "xena toil": ("log-counts", lambda reads: np.log2(1e6 * _shares(reads) + 0.001)),
    "scanpy": ("log-counts", lambda reads: np.log1p(1e4 * _shares(reads))),
    "voom": ("log-counts", lambda reads: np.log2(1e6 * _shares(reads + 0.5))),
}


def share_explained(values, groups):
    """Return the most that any of the first three components shares with two groups (R²)."""
    components = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)[0][:, :3]
    return max(np.corrcoef(component, groups)[0, 1] ** 2 for component in components.T)
