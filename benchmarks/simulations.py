"""Simulated cohorts of several families, so that no rule is judged on one generator alone.

All have correlated genes, unequal classes and heavy tails; half have 3% of outlying samples.
"""

import numpy as np

from tumordask.kernels.simulate import simulate_expression

FAMILIES = ("programmes", "modules", "factors", "counts")
SIZES = (60, 100, 150, 250, 400)
N_GENES = 1000


def simulate(family, k, seed, gradient=False, n=None):
    """Return values and classes. With `gradient`, samples lie evenly between two classes."""
    rng = np.random.default_rng([FAMILIES.index(family), k, seed])
    n = n or max(rng.choice(SIZES), 20 * k)
    outliers = rng.choice([0, 0.03])
    if family == "programmes" and not gradient:
        effect, nuisance = rng.uniform(1.3, 2.2), rng.uniform(0.5, 0.9)
        options = {"effect": effect, "nuisance": nuisance, "outliers": outliers}
        return simulate_expression(n, N_GENES, k, seed=rng.integers(2**31), **options)
    shares = rng.uniform(1, 4, k).cumsum()
    classes = rng.permutation(np.searchsorted(shares / shares[-1], np.arange(n) / n))
    markers = rng.random((k, N_GENES)) < rng.uniform(0.05, 0.1)
    shifts = markers * rng.uniform(1.5, 2.5) * rng.choice([-1, 1], (k, N_GENES))
    signal = 2 * rng.random((n, 1)) * (shifts[0] - shifts[-1]) if gradient else shifts[classes]
    noise = (_modules if family == "modules" else _factors)(n, rng)
    noise += 3 * rng.normal(size=noise.shape) * (rng.random((n, 1)) < outliers)
    values = rng.normal(7, 1.5, N_GENES) + rng.lognormal(-0.5, 0.3, N_GENES) * (signal + noise)
    if family == "counts":
        depth = rng.lognormal(0, 0.4, (n, 1))
        values = rng.poisson(depth * 2 ** values.clip(max=20) * rng.gamma(10, 0.1, values.shape))
    return values.astype(np.float32), classes


def _modules(n, rng):
    """Blocks of genes that move together. Whole samples have heavy tails, as in a multivariate t."""
    size, correlation = rng.choice([20, 50, 100]), rng.uniform(0.2, 0.5)
    shared = np.repeat(rng.normal(size=(n, N_GENES // size)), size, axis=1)
    noise = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=shared.shape)
    return noise / np.sqrt(rng.chisquare(8, (n, 1)) / 6)


def _factors(n, rng):
    """Thirty heavy-tailed factors of falling strength, which touch every gene."""
    strength = rng.uniform(0.25, 0.5) * np.arange(1, 31) ** -rng.uniform(0.4, 0.8)
    scores = rng.standard_t(rng.choice([5, 30]), (n, 30)) * strength
    return scores @ rng.normal(size=(30, N_GENES)) + 0.7 * rng.standard_t(4, (n, N_GENES))
