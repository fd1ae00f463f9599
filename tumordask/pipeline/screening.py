"""Which samples are usable, and whether the values can be what they are said to be."""

import numpy as np

from tumordask.kernels.blocks import GeneBlocks
from tumordask.kernels.scale import LARGEST_LOG, MIN_PANEL, recognise
from tumordask.kernels.survey import SampleSurvey, survey_samples
from tumordask.pipeline.ledger import Ledger
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.prepared import Scale
from tumordask.values.preparing import Preparing
from tumordask.values.wording import counted, listed

_LARGEST_VALUE = 1e15  # sums of squares must fit in float32


def screen_samples(
    blocks: GeneBlocks, samples: list[str], min_detected: float, ledger: Ledger
) -> tuple[Array, SampleSurvey]:
    """Return the positions of the samples that have something to cluster on, and the survey."""
    survey = finite_survey(blocks, samples)
    empty, constant = survey.measured == 0, np.zeros(len(blocks), bool)
    if blocks.width >= MIN_PANEL and survey.detected.any():
        typical = np.median(survey.detected[survey.detected > 0])
        empty |= survey.detected < max(min_detected * typical, 1)
        if min_detected:  # mostly filled in, a sample would pass for an average one
            empty |= survey.measured < np.median(survey.measured) / 2
        constant = ~empty & (survey.lowest == survey.highest)
    rows = np.flatnonzero(~empty & ~constant)
    if not len(rows):
        raise InputError(
            f"All {len(blocks):,} sample(s) are empty or have one value for every gene."
        )
    for rule, mask in (("empty_samples", empty), ("constant_samples", constant)):
        ledger.name(rule, [samples[row] for row in np.flatnonzero(mask)])
    return rows, survey


def finite_survey(blocks: GeneBlocks, samples: list[str]) -> SampleSurvey:
    """Survey the samples, and refuse those with an infinite value."""
    survey = survey_samples(blocks)
    beyond = np.flatnonzero(np.maximum(survey.highest, -survey.lowest) > _LARGEST_VALUE)
    if len(beyond):
        raise InputError(
            f"A value is infinite, or beyond ±{_LARGEST_VALUE:.0e}, in "
            f"{counted(len(beyond), 'sample')}: {listed([samples[row] for row in beyond])}."
        )
    return survey


def checked_scale(grid: Array, survey: SampleSurvey, preparing: Preparing) -> Scale:
    """Recognise the scale, or refuse a stated one that the values contradict."""
    lowest, highest = np.fmin.reduce(survey.lowest), np.fmax.reduce(survey.highest)
    scale = recognise(grid, preparing.scale, highest)
    if preparing.scale in ("counts", "tpm") and lowest < 0:
        raise InputError(f"scale is {scale.name}, but the values go down to {lowest:g}, below 0.")
    if scale.name in ("log", "log-counts") and highest > 2 * LARGEST_LOG:
        if preparing.scale == "auto":
            return Scale("as-is")
        raise InputError(
            f"scale is {scale.name}, but the values reach {highest:g}, and logarithms stay below "
            f"{2 * LARGEST_LOG:g}. The scale as-is takes any values unchanged."
        )
    if preparing.depth == "remove" and scale.name == "as-is":
        raise InputError("depth is remove, but values taken as-is have no depth. State the scale.")
    return scale
