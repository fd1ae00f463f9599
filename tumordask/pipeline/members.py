"""The default method's two kinds of member, and how many of each it fits."""

from dataclasses import dataclass, replace

import numpy as np

from tumordask.kernels import metric
from tumordask.kernels.criteria import relevance
from tumordask.kernels.neighbours import MAX_ANCHORS, graph_embedding
from tumordask.kernels.projection import Projection, gene_components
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
_GUIDED_GENES, _SHORTLIST = 100, 600


@dataclass(frozen=True, eq=False)
class Guide:
    """The pilot partition, and a shortlist of the genes that tell its clusters apart."""

    pilot: Array  # (n,)
    picker: GenePicker  # among the shortlist
    values: Array  # (shortlist, n), centred

    @classmethod
    def of(cls, members: list[Member], problem: Problem) -> "Guide":
        pilot = pilot_clusters(members, problem, confidence_factors)
        among_all = GenePicker.against(problem.values, pilot, problem.rng("genes"))
        best = np.sort(
            np.argsort(-relevance(among_all.codes, among_all.pilot), kind="stable")[:_SHORTLIST]
        )
        values = problem.values.T[best]
        values -= values.mean(axis=1, keepdims=True)
        return cls(pilot, GenePicker(among_all.codes.take(best, axis=1), among_all.pilot), values)


@dataclass(frozen=True, eq=False)
class Workbench:
    """What members are fitted from."""

    problem: Problem
    views: list[Projection]
    guide: Guide | None = None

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
        bench = replace(bench, guide=Guide.of(members, problem))
    guided = _batches(True, n_metric - n_guided, n_metric, size)
    return members + unpack(tasks.map("guided members", fit_batch, bench, guided))


def _batches(learns_metric: bool, start: int, stop: int, size: int) -> list[Batch]:
    return [
        Batch(learns_metric, first // size, range(first, min(first + size, stop)))
        for first in range(start, stop, size)
    ]


def fit_batch(bench: Workbench, batch: Batch) -> Arrays:
    learner = _guided_members if bench.guide else _metric_members
    fit = learner if batch.learns_metric else _graph_members
    return pack(fit(bench, batch, bench.problem.rng(fit.__name__, batch.indices.start)))


def _random_genes(view: Projection, rng: np.random.Generator) -> Array:
    """Return half of all genes, or half of the most variable tenth."""
    m = len(view.by_spread)
    return random_half(view.by_spread[: rng.choice([m, max(m // 10, 60)])], rng)


def _stacked(
    components: list[tuple[Array, Array]], variances: list[float], rng: np.random.Generator
) -> metric.Components:
    """Give each member a ridge in proportion to the total variance of its genes."""
    directions, squares = map(np.stack, zip(*components, strict=True))
    ridge = rng.choice([0.3, 1], len(variances)) * variances + 1e-12
    return metric.Components(
        directions, squares[:, :, None], ridge.astype(np.float32)[:, None, None]
    )


def _steps(prior: Prior) -> int:
    return 20 if prior.has_pairs else 10


def _metric_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    k, prior = bench.problem.k, bench.problem.prior
    views = [bench.views[index % len(bench.views)] for index in batch.indices]
    own = [(view, _random_genes(view, rng)) for view in views]
    components = [view.components(genes) for view, genes in own]
    parts = _stacked(components, [view.variance[genes].sum() for view, genes in own], rng)
    starts: list = [metric.start_from_variance]
    if len(prior.classes) == k:
        starts += [metric.start_from_labels] * 2
    elif prior.has_pairs:
        starts += [metric.start_from_pairs]
        starts += [] if prior.has_labels else [metric.start_from_fragments]
    belief = starts[-1 - batch.number % len(starts)](parts, k, prior, rng)
    return metric.learn_metric(parts, belief, prior, _steps(prior))


def _guided_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    k, prior, criteria = bench.problem.k, bench.problem.prior, bench.problem.settings.criteria
    guide, components = bench.guide, []
    assert guide is not None
    for index in batch.indices:
        own = guide.values[guide.picker.pick(criteria[index % len(criteria)], _GUIDED_GENES, rng)]
        if rng.random() < 0.5:
            own /= np.linalg.norm(own, axis=1, keepdims=True) + 1e-20
        components.append(gene_components(own))
    parts = _stacked(
        components, [squares.sum() / len(guide.pilot) for _, squares in components], rng
    )
    if len(prior.classes) == k:
        belief = metric.start_from_labels(parts, k, prior, rng)
    else:
        belief = metric.start_from_pilot(parts, guide.pilot, k, rng)
    return metric.learn_metric(parts, belief, prior, _steps(prior))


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
