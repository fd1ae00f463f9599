"""Assign new samples to the subtypes of a finished run. docs/predict.md has the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from tumordask.io.memory import as_cohort
from tumordask.kernels.scale import MIN_PANEL, kind_of, value_grid
from tumordask.pipeline.caller import Caller, caller_for
from tumordask.pipeline.ledger import SCALE_WORDS
from tumordask.pipeline.placing import Placed, Placer
from tumordask.pipeline.platform import Platform, other_platform, same_platform
from tumordask.pipeline.screening import finite_survey
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.predicting import Predicting
from tumordask.values.prepared import UNLOGGED
from tumordask.values.result import Result
from tumordask.values.wording import counted, listed

_DEFAULTS = Predicting()
_OFFSET_SHARE = 0.1
_ADVICE = "If the data comes from another platform or batch, standardise it with --reference."
_ONE_CLUSTER = Notice(
    "The run has one cluster and no subtypes, so a call only says that a sample is like the run's."
)


@dataclass(frozen=True, eq=False)
class Prediction:
    """The calls for n new samples.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each sample's cluster, or -1 where it is unlike any or has too few values.
    probabilities : ndarray of shape (n, k)
        The chance of each cluster, supposing that the sample belongs to one and that the run's
        calls are right. They are not calibrated. Rows sum to 1.
    notices : tuple of Notice
    """

    labels: Array
    probabilities: Array
    notices: tuple[Notice, ...] = ()


def predict(result: Result, cohort: Cohort, predicting: Predicting = _DEFAULTS) -> Prediction:
    """Call each sample of `cohort`, whose values are as published, independently of the others."""
    platform = _platform(result, cohort, predicting)
    finite_survey(platform.blocks, cohort.samples)
    caller = caller_for(result, platform.shared)
    placed = Placer(platform, caller).place()
    own = np.where(placed.empty, -1, caller.own_samples(placed.fingerprints))
    _check_scale(platform, (placed.unlike & (own < 0))[~placed.empty])
    probabilities = placed.probabilities
    labels = np.where(placed.unlike | placed.empty, -1, probabilities.argmax(axis=1))
    labels[own >= 0] = result.clustering.labels[own[own >= 0]]
    memberships = result.clustering.membership[own[own >= 0]].astype(float)
    probabilities[own >= 0] = memberships / memberships.sum(axis=1, keepdims=True)
    notices = (*platform.notices, *_notices(placed, caller, own >= 0, cohort.samples))
    if len(result.cluster_names) == 1:
        notices += (_ONE_CLUSTER,)
    return Prediction(labels, probabilities, notices)


def prediction_table(result: Result, samples: list[str], prediction: Prediction) -> pd.DataFrame:
    """Return one row a sample: its cluster by name, and the probability of that and of each."""
    labels, probabilities = prediction.labels, prediction.probabilities.round(4)
    names = np.array([*result.cluster_names, "unclassified"], object)
    chance = np.where(labels >= 0, probabilities[np.arange(len(labels)), labels], np.nan)
    each = {f"probability_{name}": probabilities[:, c] for c, name in enumerate(names[:-1])}
    return pd.DataFrame({"sample": samples, "cluster": names[labels], "probability": chance} | each)


def read_new(path: str | PathLike[str], result: Result, **layout: Any) -> Cohort:
    """Read an expression file, letting the run's gene ids tell which way round it is."""
    from tumordask.io.expression import read_expression

    recipe = result.prepared.recipe
    genes = recipe.genes if recipe.named_genes else ()
    return read_expression(path, genes=genes, **layout)


def _platform(result: Result, cohort: Cohort, predicting: Predicting) -> Platform:
    matching = result.prepared.recipe, predicting.probes, predicting.min_overlap
    reference = predicting.reference
    if reference is None:
        return same_platform(cohort, *matching)
    if isinstance(reference, str | PathLike):
        reference = read_new(reference, result)
    return other_platform(cohort, as_cohort(reference), *matching)


def _check_scale(platform: Platform, unlike: Array) -> None:
    """Refuse data that no reading made fit, where its values are plainly of another kind."""
    if len(platform.shared) < MIN_PANEL or not len(unlike) or unlike.mean() <= 0.5:
        return
    name = platform.recipe.scale.name
    expected = "unlogged" if name in UNLOGGED else "centred" if name == "as-is" else "logged"
    found = kind_of(value_grid(platform.blocks, np.arange(len(platform.blocks))))
    if found not in (None, expected):
        whose, advice = "run", "or standardise them with --reference"
        if platform.reference is not None:
            whose, advice = "reference", "or a reference on theirs"
        raise InputError(
            f"The new values look {found}, but the {whose} had {SCALE_WORDS[name]}, and no "
            f"conversion makes them fit. Give them on the scale of the {whose}, {advice}."
        )


def _notices(placed: Placed, caller: Caller, own: Array, samples: list[str]) -> Iterator[Notice]:
    for reading, count in placed.converted.items():
        text = (
            f"Read {counted(count, 'sample')} as {reading} and converted that to the run's scale."
        )
        yield Notice(text, warning=True)
    if own.any():
        yield Notice(f"Kept the run's own call for {counted(own.sum(), 'sample')} that it holds.")
    for mask, why in (
        (placed.empty, "with too few values"),
        (placed.unlike & ~placed.empty & ~own, "unlike any subtype"),
    ):
        if names := [samples[row] for row in np.flatnonzero(mask)]:
            text = f"Left unclassified {counted(len(names), 'sample')} {why}: {listed(names)}."
            yield Notice(text, warning=True)
    yield from _offset_warning(placed, caller, own)


def _offset_warning(placed: Placed, caller: Caller, own: Array) -> Iterator[Notice]:
    new = ~placed.empty & ~own
    far = int((placed.distances[new] > caller.novelty.far).sum())
    count = int((~placed.empty).sum())
    shared = caller.novelty.shared_offset(placed.residual_sum, placed.residual_squares, count)
    if new.any() and shared > _OFFSET_SHARE:
        text = (
            "The new samples share an offset on each gene from the run's, which can bias the calls."
        )
        yield Notice(f"{text} {_ADVICE}", warning=True)
    elif far > new.sum() / 3:
        text = (
            f"Unusually distant from the run's samples: {far:,} of the {new.sum():,} new. "
            "They may be of a subtype that the run did not see."
        )
        yield Notice(f"{text} {_ADVICE}", warning=True)
