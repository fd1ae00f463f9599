"""Summaries of each sample and each gene, gathered block by block."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.blocks import GeneBlocks
from tumordask.kernels.logs import abundances, to_log
from tumordask.values.arrays import Array
from tumordask.values.prepared import Scale


@dataclass(frozen=True, eq=False)
class SampleSurvey:
    """Each array is (samples,). The extremes ignore missing values."""

    lowest: Array
    highest: Array
    measured: Array  # values that are not missing
    detected: Array  # values that are neither missing nor zero


@dataclass(frozen=True, eq=False)
class GeneSurvey:
    """Each array is (genes,), on the log scale."""

    measured: Array
    means: Array
    variances: Array
    constant: Array


def survey_samples(blocks: GeneBlocks) -> SampleSurvey:
    n = len(blocks)
    lowest, highest = np.empty((2, n), np.float32)
    measured, zeros = np.full(n, blocks.width), np.zeros(n, int)
    for part, block in blocks.over(np.arange(n)):
        lowest[part], highest[part] = block.min(axis=1), block.max(axis=1)
        if np.isnan(lowest[part]).any():
            lowest[part], highest[part] = np.fmin.reduce(block, 1), np.fmax.reduce(block, 1)
            measured[part] -= _count_by_row(np.isnan(block))
        if (lowest[part] == 0).any():
            zeros[part] = _count_by_row(block == 0) * (lowest[part] == 0)
    return SampleSurvey(lowest, highest, measured, measured - zeros)


def survey_depths(blocks: GeneBlocks, rows: Array, scale: Scale) -> tuple[Array, Array]:
    """Return each sample's total abundance, and each gene's mean share of the total."""
    totals = np.empty(len(rows))
    shares, measured = np.zeros(blocks.width), np.full(blocks.width, len(rows))
    for part, block in blocks.over(rows):
        linear = abundances(block, scale)
        sums = linear.sum(axis=1)
        if np.isnan(sums).any():
            measured -= np.isnan(linear).sum(axis=0)
            sums = np.nan_to_num(linear, copy=False).sum(axis=1)
        totals[part] = np.maximum(sums, 1e-30)
        shares += np.einsum("i,ij->j", (1 / totals[part]).astype(np.float32), linear)
    return totals, shares / np.maximum(measured, 1)


def survey_genes(blocks: GeneBlocks, rows: Array, scale: Scale, sizes: Array | None) -> GeneSurvey:
    """Summarise the logged genes. Blocks are centred one by one, so that float32 is enough."""
    measured, means, squares = np.zeros((3, blocks.width))
    extremes = np.full((2, blocks.width), np.nan, np.float32)
    for part, block in blocks.over(rows):
        np.fmin(extremes[0], np.fmin.reduce(block), out=extremes[0])
        np.fmax(extremes[1], np.fmax.reduce(block), out=extremes[1])
        logs = to_log(block, scale, None if sizes is None else sizes[part])
        count, mean, square = _moments(logs)
        step, weight = mean - means, count / np.maximum(measured + count, 1)
        squares += square + step * step * measured * weight
        means += step * weight
        measured += count
    lowest, highest = np.maximum(extremes, scale.floor) if scale.floor else extremes
    variances, constant = squares / np.maximum(measured, 1), ~(lowest < highest)
    if sizes is not None:  # a gene that only followed depth is left with rounding errors
        constant |= variances < 1e-9
    return GeneSurvey(measured, means, variances, constant)


def _moments(block: Array) -> tuple[Array | int, Array, Array]:
    """Return each column's number of values, their mean and their sum of squares about it."""
    count: Array | int = len(block)
    mean = block.mean(axis=0)
    if np.isnan(mean).any():
        seen = ~np.isnan(block)
        count = seen.sum(axis=0)
        mean = (np.where(seen, block, 0).sum(axis=0) / np.maximum(count, 1)).astype(np.float32)
        block = np.where(seen, block, mean)
    centred = block - mean
    return count, mean, np.einsum("ij,ij->j", centred, centred)


def _count_by_row(mask: Array) -> Array:
    return mask.view(np.uint8).sum(axis=1, dtype=np.int32)
