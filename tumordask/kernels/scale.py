"""Recognise what kind of values a table holds, and bring them to a log2 scale."""

import numpy as np

from tumordask.kernels.blocks import GeneBlocks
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


def recognise(grid: Array, name: str = "auto") -> Scale:
    """Return the scale of a (samples, genes) grid of values, or complete the one that is named."""
    values = np.sort(grid[np.isfinite(grid)])
    positive = values[np.searchsorted(values, np.float32(0), "right") :]
    if not len(positive):
        return Scale("as-is" if name == "auto" else name, pseudocount=1.0)
    if name == "auto":
        name = _name(grid, values, positive)
    if name == "intensities":
        return Scale(name, floor=_noise_floor(values, positive))
    if name == "log-counts":
        published = float(np.exp2(values[0])) if _has_log_floor(values) else 1.0
        above = np.exp2(values[values > values[0]].clip(max=LARGEST_LOG)) - published
        lowest = _quantile(above, 0.01) if len(above) else 0.0
        return Scale(name, pseudocount=max(published, lowest), published_pseudocount=published)
    return Scale(name, pseudocount=_quantile(positive, 0.01) if name in UNLOGGED else 0.0)


def abundances(block: Array, scale: Scale) -> Array:
    """Return the values unlogged and not negative, in a new array."""
    if scale.name not in UNLOGGED:
        block = np.exp2(block) - np.float32(scale.published_pseudocount)
    return np.maximum(block, np.float32(0))


def to_log(block: Array, scale: Scale, sizes: Array | None = None) -> Array:
    """Return log2 values, each sample divided by its relative depth in `sizes` if that is given."""
    if sizes is None and scale.name not in UNLOGGED:
        return block
    if sizes is None:
        linear = np.maximum(block, np.float32(scale.floor))
    else:
        linear = abundances(block, scale)
        linear /= sizes.astype(np.float32)[:, None]
        np.maximum(linear, np.float32(max(scale.floor, 1e-37)), out=linear)
    if scale.pseudocount:
        linear += np.float32(scale.pseudocount)
    return np.log2(linear, out=linear)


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


def _name(grid: Array, values: Array, positive: Array) -> str:
    negative = np.searchsorted(values, np.float32(0)) / len(values)
    if negative == 0 and _are_counts(values):
        return "counts"
    if negative < 0.4 and _are_unlogged(positive):
        return "tpm" if values[0] == 0 else "intensities"
    if values[-1] > LARGEST_LOG or grid.shape[1] < MIN_PANEL:
        return "as-is"
    if _are_logged_counts(grid, values):
        return "log-counts"
    return "log" if negative < 0.3 else "as-is"


def _are_counts(values: Array) -> bool:
    """Whole numbers, unless they are piled on a floor above 1, as array intensities are."""
    if not np.array_equal(values, np.rint(values)):
        return False
    if values[0] <= 1:
        return bool(values[-1] > 2)  # 0, 1 and 2 alone are calls or genotypes
    return bool(values[-1] > LARGEST_LOG and _share_at_lowest(values) < 0.02)


def _are_unlogged(positive: Array) -> bool:
    """Any skew will do outside the range of logarithms; inside, it takes a tail that they lack."""
    median, high, top = (_quantile(positive, share) for share in (0.5, 0.9, 0.999))
    if not 1 < top <= LARGEST_LOG:
        return bool(positive.mean(dtype=float) > 1.15 * median)
    return top - median > 5 * (high - median) and top > 8 * median


def _are_logged_counts(grid: Array, values: Array) -> bool:
    if values[0] < 0:  # z-scores that were clipped also have a floor, but their genes no levels
        complete = grid[:, np.isfinite(grid).all(axis=0)]
        has_levels = complete.size > 0 and complete.mean(axis=0).var() > complete.var() / 2
        return bool(has_levels and _has_log_floor(values))
    small = np.exp2(values[: np.searchsorted(values, np.float32(8))])
    whole = len(small) >= 50 and np.abs(small - np.rint(small)).max() < 0.02
    return _has_log_floor(values) or bool(whole and _share_at_lowest(values) < 0.02)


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
