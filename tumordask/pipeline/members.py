"""The default method's two kinds of member, and how many of each it fits."""

from dataclasses import dataclass, replace

import numpy as np

from tumordask.kernels import metric
from tumordask.kernels.neighbours import MAX_ANCHORS, graph_embedding
from tumordask.kernels.projection import Projection
from tumordask.kernels.soft_kmeans import soft_kmeans, unit_columns
from tumordask.pipeline.cut import pilot_clusters
from tumordask.pipeline.picking import GenePicker, random_half
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.pipeline.weights import confidence_factors, metric_share
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member, pack, unpack
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem

GUIDED_SHARE = 0.4
_GUIDED_GENES = 100


@dataclass(frozen=True, eq=False)
class Workbench:
    """What members are fitted from."""

    problem: Problem
    views: list[Projection]
    picker: GenePicker | None = None

    @classmethod
    def of(cls, problem: Problem, tasks: Tasks) -> "Workbench":
        """Leave the values behind: workers need only the views, which are far smaller."""
        light = replace(problem, values=np.empty((len(problem.values), 0), np.float32), memo={})
        return cls(light, project_views(problem, tasks))


@dataclass(frozen=True)
class Batch:
    """Members that are fitted together, as one task."""

    learns_metric: bool
    number: int
    indices: range


def default_members(
    problem: Problem, tasks: Tasks, guided_share: float = GUIDED_SHARE
) -> list[Member]:
    """Fit members on random genes, then more on genes that are picked against their consensus."""
    n, total = len(problem.values), problem.settings.n_members
    bench = Workbench.of(problem, tasks)
    n_metric = round(metric_share(problem.prior, problem.k) * total)
    n_guided = int(guided_share * n_metric)
    size = int(np.clip(20_000 // n, 1, 10))
    first = _batches(False, 0, total - n_metric, size) + _batches(
        True, 0, n_metric - n_guided, size
    )
    members = unpack(tasks.map("members", fit_batch, bench, first))
    if not n_guided:
        return members
    with tasks.timed("pilot"):
        pilot = pilot_clusters(members, problem, confidence_factors)
        bench = replace(
            bench, picker=GenePicker.against(problem.values, pilot, problem.rng("genes"))
        )
    guided = _batches(True, n_metric - n_guided, n_metric, size)
    return members + unpack(tasks.map("guided members", fit_batch, bench, guided))


def _batches(learns_metric: bool, start: int, stop: int, size: int) -> list[Batch]:
    return [
        Batch(learns_metric, first // size, range(first, min(first + size, stop)))
        for first in range(start, stop, size)
    ]


def fit_batch(bench: Workbench, batch: Batch) -> Arrays:
    fit = _metric_members if batch.learns_metric else _graph_members
    return pack(fit(bench, batch, bench.problem.rng(fit.__name__, batch.indices.start)))


def _random_genes(view: Projection, rng: np.random.Generator) -> Array:
    """Return half of all genes, or half of the most variable tenth."""
    m = len(view.by_spread)
    return random_half(view.by_spread[: rng.choice([m, max(m // 10, 60)])], rng)


def _metric_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    k, prior, criteria = bench.problem.k, bench.problem.prior, bench.problem.settings.criteria
    view = bench.views[batch.number % len(bench.views)]
    gene_sets = [
        bench.picker.pick(criteria[index % len(criteria)], _GUIDED_GENES, rng)
        if bench.picker
        else _random_genes(view, rng)
        for index in batch.indices
    ]
    directions, squares = map(np.stack, zip(*map(view.components, gene_sets), strict=True))
    ridge = [rng.choice([0.3, 1]) * view.variance[genes].sum() + 1e-12 for genes in gene_sets]
    parts = metric.Components(directions, squares[:, :, None], np.float32(ridge)[:, None, None])
    starts = [metric.start_from_variance]
    if prior.has_pairs:
        starts.append(metric.start_from_pairs)
    if len(prior.classes) == k:
        starts.append(metric.start_from_labels)
    belief = starts[batch.number // len(bench.views) % len(starts)](parts, k, prior, rng)
    return metric.learn_metric(parts, belief, prior, 24 if prior.has_pairs else 10)


def _graph_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    k, n = bench.problem.k, len(bench.problem.values)
    root = np.sqrt(min(n, MAX_ANCHORS))
    c = min(k + int(rng.random() * (0.4 * max(root - k, 0) + 1)), n)
    embeddings = []
    for index in batch.indices:
        view = bench.views[index % len(bench.views)]
        directions, squares = view.components(_random_genes(view, rng))
        leading = slice(max(k, min(rng.choice([20, 50]), n // 3)))
        points = directions[leading] * squares[leading, None] ** np.float32(rng.uniform(0.2, 0.5))
        if len(points) > 2 and rng.random() < 0.5:
            points = unit_columns(points)
        embeddings.append(
            graph_embedding(points, c, max(round(rng.uniform(0.35, 1) * root), 3), rng)
        )
    belief = soft_kmeans(np.stack(embeddings), c, Prior.empty(n), 100, rng)[0]
    return [Member(labels == np.arange(c)[:, None]) for labels in belief.argmax(axis=1)]
