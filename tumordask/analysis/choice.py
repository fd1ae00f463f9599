"""The automatic choice of k, from expression and from the prior knowledge that it supports."""

from dataclasses import replace

import numpy as np

from tumordask.analysis.folds import judge_candidates, squared_errors
from tumordask.analysis.groups import Groups, find_groups
from tumordask.kernels.links import must_link_groups
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering, KChoice
from tumordask.values.wording import counted

_FEWEST_OF_A_KIND = 3  # must-links alone favour one cluster, and cannot-links alone very many
_TIED = 0.25  # the share of must-links between two groups that makes them one
_BY_CHANCE = 0.001
_MISFIT_WEIGHT = 0.4  # squared errors are about this many times as large as log-losses


def choose_k(problem: Problem, tasks: Tasks, supported: bool, fewest: int = 1) -> KChoice:
    """Choose k, of at least `fewest`. `supported` says that expression bears the knowledge out."""
    prior, n = problem.prior, len(problem.values)
    groups = find_groups(problem, tasks)
    most = max(min(problem.settings.max_clusters, max(n // 4, 2), n), fewest, len(prior.classes))
    k, reason = _from_groups(groups, prior, supported)
    evidence = groups.evidence
    fewest = max(fewest, len(prior.classes), 2 if supported else 1)
    if supported and min(prior.same.sum(), (~prior.same).sum()) >= _FEWEST_OF_A_KIND:
        by_pairs, losses = _from_pairs(problem, tasks, range(fewest, most + 1), groups)
        measure = {"error on left-out pairs": losses}
        evidence = measure | evidence if by_pairs >= k else evidence | measure
        if by_pairs >= k:
            k, reason = by_pairs, "no larger k predicts left-out pairs clearly better"
    if k < fewest:
        k, reason = fewest, f"the prior knowledge needs at least {counted(fewest, 'cluster')}"
    k = min(k, most)
    padded = {name: np.r_[each, [np.nan] * most][:most] for name, each in evidence.items()}
    return KChoice(k, f"k = {k}: {reason}.", np.arange(1, most + 1), padded)


def without_empty(choice: KChoice, clustering: Clustering, fewest: int) -> KChoice | None:
    """Return a smaller choice, of at least `fewest`, if the fit left clusters without samples."""
    k = max(len(np.unique(clustering.labels)), fewest)
    rule = f"k = {k}: a fit with {choice.k}, which the evidence favours, filled no more clusters."
    return replace(choice, k=k, rule=rule) if k < choice.k else None


def _from_groups(groups: Groups, prior: Prior, supported: bool) -> tuple[int, str]:
    """Count expression's groups, after the knowledge has said which of them belong together."""
    joined = _joined(groups, prior) if supported else np.arange(groups.k)
    if prior.has_labels:
        return _beyond_labels(joined[groups.labels], groups.distinct, prior)
    k = int(joined.max()) + 1
    return k, groups.reason + f", of which must-links leave {k}" * (k < groups.k)


def _joined(groups: Groups, prior: Prior) -> Array:
    """Number the groups, with one number for those that the pairs tie together."""
    ends = np.sort(groups.labels[prior.pairs], axis=1)
    edges, which = np.unique(ends, axis=0, return_inverse=True)
    tied = np.bincount(which, prior.same) >= _TIED * np.bincount(which)
    return must_link_groups(groups.k, edges[tied])


def _beyond_labels(groups: Array, distinct: list[Array], prior: Prior) -> tuple[int, str]:
    """Add the groups in which nobody was labelled to the labelled classes."""
    known = prior.labels >= 0
    extra = len(np.setdiff1d(groups, groups[known]))
    for partition in distinct:  # such a group may lie within one of the coarser `groups`
        sizes = np.bincount(partition[~np.isin(partition, partition[known])], minlength=1)
        extra = max(extra, int((1 - known.mean()) ** sizes.max() < _BY_CHANCE))
    further = f"{counted(extra, 'distinct group')}" if extra else "no distinct group"
    reason = f"the labels name {counted(len(prior.classes), 'class')}, and expression shows"
    return len(prior.classes) + extra, f"{reason} {further} without a label"


def _from_pairs(
    problem: Problem, tasks: Tasks, candidates: range, groups: Groups
) -> tuple[int, Array]:
    """Return the smallest k within one standard error of the best, and the errors from k = 1."""
    prior = problem.prior
    errors, misfit = judge_candidates(problem, tasks, candidates)
    if groups.k in candidates:  # expression's own groups saw no pair at all, and may do better
        own, together = candidates.index(groups.k), np.equal(*groups.labels[prior.pairs.T])
        errors[own] = min(errors[own], squared_errors(together, prior.same), key=np.mean)
        misfit[own] = min(misfit[own], _entropy(np.mean(together != prior.same)))
    errors += _MISFIT_WEIGHT * misfit[:, None]
    behind = errors - errors[errors.mean(axis=1).argmin()]
    close = behind.mean(axis=1) <= behind.std(axis=1) / np.sqrt(len(prior.pairs))
    skipped = [np.nan] * (candidates.start - 2)
    unclustered = prior.same.var() + _MISFIT_WEIGHT * _entropy(prior.same.mean())
    return candidates[close.argmax()], np.r_[unclustered, skipped, errors.mean(axis=1)]


def _entropy(share: float) -> float:
    """Return the log-loss of a guess that is wrong for this share of the pairs."""
    return float(-sum(each * np.log(each) for each in (share, 1 - share) if each))
