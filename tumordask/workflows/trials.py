"""The fits of a comparison: one task for each method and repeat on a cohort."""

import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from tumordask.kernels.draws import draw_knowledge
from tumordask.kernels.simulate import simulate_expression
from tumordask.pipeline.engine import Method, run_method
from tumordask.pipeline.methods import METHODS, method_for
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Array, Arrays
from tumordask.values.comparing import Comparing
from tumordask.values.errors import InputError
from tumordask.values.options import check_choice, from_text
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.settings import Settings
from tumordask.workflows.labelled import Labelled

_OPTIONS = ("members", "criteria", "selection", "selected", "penalty", "gamma")


@dataclass(frozen=True)
class Entrant:
    """A method under the name that it has in the tables."""

    name: str
    settings: Settings
    method: Method

    @classmethod
    def named(cls, name: str, members: int) -> Entrant:
        """Read `method:option=value:option=value`, with + between criteria."""
        method, *parts = name.split(":")
        texts = {"method": method, "members": str(members)}
        for option, _, value in (part.partition("=") for part in parts):
            check_choice(f"An option of {name}", option, _OPTIONS)
            if not value:
                raise InputError(f"{option} in {name} needs a value, as {option}=VALUE.")
            texts[option] = value.replace("+", ",") if option == "criteria" else value
        settings = from_text(Settings, texts)
        return cls(name, settings, method_for(settings, Prior.empty(0)))


def check_trials(cohort: Labelled, entrants: Sequence[Entrant], comparing: Comparing) -> None:
    """Refuse a cohort that is too large for a method, or has too few samples left to score."""
    n, k = len(cohort.classes), int(cohort.classes.max()) + 1
    for entrant in entrants:
        method_for(replace(entrant.settings, n_clusters=k), Prior.empty(n))
    most = draw_knowledge(cohort.classes, comparing, np.random.default_rng(0))[-1]
    if len(np.unique(cohort.classes[most.labels < 0])) < 2:
        raise InputError(
            f"{cohort.name}: at an amount of {comparing.amounts[-1]:g}, fewer than 2 classes have "
            "unlabelled samples to score. Draw less, or pairs alone."
        )


def run_trials(
    cohort: Labelled, entrants: Sequence[Entrant], comparing: Comparing, tasks: Tasks
) -> pd.DataFrame:
    """Return a row for each method, repeat and amount of knowledge."""
    trials = list(product(range(len(entrants)), range(comparing.repeats)))
    results = tasks.map(f"fits on {cohort.name}", _trial, (cohort, entrants, comparing), trials)
    tables = []
    for (index, repeat), columns in zip(trials, results, strict=True):
        entrant = entrants[index]
        drawn = "+".join(filter(comparing.draws, entrant.method.knowledge)) or "none"
        used = [drawn if amount else "none" for amount in comparing.amounts]
        keys = {"cohort": cohort.name, "method": entrant.name, "repeat": repeat}
        tables.append(
            pd.DataFrame(keys | {"amount": comparing.amounts, "knowledge": used} | columns)
        )
    return pd.concat(tables, ignore_index=True)


def _trial(shared: tuple[Labelled, Sequence[Entrant], Comparing], trial: tuple[int, int]) -> Arrays:
    """The draws depend on the seed, the cohort and the repeat alone, so all methods share them."""
    (cohort, entrants, comparing), (index, repeat) = shared, trial
    rng = np.random.default_rng([comparing.seed, zlib.crc32(cohort.name.encode()), repeat])
    order = rng.permutation(len(cohort.classes))  # many files are sorted by class
    values, classes, method = cohort.values[order], cohort.classes[order], entrants[index].method
    k, seed = int(classes.max()) + 1, int(rng.integers(2**31))
    settings = replace(entrants[index].settings, n_clusters=k, seed=seed)
    priors = draw_knowledge(classes, comparing, rng)
    scored = priors[-1].labels < 0  # the same samples at every amount, and never a labelled one
    _warm_up(settings.method)
    rows: dict[tuple[int, int], dict[str, float]] = {}
    for prior in (priors := [_usable(prior, method) for prior in priors]):
        if _counts(prior) not in rows:
            labels, seconds = _timed_fit(method, Problem(values, cohort.scale, k, prior, settings))
            rows[_counts(prior)] = _scores(classes[scored], labels[scored]) | {"seconds": seconds}
    table = pd.DataFrame([rows[_counts(prior)] for prior in priors])
    counts = dict(zip(("pairs", "labels"), np.transpose(list(map(_counts, priors))), strict=True))
    return counts | {name: column.to_numpy() for name, column in table.items()}


def _usable(prior: Prior, method: Method) -> Prior:
    nothing = Prior.empty(len(prior.labels))
    pairs, labels = (prior if kind in method.knowledge else nothing for kind in ("pairs", "labels"))
    return Prior(pairs.pairs, pairs.same, labels.labels, labels.classes)


def _counts(prior: Prior) -> tuple[int, int]:
    return len(prior.pairs), int((prior.labels >= 0).sum())


def _timed_fit(method: Method, problem: Problem) -> tuple[Array, float]:
    """A fit inside a task keeps to its thread, whose CPU time leaves out the other tasks'."""
    start = time.thread_time()
    return run_method(method, problem, Tasks()).labels, time.thread_time() - start


def _scores(classes: Array, labels: Array) -> dict[str, float]:
    return {
        "nmi": normalized_mutual_info_score(classes, labels),
        "ari": adjusted_rand_score(classes, labels),
    }


@cache
def _warm_up(name: str) -> None:
    """Keep imports and compilation out of the first fit's time."""
    values, classes = simulate_expression(24, 40, 2)
    settings, method = Settings(2, method=name, n_members=5), METHODS[name]
    for prior in draw_knowledge(classes, Comparing(amounts=(0, 1)), np.random.default_rng(0)):
        run_method(method, Problem(values, "log", 2, _usable(prior, method), settings), Tasks())
