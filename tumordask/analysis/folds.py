"""How well each number of clusters predicts pairs that its fit did not see."""

from dataclasses import replace

import numpy as np

from tumordask.analysis.spaces import probes
from tumordask.kernels.metric import Components, learn_metric, start_from_variance
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem

_FOLDS, _MEMBERS, _STEPS = 3, 3, 8
_SLIP = 0.03  # no prediction is surer than this, as the expert may be wrong too


def judge_candidates(problem: Problem, tasks: Tasks, candidates: range) -> tuple[Array, Array]:
    """Return the (candidates, p) cross-validated errors of the pairs, and each candidate's misfit.

    A fit that lacks a third of the pairs tends to miss a small class. The misfit comes from a fit
    to all of them: minus the mean log-chance of a pair, given expression and the other pairs.
    """
    views, rng = project_views(problem, tasks), problem.rng("folds")
    with tasks.timed("left-out pairs"):
        parts = [probes(views, _MEMBERS, rng, narrow=fold == 1) for fold in range(_FOLDS)]
    folds = rng.permutation(len(problem.prior.pairs)) % _FOLDS
    shared = (parts, folds, problem.prior, problem.settings.seed)
    found = tasks.map("left-out pairs", _judge, shared, candidates)
    together, misfit = (np.array([each[name] for each in found]) for name in ("together", "misfit"))
    return squared_errors(together, problem.prior.same), misfit


def squared_errors(together: Array, same: Array) -> Array:
    return np.square(_SLIP + (1 - 2 * _SLIP) * together - same)


def _judge(shared: tuple[list[Components], Array, Prior, int], k: int) -> Arrays:
    parts, folds, prior, seed = shared
    rng, together = np.random.default_rng([seed, k]), np.empty(len(folds))

    def fit(own: Components, known: Prior) -> list[Member]:
        return learn_metric(own, start_from_variance(own, k, known, rng), known, _STEPS)

    for fold, own in enumerate(parts):
        held = folds == fold
        rest = replace(prior, pairs=prior.pairs[~held], same=prior.same[~held])
        beliefs = np.stack([member.belief for member in fit(own, rest)])
        together[held] = beliefs[:, :, prior.pairs[held]].prod(axis=3).sum(axis=1).mean(axis=0)
    fits = np.sort([member.pair_fit for member in fit(parts[0], prior)])
    return {"together": together, "misfit": -fits[1:].mean()}  # the worst may be a poor optimum
