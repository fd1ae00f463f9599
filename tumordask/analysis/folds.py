"""How well each number of clusters predicts pairs that its fit did not see."""

from dataclasses import replace

import numpy as np

from tumordask.analysis.spaces import probes
from tumordask.kernels.metric import Components, learn_metric, start_from_variance
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array, Arrays
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem

_FOLDS, _MEMBERS, _STEPS = 3, 3, 8
_SLIP = 0.03  # no prediction is surer than this, as the expert may be wrong too


def left_out_errors(problem: Problem, tasks: Tasks, candidates: range) -> Array:
    """Return the (candidates, p) squared errors of the pairs, under cross-validation."""
    views, rng = project_views(problem, tasks), problem.rng("folds")
    with tasks.timed("left-out pairs"):
        parts = [probes(views, _MEMBERS, rng, narrow=fold == 1) for fold in range(_FOLDS)]
    folds = rng.permutation(len(problem.prior.pairs)) % _FOLDS
    shared = (parts, folds, problem.prior, problem.settings.seed)
    predicted = tasks.map("left-out pairs", _predict_pairs, shared, candidates)
    return squared_errors(np.array([each["together"] for each in predicted]), problem.prior.same)


def squared_errors(together: Array, same: Array) -> Array:
    return np.square(_SLIP + (1 - 2 * _SLIP) * together - same)


def _predict_pairs(shared: tuple[list[Components], Array, Prior, int], k: int) -> Arrays:
    parts, folds, prior, seed = shared
    rng, together = np.random.default_rng([seed, k]), np.empty(len(folds))
    for fold, own in enumerate(parts):
        held = folds == fold
        rest = replace(prior, pairs=prior.pairs[~held], same=prior.same[~held])
        members = learn_metric(own, start_from_variance(own, k, rest, rng), rest, _STEPS)
        beliefs = np.stack([member.belief for member in members])
        together[held] = beliefs[:, :, prior.pairs[held]].prod(axis=3).sum(axis=1).mean(axis=0)
    return {"together": together}
