"""The default method's kinds of member, and how many of each it fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tumordask.kernels import metric
from tumordask.kernels.neighbours import MAX_ANCHORS, graph_embedding
from tumordask.kernels.projection import Projection, gene_components
from tumordask.kernels.soft_kmeans import one_hot, soft_kmeans, unit_columns
from tumordask.pipeline.cut import pilot_clusters
from tumordask.pipeline.engine import equal_weights
from tumordask.pipeline.picking import random_half
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.weights import confidence_factors, informed_share
from tumordask.pipeline.wide_gaps import overlooked_groups
from tumordask.pipeline.workbench import Shortlist, Workbench
from tumordask.values.arrays import Array, Arrays
from tumordask.values.ensemble import Member, pack, unpack
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem

GUIDED_SHARE = 0.4
_PICKED_GENES = 50


@dataclass(frozen=True)
class Batch:
    """Members of one kind that are fitted together, as one task."""

    kind: str
    number: int
    indices: range


def default_members(
    problem: Problem, tasks: Tasks, guided_share: float = GUIDED_SHARE
) -> list[Member]:
    """Fit members on random genes, then more that are guided by their consensus, the pilot."""
    total = problem.settings.n_members
    n_guided, bench = int(guided_share * total), Workbench.of(problem, tasks)
    first = _batches(total - n_guided, problem, informed="metric", other="graph")
    members = unpack(tasks.map("members", fit_batch, bench, first))
    if not n_guided:
        return members
    with tasks.timed("pilot"):
        pilot = pilot_clusters(members, problem, confidence_factors)
        if (better := _better_pilot(pilot, bench)) is not None:
            pilot, members, n_guided = better, [], total
        # Genes picked against a pilot confirm it, unless there is knowledge to correct it.
        second = _batches(n_guided, problem, informed="picked", other="refined")
        shortlist = Shortlist.of(problem, pilot) if second[0].kind == "picked" else None
    bench = replace(bench, pilot=pilot, shortlist=shortlist)
    return members + unpack(tasks.map("guided members", fit_batch, bench, second))


def _better_pilot(pilot: Array, bench: Workbench) -> Array | None:
    """Return groups that the graph members missed, numbered as the labelled classes are."""
    problem = bench.problem
    if informed_share(problem.prior, problem.k):
        return None
    groups = overlooked_groups(pilot, bench.views[0], problem)
    if groups is None:
        return None
    return pilot_clusters([Member(one_hot(groups, problem.k))], problem, equal_weights)


def _batches(total: int, problem: Problem, informed: str, other: str) -> list[Batch]:
    size = int(np.clip(20_000 // len(problem.values), 1, 10))
    n_informed = round(informed_share(problem.prior, problem.k) * total)
    return [
        Batch(kind, first // size, range(first, min(first + size, count)))
        for kind, count in ((informed, n_informed), (other, total - n_informed))
        for first in range(0, count, size)
    ]


def fit_batch(bench: Workbench, batch: Batch) -> Arrays:
    return pack(_KINDS[batch.kind](bench, batch, bench.problem.rng(batch.kind, batch.number)))


def _graph_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    """Cluster a neighbour graph, with k clusters or some more. They use no knowledge."""
    k, n = bench.problem.k, len(bench.problem.values)
    root = np.sqrt(min(n, MAX_ANCHORS))
    c = min(k + int(rng.random() * (0.4 * max(root - k, 0) + 1)), n)
    embeddings = []
    for index in batch.indices:
        view = bench.views[index % len(bench.views)]
        directions, squares = view.components(_random_genes(view, int(rng.choice([1, 10])), rng))
        leading = slice(max(k, min(rng.choice([20, 50]), n // 3)))
        points = directions[leading] * squares[leading, None] ** np.float32(rng.uniform(0.15, 0.45))
        if len(points) > 2 and rng.random() < 0.5:
            points = unit_columns(points)
        n_neighbours = max(round(rng.uniform(0.6, 1.6) * root), 3)
        embeddings.append(graph_embedding(points, c, n_neighbours, rng))
    belief = soft_kmeans(np.stack(embeddings), c, Prior.empty(n), 100, rng)[0]
    return [Member(labels == np.arange(c)[:, None]) for labels in belief.argmax(axis=1)]


def _metric_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    """Learn a metric on random genes, from the starts that the knowledge allows in turn."""
    k, prior = bench.problem.k, bench.problem.prior
    starts: list[Callable[..., Array]] = [metric.start_from_variance]
    if len(prior.classes) == k:
        starts = [metric.start_from_labels]
    elif prior.has_pairs:
        starts += [metric.start_from_pairs]
        starts += [] if prior.has_labels else [metric.start_from_fragments]
    parts = _on_random_genes(bench, batch, rng)
    return _learned(parts, starts[-1 - batch.number % len(starts)](parts, k, prior, rng), prior)


def _refined_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    """Learn, on random genes, the metric that the pilot suggests, and redraw its borders."""
    assert bench.pilot is not None
    belief = np.stack([one_hot(bench.pilot, bench.problem.k)] * len(batch.indices))
    return _learned(_on_random_genes(bench, batch, rng), belief, bench.problem.prior)


def _picked_members(bench: Workbench, batch: Batch, rng: np.random.Generator) -> list[Member]:
    """Learn a metric on genes that the criteria, in turn, pick against the pilot."""
    k, prior, criteria = bench.problem.k, bench.problem.prior, bench.problem.settings.criteria
    assert bench.pilot is not None and bench.shortlist is not None
    components = []
    for index in batch.indices:
        genes = bench.shortlist.picker.pick(criteria[index % len(criteria)], _PICKED_GENES, rng)
        components.append(gene_components(bench.shortlist.values[genes]))
    variances = [squares.sum() / len(bench.pilot) for _, squares in components]
    parts = _stacked(components, variances, rng)
    if len(prior.classes) == k:
        return _learned(parts, metric.start_from_labels(parts, k, prior, rng), prior)
    return _learned(parts, metric.start_from_pilot(parts, bench.pilot, k, rng), prior)


_KINDS = {
    "graph": _graph_members,
    "metric": _metric_members,
    "refined": _refined_members,
    "picked": _picked_members,
}


def _random_genes(view: Projection, one_in: int, rng: np.random.Generator) -> Array:
    """Return half of the most variable genes, which are `one_in` so many of all."""
    return random_half(view.by_spread[: max(len(view.by_spread) // one_in, 60)], rng)


def _on_random_genes(bench: Workbench, batch: Batch, rng: np.random.Generator) -> metric.Components:
    views = [bench.views[index % len(bench.views)] for index in batch.indices]
    own = [(view, _random_genes(view, int(rng.choice([1, 1, 5])), rng)) for view in views]
    components = [view.components(genes) for view, genes in own]
    return _stacked(components, [view.variance[genes].sum() for view, genes in own], rng)


def _stacked(
    components: list[tuple[Array, Array]], variances: list[float], rng: np.random.Generator
) -> metric.Components:
    """Give each member a ridge in proportion to the total variance of its genes."""
    directions, squares = map(np.stack, zip(*components, strict=True))
    ridge = rng.choice([0.3, 1], len(variances)) * variances + 1e-12
    return metric.Components(
        directions, squares[:, :, None], ridge.astype(np.float32)[:, None, None]
    )


def _learned(parts: metric.Components, belief: Array, prior: Prior) -> list[Member]:
    return metric.learn_metric(parts, belief, prior, 20 if prior.has_pairs else 8)
