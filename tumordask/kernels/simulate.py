"""Simulated cohorts with a planted truth."""

import numpy as np

from tumordask.values.arrays import Array


def simulate_expression(
    n_samples: int = 120,
    n_genes: int = 1000,
    n_classes: int = 3,
    *,
    effect: float = 2.0,
    nuisance: float = 0.6,
    outliers: float = 0.0,
    seed: int = 0,
) -> tuple[Array, Array]:
    """Return log2 values, (n_samples, n_genes) float32, and each sample's class.

    Classes are unequal, and each shifts its own tenth of the genes by about `effect` standard
    deviations of the heavy-tailed noise. Eight programmes of correlated genes, of strength
    `nuisance`, ignore the classes. A share `outliers` of the samples has three times the noise.
    """
    rng = np.random.default_rng(seed)
    shares = np.cumsum(np.linspace(2, 1, n_classes))
    classes = rng.permutation(
        np.searchsorted(shares / shares[-1], np.arange(n_samples) / n_samples)
    )
    shifts = (
        effect * rng.normal(size=(n_classes, n_genes)) * (rng.random((n_classes, n_genes)) < 0.1)
    )
    programmes = nuisance * rng.normal(size=(8, n_genes)) * (rng.random((8, n_genes)) < 0.25)
    baseline, spread = rng.normal(8, 1.2, n_genes), rng.lognormal(-0.7, 0.25, n_genes)
    values = np.empty((n_samples, n_genes), np.float32)
    for start in range(0, n_samples, 1024):  # in blocks, so that memory stays near the result's
        block = classes[start : start + 1024]
        noise = rng.standard_t(5, (len(block), n_genes)) * np.sqrt(3 / 5)
        noise[rng.random(len(block)) < outliers] *= 3
        signal = shifts[block] + rng.normal(size=(len(block), 8)) @ programmes
        values[start : start + 1024] = baseline + spread * (signal + noise)
    return values, classes


def draw_pairs(classes: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return up to `count` distinct random pairs, (count, 2), and whether each shares a class."""
    n = len(classes)
    total = n * (n - 1) // 2
    codes = rng.choice(total, min(count, total), replace=False)
    second = ((1 + np.sqrt(1 + 8 * codes)) // 2).astype(np.int64)
    first = codes - second * (second - 1) // 2
    return np.column_stack([first, second]), classes[first] == classes[second]
