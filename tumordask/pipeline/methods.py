"""The table of methods. Each is a declaration over the shared stages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from tumordask.kernels import link_similarity
from tumordask.pipeline import diversity, paper_cuts, paper_members, singles
from tumordask.pipeline.cut import cut_and_settle
from tumordask.pipeline.engine import Method, Select, keep_all
from tumordask.pipeline.members import default_members
from tumordask.pipeline.selection import mutual_nmi, select_refined, select_union
from tumordask.pipeline.sizes import check_linkage_size, check_square_size
from tumordask.pipeline.weights import confidence_factors
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.options import check_choice
from tumordask.values.prior import Prior
from tumordask.values.settings import CRITERIA, Settings

_BOTH = ("pairs", "labels")


def _link_based(name: str, similarity: Callable[[Array], Array]) -> Method:
    return Method(
        f"an ensemble of k-means with random k, cut by average linkage on the {name} similarity",
        members=paper_members.of_random_sizes,
        finish=partial(paper_cuts.by_linkage, similarity),
        check_size=check_linkage_size,
    )


def _single(description: str, algorithm: singles.Algorithm, **rest: Any) -> Method:
    members = partial(singles.one_member, algorithm)
    return Method(description, members, singles.as_found, is_ensemble=False, **rest)


_FS_SSCE = Method(
    "an ensemble of PC-KMeans on genes picked by information criteria, with PC-KMeans on its "
    "consensus",
    members=paper_members.on_picked_genes,
    finish=paper_cuts.by_pckmeans,
    knowledge=_BOTH,
    parameters=("criteria", "penalty"),
)
_DS_SSCE = replace(
    _FS_SSCE,
    description="an ensemble of PC-KMeans whose genes and solutions are picked by information "
    "criteria, weighted by the knowledge that they keep and cut by a biased normalized cut",
    select=select_union,
    weigh=paper_members.shares_kept,
    finish=paper_cuts.by_biased_ncut,
    parameters=("criteria", "penalty", "gamma"),
)

METHODS = {
    "ss-sbnc": Method(
        "an ensemble of feature-projected members, which cluster a neighbour graph or learn a "
        "metric from a pilot clustering and any prior knowledge, selected by information "
        "criteria and cut by a biased normalized cut",
        members=default_members,
        select=select_refined,
        weigh=confidence_factors,
        finish=cut_and_settle,
        knowledge=_BOTH,
        parameters=("criteria", "gamma"),
    ),
    "mds-ssce": replace(
        _DS_SSCE,
        description=f"{_DS_SSCE.description}, with the picked solutions refined by mRMR",
        select=select_refined,
    ),
    "ds-ssce": _DS_SSCE,
    "fs-ssce": _FS_SSCE,
    "pckce": Method(
        "an ensemble of PC-KMeans from random starts, cut by a normalized cut",
        members=paper_members.from_random_starts,
        finish=paper_cuts.by_ncut,
        knowledge=_BOTH,
        parameters=("penalty",),
    ),
    "kce": Method(
        "an ensemble of k-means from random starts, cut by a normalized cut",
        members=paper_members.from_random_starts,
        finish=paper_cuts.by_ncut,
    ),
    "lce-cts": _link_based("connected-triple", link_similarity.connected_triples),
    "lce-srs": _link_based("SimRank", link_similarity.simrank),
    "lce-asrs": _link_based("approximate SimRank", link_similarity.approximate_simrank),
    "pckmeans": _single(
        "pairwise constrained k-means", singles.pckmeans, knowledge=_BOTH, parameters=("penalty",)
    ),
    "seeded-kmeans": _single(
        "k-means from the labelled classes' means", singles.seeded_kmeans, knowledge=("labels",)
    ),
    "constrained-kmeans": _single(
        "k-means that never moves a labelled sample",
        singles.constrained_kmeans,
        knowledge=("labels",),
    ),
    "ss-nmf": _single(
        "semi-supervised non-negative tri-factorization of the samples' similarity",
        singles.ss_nmf,
        knowledge=_BOTH,
        check_size=check_square_size,
    ),
    "spectral": _single(
        "spectral clustering of a neighbour graph", singles.spectral, check_size=check_square_size
    ),
    "som": _single("a self-organizing map, trained sample by sample", singles.som),
    "som-batch": _single("a self-organizing map, trained in batch", singles.batch_som),
}

# Each way to select solutions, and the parameters that it reads.
_SELECTIONS: dict[str, tuple[Select, tuple[str, ...]]] = {
    "all": (keep_all, ()),
    "union": (select_union, ("criteria",)),
    "mrmr": (select_refined, ("criteria", "n_selected")),
    "random": (diversity.select_randomly, ("n_selected",)),
    "aces": (diversity.select_adaptively, ("n_selected",)),
    **{
        f"{level}-{name}": (partial(diversity.select_by_diversity, level, measure), ("n_selected",))
        for level in diversity.LEVELS
        for name, measure in (("nmi", mutual_nmi), ("ari", diversity.mutual_ari))
    },
}


def method_for(settings: Settings, prior: Prior) -> Method:
    """Return the method that `settings` asks for, or refuse what it could not honour."""
    check_choice("method", settings.method, tuple(METHODS))
    method = _selecting(METHODS[settings.method], settings.selection)
    _check_knowledge(method, settings.method, prior)
    _check_parameters(method, settings)
    if method.check_size:
        method.check_size(len(prior.labels), settings)
    return method


def _selecting(method: Method, selection: str) -> Method:
    return method if selection == "auto" else replace(method, select=_SELECTIONS[selection][0])


def _check_knowledge(method: Method, name: str, prior: Prior) -> None:
    given = {"pairs": len(prior.pairs), "labels": int((prior.labels >= 0).sum())}
    for kind, count in given.items():
        if count and kind not in method.knowledge:
            able = ", ".join(other for other, each in METHODS.items() if kind in each.knowledge)
            raise InputError(
                f"The method {name} cannot use {kind}, but was given {count:,}. "
                f"Leave them out, or choose one of: {able}."
            )


def _check_parameters(method: Method, settings: Settings) -> None:
    given = {
        "selection": settings.selection != "auto",
        "criteria": tuple(settings.criteria) != CRITERIA,
        **{
            name: getattr(settings, name) is not None for name in ("n_selected", "penalty", "gamma")
        },
    }
    for name in (name for name in given if given[name] and name not in _parameters_of(method)):
        able = ", ".join(other for other, each in METHODS.items() if name in _parameters_of(each))
        chosen = f" with selection {settings.selection}" * (
            given["selection"] and method.is_ensemble
        )
        raise InputError(
            f"{name} is {getattr(settings, name)!r}, but {settings.method}{chosen} would ignore "
            f"it. It applies to: {able}."
        )


def _parameters_of(method: Method) -> tuple[str, ...]:
    if not method.is_ensemble:
        return method.parameters
    return (*method.parameters, "selection", *dict(_SELECTIONS.values())[method.select])
