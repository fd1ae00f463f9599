"""How many groups expression shows, without any prior knowledge."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.mixture import bic_penalty, fit_mixtures
from tumordask.kernels.soft_kmeans import soft_kmeans, unit_columns
from tumordask.kernels.structure import (
    neighbour_spectrum,
    silhouettes,
    structureless_like,
)
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.pipeline.wide_gaps import WIDE, Core
from tumordask.values.arrays import Array, Arrays
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem

_SILHOUETTE_ROWS, _REPEATS, _NULLS = 300, 4, 16
_STRONG = 1.5  # a cluster's gain in log-likelihood, in units of its BIC penalty


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups that expression shows, and the evidence for k = 1, 2, ..."""

    k: int
    reason: str
    evidence: Arrays  # the decisive measure first
    labels: Array  # (n,) in 0..k-1
    distinct: list[Array]  # (n,) partitions, of any size, that have wide gaps throughout


def find_groups(problem: Problem, tasks: Tasks) -> Groups:
    """Look for groups in a sample of the cohort, and place every other sample by its nearest."""
    n, most = len(problem.values), problem.settings.max_clusters
    core = Core.of(project_views(problem, tasks)[0], most, problem.rng("groups"))
    if not len(core.scores):
        reason = "there are too few distinct samples to look for groups"
        return Groups(1, reason, {"mixture score": np.zeros(1)}, np.zeros(n, int), [])
    shared = (core.scores, min(most, len(core.rows) // 4), problem.settings.seed)
    found = tasks.map("choice of k", _measure, shared, list(_MEASURES))
    return _decide({name: each[name] for each in found for name in each}, core.closest())


def _decide(found: Arrays, closest: Array) -> Groups:
    evidence = {
        "gap in the neighbour graph": np.r_[np.nan, found["gap"]],
        "mixture score": found["fit"] - np.arange(len(found["fit"])),
        "silhouette above structureless data": np.r_[np.nan, found["excess"]],
    }
    distinct = [labels[closest] for labels in found["mixture"][found["width"] >= WIDE]]

    def answer(labels: Array, k: int, decisive: str, reason: str) -> Groups:
        return Groups(k, reason, {decisive: evidence[decisive], **evidence}, labels, distinct)

    if k := _complete_mixture(found):
        reason = f"wide gaps part {k} groups, which leave no further structure"
        return answer(found["mixture"][k - 2][closest], k, "mixture score", reason)
    if found["clustered"]:
        k = 2 + int(found["gap"].argmax())
        reason = f"the neighbour graph falls most clearly into {k} groups"
        return answer(found["graph"][closest], k, "gap in the neighbour graph", reason)
    reason = "the samples cluster no better than structureless data with the same correlations"
    return answer(np.zeros_like(closest), 1, "silhouette above structureless data", reason)


def _complete_mixture(found: Arrays) -> int:
    """Return the k of a mixture that describes the cohort fully, or 0 if there is none.

    In real cohorts each further cluster usually gains a little, and the graph is the better guide.
    """
    gains = np.diff(np.fmax.accumulate(found["fit"]))
    strong = np.flatnonzero(gains >= _STRONG)
    if not len(strong):
        return 0
    last = int(strong[-1])
    sharpness = gains[last] / max(gains[last + 1 :].max(initial=0), 0.5)
    # The more clearly the graph favours another k, the more abruptly the gains must end.
    needed = 2 * max(1, found["gap"].max() / found["gap"][last]) ** 2
    return last + 2 if found["width"][last] >= WIDE and sharpness >= min(needed, 6) else 0


def _measure(shared: tuple[Array, int, int], name: str) -> Arrays:
    scores, most, seed = shared
    return _MEASURES[name](scores, most, np.random.default_rng([seed, *name.encode()]))


def _against_noise(scores: Array, most: int, rng: np.random.Generator) -> Arrays:
    scores = scores[:15, some_rows(scores.shape[1], _SILHOUETTE_ROWS, rng)]
    sets = np.concatenate([[scores] * _REPEATS, structureless_like(scores, _NULLS, rng)])
    widths = silhouettes(sets, min(most, 10), rng)
    observed, null = np.split(widths, [_REPEATS], axis=1)
    excess = np.full(most - 1, np.nan)
    excess[: len(widths)] = observed.mean(axis=1) - null.mean(axis=1)
    clustered = np.nanmean(excess) > max(0.02, 3 * null.mean(axis=0).std())
    return {"excess": excess, "clustered": np.array(clustered)}


def _of_graph(scores: Array, most: int, rng: np.random.Generator) -> Arrays:
    values, vectors = neighbour_spectrum(scores, most + 1)
    gap = (values[2:] + 0.1) / (values[1:-1] + 0.1)
    k = 2 + int(gap.argmax())
    starts = np.stack([unit_columns(vectors[:k])] * 10)
    belief, spread = soft_kmeans(starts, k, Prior.empty(scores.shape[1]), 100, rng)
    return {"gap": gap, "graph": belief[spread.argmin()].argmax(axis=0)}


def _of_mixtures(scores: Array, most: int, rng: np.random.Generator) -> Arrays:
    best = [fits.best() for fits in fit_mixtures(scores, most, rng)]
    return {
        "fit": np.array([0, *(each.likelihood for each in best)]) / bic_penalty(scores),
        "width": np.array([each.width for each in best]),
        "mixture": np.array([each.labels for each in best]),
    }


_MEASURES = {"mixtures": _of_mixtures, "silhouettes": _against_noise, "graph": _of_graph}
