"""Simulated cohorts of several families, so that no rule is judged on one generator alone.

All have correlated genes, unequal classes and heavy tails; half have 3% of outlying samples.
"""

import numpy as np
from scipy.signal import lfilter

from tumordask.kernels.simulate import draw_pairs, simulate_expression

FAMILIES = ("programmes", "modules", "factors", "counts", "skewed")
SIZES = (60, 100, 150, 250, 400)
N_GENES = 1000


def simulate(family, k, seed, gradient=False, effect=1.0):
    """Return values and classes. With `gradient`, samples lie evenly between two classes."""
    rng = np.random.default_rng([FAMILIES.index(family), k, seed])
    n = max(rng.choice(SIZES), 20 * k)
    outliers = rng.choice([0, 0.03])
    if family == "programmes" and not gradient:
        shift, nuisance = effect * rng.uniform(1.3, 2.2), rng.uniform(0.5, 0.9)
        options = {"effect": shift, "nuisance": nuisance, "outliers": outliers}
        return simulate_expression(n, N_GENES, k, seed=rng.integers(2**31), **options)
    shares = rng.uniform(1, 4, k).cumsum()
    classes = rng.permutation(np.searchsorted(shares / shares[-1], np.arange(n) / n))
    markers = rng.random((k, N_GENES)) < rng.uniform(0.05, 0.1)
    shifts = effect * markers * rng.uniform(1.5, 2.5) * rng.choice([-1, 1], (k, N_GENES))
    signal = 2 * rng.random((n, 1)) * (shifts[0] - shifts[-1]) if gradient else shifts[classes]
    noise = {"modules": _modules, "skewed": _skewed}.get(family, _factors)(n, rng)
    if family == "skewed" and not gradient:  # some classes are more varied than others
        noise *= rng.uniform(0.8, 1.3, (k, 1))[classes]
    noise += 3 * rng.normal(size=noise.shape) * (rng.random((n, 1)) < outliers)
    values = rng.normal(7, 1.5, N_GENES) + rng.lognormal(-0.5, 0.3, N_GENES) * (signal + noise)
    if family == "counts":
        depth = rng.lognormal(0, 0.4, (n, 1))
        values = rng.poisson(depth * 2 ** values.clip(max=20) * rng.gamma(10, 0.1, values.shape))
    return values.astype(np.float32), classes


def _modules(n, rng):
    """Blocks of genes that move together, with the heavy tails of a multivariate t."""
    size, correlation = rng.choice([20, 50, 100]), rng.uniform(0.2, 0.5)
    shared = np.repeat(rng.normal(size=(n, N_GENES // size)), size, axis=1)
    noise = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=shared.shape)
    return noise / np.sqrt(rng.chisquare(8, (n, 1)) / 6)


def _factors(n, rng):
    """Thirty heavy-tailed factors of falling strength, which touch every gene."""
    strength = rng.uniform(0.25, 0.5) * np.arange(1, 31) ** -rng.uniform(0.4, 0.8)
    scores = rng.standard_t(rng.choice([5, 30]), (n, 30)) * strength
    return scores @ rng.normal(size=(30, N_GENES)) + 0.7 * rng.standard_t(4, (n, N_GENES))


def _skewed(n, rng):
    """Five skewed programmes, as of stroma or immune cells, over a chain of correlated genes."""
    loadings = rng.normal(size=(5, N_GENES)) * (rng.random((5, N_GENES)) < 0.15)
    chain = lfilter([0.7], [1, -0.7], rng.laplace(0, 0.7, (n, N_GENES)))
    return rng.gamma(4, 0.5, (n, 5)) @ loadings * rng.uniform(0.4, 0.8) + chain


def knowledge(classes, setting, rng):
    """Return the keywords of `fit` for one setting.

    pairs     as many random pairs as samples         half       half as many
    noisy     pairs, a tenth of them flipped          labels     a fifth of each class
    swapped   labels, a tenth of them wrong           but-one    labels, but for the last class
    shuffled  pairs whose marks are shuffled          unrelated  pairs of shuffled classes
    """
    n, k = len(classes), classes.max() + 1
    if setting == "none":
        return {}
    if setting.startswith("unrelated"):
        classes = rng.permutation(classes)
    if setting in ("labels", "swapped", "but-one", "unrelated labels"):
        labels = np.full(n, -1)
        for c in range(k - (setting == "but-one")):
            members = np.flatnonzero(classes == c)
            labels[rng.choice(members, max(1, round(len(members) / 5)), replace=False)] = c
        if setting == "swapped":
            spare = np.flatnonzero((labels >= 0) & (np.bincount(labels + 1)[labels + 1] > 2))
            wrong = rng.permutation(spare)[: max(1, round(n / 50))]
            labels[wrong] = (labels[wrong] + rng.integers(1, k, len(wrong))) % k
        return {"known_labels": labels}
    pairs, same = draw_pairs(classes, n // 2 if setting == "half" else n, rng)
    if setting == "shuffled":
        same = rng.permutation(same)
    if setting == "noisy":
        same[rng.choice(n, round(n / 10), replace=False)] ^= True
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}
