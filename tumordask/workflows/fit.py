"""One fit, from a cohort to a result."""

from dataclasses import replace

from tumordask.analysis import verdicts
from tumordask.analysis.choice import choose_k, without_empty
from tumordask.analysis.confidence import confidence_of, is_calibrated
from tumordask.analysis.doubts import left_out_evidence, weigh_knowledge
from tumordask.analysis.gradients import find_gradients
from tumordask.analysis.naming import by_size, cluster_names
from tumordask.analysis.stability import measure_stability
from tumordask.analysis.support import judge_support
from tumordask.pipeline.engine import run_method
from tumordask.pipeline.methods import method_for
from tumordask.pipeline.prepare import prepare
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.prepared import Prepared
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering, KChoice, Result
from tumordask.values.settings import Settings
from tumordask.values.trust import Stability, Support, Trust
from tumordask.values.wording import listed


def fit(
    cohort: Cohort,
    prior: Prior,
    settings: Settings,
    preparing: Preparing,
    tasks: Tasks,
    prior_columns: tuple[str, ...] = (),
) -> Result:
    """Prepare and cluster a cohort, and judge the result."""
    method_for(settings, prior)
    check_k(settings, prior)
    with tasks.timed("preparation"):
        prepared = prepare(cohort, preparing)
    kept = prior.restricted_to(prepared.rows)
    notices = (*cohort.notices, *prepared.notices, *_lost_knowledge(prior, kept))
    result = _cluster(cohort, prepared, kept, settings, tasks, notices)
    return replace(result, prior_columns=prior_columns)


def recut(result: Result, k: int, tasks: Tasks) -> Result:
    """Return what a fit of the same data, knowledge and seed gives with `k` clusters."""
    notices = result.notices[: result.n_input_notices]
    settings = replace(result.settings, n_clusters=k)
    again = _cluster(result, result.prepared, result.prior, settings, tasks, notices)
    return replace(again, prior_columns=result.prior_columns, input_hash=result.input_hash)


def examine(result: Result, tasks: Tasks | None = None) -> Result:
    """Return `result` with its `stability` and the warnings on it, which cost about another fit."""
    if result.stability is not None:
        return result
    tasks, labels = tasks or Tasks(), result.clustering.labels
    problem = _problem(result.prepared, result.prior, result.settings, len(result.cluster_names))
    stability = Stability(
        measure_stability(problem, labels, tasks), _gradients(problem, labels, tasks)
    )
    further = (
        *verdicts.on_gradients(result, stability.gradients),
        *verdicts.on_stability(result, stability.jaccard),
    )
    notices = (*result.notices, *(each for each in further if each not in result.notices))
    return replace(result, stability=stability, notices=notices)


def check_k(settings: Settings, prior: Prior) -> None:
    """Refuse a given k that the samples or the labels rule out."""
    k, n = settings.n_clusters, len(prior.labels)
    if isinstance(k, str):
        return
    if k > n:
        raise InputError(f"k is {k}, but must be at most the number of samples, n_samples={n}.")
    if k < len(prior.classes):
        raise InputError(
            f"k is {k}, but must be at least the number of labelled classes, "
            f"{len(prior.classes)}: {listed(prior.classes)}."
        )


def _cluster(
    source: Cohort | Result,
    prepared: Prepared,
    prior: Prior,
    settings: Settings,
    tasks: Tasks,
    notices: tuple[Notice, ...],
) -> Result:
    """Cluster and judge. `source` gives the ids and the annotations."""
    check_k(settings, prior)
    ids = [source.samples[row] for row in prepared.rows]
    fewest = _fewest_clusters(prior, settings, ids)
    problem = _problem(prepared, prior, settings, fewest)
    support = _support(problem, tasks)
    choice: KChoice | None = None
    if settings.n_clusters == "auto":
        supported = support is not None and support.verdict == "supported"
        choice = choose_k(problem, tasks, supported, fewest)
        problem = replace(problem, k=choice.k)
    clustering = _run(problem, tasks, ids)
    while choice and (fewer := without_empty(choice, clustering, max(fewest, len(prior.classes)))):
        choice, problem = fewer, replace(problem, k=fewer.k)
        clustering = _run(problem, tasks, ids)
    with tasks.timed("trust"):
        trust = _trust(clustering, problem, support, tasks)
    result = Result(
        settings=settings,
        samples=source.samples,
        annotations=source.annotations,
        prepared=prepared,
        prior=prior,
        clustering=clustering,
        cluster_names=cluster_names(prior.classes, problem.k),
        confidence=confidence_of(clustering, prior, trust),
        calibrated=is_calibrated(clustering, prior, trust),
        choice=choice,
        trust=trust,
        n_input_notices=len(notices),
        seconds=tasks.seconds,
    )
    notices += (*clustering.notices, *verdicts.on_fit(result))
    if choice:  # a k that was chosen is a claim about the data, so its main caveat cannot wait
        notices += (*verdicts.on_gradients(result, _gradients(problem, clustering.labels, tasks)),)
    return replace(result, notices=notices)


def _problem(prepared: Prepared, prior: Prior, settings: Settings, k: int) -> Problem:
    return Problem(prepared.values, prepared.recipe.scale.name, k, prior, settings)


def _fewest_clusters(prior: Prior, settings: Settings, ids: list[str]) -> int:
    """Return the given k, or the least to choose. Refuse hard knowledge that cannot hold."""
    k = settings.n_clusters
    if settings.constraints == "soft":
        return 1 if isinstance(k, str) else k
    from tumordask.pipeline.hard import check_hard_constraints, fewest_clusters  # loads a solver

    most = min(max(settings.max_clusters, len(prior.classes)), len(ids))
    check_hard_constraints(prior, most if isinstance(k, str) else k, ids)
    return fewest_clusters(prior, most, ids) if isinstance(k, str) else k


def _run(problem: Problem, tasks: Tasks, ids: list[str]) -> Clustering:
    clustering = run_method(method_for(problem.settings, problem.prior), problem, tasks)
    if problem.settings.constraints == "hard":
        from tumordask.pipeline.hard import enforce

        with tasks.timed("hard constraints"):
            clustering = enforce(clustering, problem.prior, ids)
    return by_size(clustering, len(problem.prior.classes))


def _support(problem: Problem, tasks: Tasks) -> Support | None:
    if not (problem.prior.has_pairs or problem.prior.has_labels):
        return None
    views = project_views(problem, tasks)
    with tasks.timed("trust"):
        return judge_support(views, problem.prior, problem.rng("support"))


def _trust(
    clustering: Clustering, problem: Problem, support: Support | None, tasks: Tasks
) -> Trust | None:
    if support is None:
        return None
    evidence = left_out_evidence(clustering, problem, tasks)
    return weigh_knowledge(evidence, clustering.error_rate, problem.prior, support)


def _gradients(problem: Problem, labels: Array, tasks: Tasks) -> Array:
    views = project_views(problem, tasks)
    with tasks.timed("trust"):
        return find_gradients(views, labels, problem.rng("gradients"))


def _lost_knowledge(given: Prior, kept: Prior) -> tuple[Notice, ...]:
    pairs = len(given.pairs) - len(kept.pairs)
    labels = (given.labels >= 0).sum() - (kept.labels >= 0).sum()
    text = (
        f"Knowledge of samples that were left out is not used (pairs: {pairs}, labels: {labels})."
    )
    return (Notice(text, warning=True),) if pairs or labels else ()
