"""Recognise what kind of values a table holds."""

from dataclasses import replace

import numpy as np

from tumordask.kernels.blocks import GeneBlocks
from tumordask.kernels.logs import abundances, to_log
from tumordask.values.arrays import Array
from tumordask.values.prepared import SEQUENCING, UNLOGGED, Scale

MIN_PANEL = 10  # with fewer genes, a sample's total says nothing about its depth or quality
LARGEST_LOG = 32.0  # no instrument reports 2^32
_GRID_ROWS, _GRID_VALUES = 48, 2**15


def value_grid(blocks: GeneBlocks, rows: Array) -> Array:
    """Return evenly spaced samples and genes: enough to judge the scale, at a fixed cost."""
    picked = rows[_spaced(len(rows), max(_GRID_ROWS, _GRID_VALUES // blocks.width))]
    columns = _spaced(blocks.width, _GRID_VALUES // len(picked))
    return np.vstack([block.take(columns, axis=1) for _, block in blocks.over(picked)])


def recognise(grid: Array, name: str = "auto", highest: float = 0.0) -> Scale:
    """Return the scale of a (samples, genes) grid of values, or complete the one that is named.

    `highest` is the largest value of the whole table, which a grid of sparse counts can miss.
    """
    values = np.sort(grid[np.isfinite(grid)])
    positive = values[np.searchsorted(values, np.float32(0), "right") :]
    if not len(positive):
        return Scale("as-is" if name == "auto" else name, pseudocount=1.0)
    if name == "auto":
        name = _name(grid, values, positive, max(highest, values[-1]))
    if name == "intensities":
        return Scale(name, floor=_noise_floor(values, positive))
    if name == "log-counts":
        return _logged_counts(grid, values)
    return Scale(name, pseudocount=_quantile(positive, 0.01) if name in UNLOGGED else 0.0)


def kind_of(grid: Array) -> str | None:
    """Return "unlogged", "logged" or "centred" where the values leave no doubt."""
    name, values = recognise(grid).name, grid[np.isfinite(grid)]
    if name in UNLOGGED:
        return "unlogged"
    if len(grid) < 3 or not len(values):
        return None
    if name == "as-is":
        return "centred" if 0.3 < np.mean(values < 0) < 0.7 else None
    return "logged" if _genes_have_levels(grid) else None


def depth_shows(grid: Array, scale: Scale) -> bool:
    """Say whether samples differ by a factor on all their genes, as sequencing depth makes them."""
    if scale.name in SEQUENCING:
        return grid.shape[1] >= MIN_PANEL
    if scale.name == "as-is":
        return False
    logs = to_log(grid, scale)
    logs = logs[:, np.isfinite(logs).all(axis=0)]
    # A detection floor hides how much dimmer a sample is, so no factor can be estimated.
    if logs.shape[1] < 5 * MIN_PANEL or np.mean(logs == logs.min()) > 0.05:
        return False
    levels = logs.mean(axis=0)
    residuals = logs - levels
    shifts = np.sort(residuals, axis=1)[:, logs.shape[1] // 2]
    rest = (residuals - shifts[:, None]).var()
    # Where genes have no levels of their own, these are not abundances, and a shift is signal.
    return bool(shifts.var() > 0.1 * rest and levels.var() > rest)


def _name(grid: Array, values: Array, positive: Array, highest: float) -> str:
    negative = np.searchsorted(values, np.float32(0)) / len(values)
    whole = negative == 0 and np.array_equal(values, np.rint(values))
    if whole and values[0] <= 1:
        return "counts" if highest > 2 else "as-is"  # 0, 1 and 2 alone are calls or genotypes
    if whole and highest > LARGEST_LOG and _share_at_lowest(values) < 0.02:
        return "counts"  # of well expressed genes; array intensities would pile up on a floor
    if negative < 0.4 and _are_unlogged(positive):
        return "tpm" if values[0] == 0 else "intensities"
    if values[-1] > LARGEST_LOG or grid.shape[1] < MIN_PANEL:
        return "as-is"
    if _are_logged_counts(grid, values):
        return "log-counts"
    return "log" if negative < 0.3 or _genes_have_levels(grid) else "as-is"


def _are_unlogged(positive: Array) -> bool:
    """Any skew will do outside the range of logarithms; inside, it takes a tail that they lack."""
    median, high, top = (_quantile(positive, share) for share in (0.5, 0.9, 0.999))
    if not 1 < top <= LARGEST_LOG:
        return bool(positive.mean(dtype=float) > 1.15 * median)
    return top - median > 5 * (high - median) and top > 8 * median


def _are_logged_counts(grid: Array, values: Array) -> bool:
    if _has_own_floors(grid):
        return True
    if values[0] < 0:  # clipped z-scores also have a floor, but no gap above it and no levels
        gap = values[values > values[0]][0] - values[0]
        return _has_log_floor(values) and values[-1] > 4 and (gap > 1 or _genes_have_levels(grid))
    small = np.exp2(values[: np.searchsorted(values, np.float32(8))])
    whole = len(small) >= 50 and np.abs(small - np.rint(small)).max() < 0.02
    many = len(np.unique(values)) > LARGEST_LOG
    return _has_log_floor(values) or bool(whole and many and _share_at_lowest(values) < 0.02)


def _logged_counts(grid: Array, values: Array) -> Scale:
    """Work out how the counts were logged, so that depth can be taken out of the counts."""
    base = _base(grid)
    published = base ** float(values[0]) if _has_log_floor(values) else 1.0
    scale = Scale("log-counts", 0.0, 0.0, None if _has_own_floors(grid) else published, base)
    linear = abundances(np.minimum(grid, LARGEST_LOG), scale)
    above = np.sort(linear[linear > 1e-4 * published])
    lowest = _quantile(above, 0.01) if len(above) else 1.0
    return replace(scale, pseudocount=max(scale.published_pseudocount or 0.0, lowest))


def _base(grid: Array) -> float:
    """A sample's three lowest values stand for 0, 1 and 2 reads: evenly spaced in the true base."""
    lowest = [np.unique(row[np.isfinite(row)])[:3] for row in grid[:16]]
    steps = np.array([row[1:] - row[0] for row in lowest if len(row) == 3], float).reshape(-1, 2)
    for base in (2.0, np.e, 10.0):
        one, two = (base ** steps.clip(max=LARGEST_LOG) - 1).T
        if (np.abs(two - 2 * one) < 0.01 * one).sum() > len(lowest) / 2:
            return base
    return 2.0


def _has_own_floors(grid: Array) -> bool:
    """In logCPM, the zero counts of a sample share its lowest value, which depends on its depth."""
    floors = np.fmin.reduce(grid, axis=1, keepdims=True)
    tied = floors[(grid == floors).sum(axis=1) >= 3]
    if len(tied) < max(3, len(grid) / 4) or len(np.unique(tied)) < len(tied) / 2:
        return False
    gaps = np.where(grid > floors, grid - floors, np.inf).min(axis=1)
    return bool(np.median(gaps) > 0.1)  # ties that come of rounding have no gap above them


def _genes_have_levels(grid: Array) -> bool:
    """Abundances differ more between genes than between samples; ratios and z-scores do not."""
    complete = grid[:, np.isfinite(grid).all(axis=0)]
    return bool(complete.size and complete.mean(axis=0).var() > 2 / 3 * complete.var())


def _has_log_floor(values: Array) -> bool:
    """Zero counts pile up at log2 of the pseudocount, which nobody takes above 2."""
    return bool(values[0] <= 1 and values[0] == values[min(2, len(values) - 1)]) and (
        values[0] == 0 or _share_at_lowest(values) > 0.002
    )


def _noise_floor(values: Array, positive: Array) -> float:
    """Negative intensities show the size of the noise: below it, ratios mean nothing."""
    negative = values[: np.searchsorted(values, np.float32(0))]
    if not len(negative):
        return float(positive[0]) if _share_at_lowest(values) > 0.002 else float(positive[0]) / 2
    noise = min(-_quantile(negative, 0.5), _quantile(positive, 0.25))
    return max(noise, _quantile(positive, 0.01))


def _share_at_lowest(values: Array) -> float:
    return float(np.searchsorted(values, values[0], "right") / len(values))


def _quantile(ascending: Array, share: float) -> float:
    return float(ascending[int(share * (len(ascending) - 1))])


def _spaced(count: int, most: int) -> Array:
    taken = min(count, max(most, 1))
    return np.arange(taken) * count // taken
