"""Small cohorts with a planted truth, and quick fits of them."""

import numpy as np

from tumordask.io.memory import as_cohort
from tumordask.kernels.simulate import draw_pairs, simulate_expression
from tumordask.pipeline.knowledge import build_prior
from tumordask.pipeline.tasks import Tasks
from tumordask.values.preparing import Preparing
from tumordask.values.settings import Settings
from tumordask.workflows.fit import fit


def planted(k=3, n=90, seed=0, effect=3.0):
    return simulate_expression(n, 300, k, effect=effect, seed=seed)


def gradient(n=240, seed=0):
    rng = np.random.default_rng(seed)
    return 8 + rng.uniform(-2, 2, (n, 1)) * rng.normal(size=200) + rng.normal(size=(n, 200))


def pairs_of(classes, count=None, flipped=0, seed=0):
    pairs, same = draw_pairs(classes, count or len(classes), np.random.default_rng(seed))
    same[:flipped] ^= True
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


def labels_of(classes, names="ABCDEF", each=6):
    """Label the first few samples of each class that has a name."""
    labels = np.full(len(classes), None)
    for c, name in enumerate(names):
        labels[np.flatnonzero(classes == c)[:each]] = name
    return {"known_labels": labels}


def fitted(values, known=None, **settings):
    cohort = as_cohort(values)
    prior = build_prior(cohort, **known or {})[0]
    return fit(cohort, prior, Settings(**{"n_members": 12} | settings), Preparing(), Tasks())


def warned(result, words):
    return [each.text for each in result.notices if each.warning and words in each.text]
