"""Prepare new samples as a run's samples were, each on its own."""

from collections.abc import Callable

import numpy as np

from tumordask.kernels.depth import remove_depth_trends
from tumordask.kernels.logs import abundances, to_log
from tumordask.kernels.scale import LARGEST_LOG
from tumordask.values.arrays import Array
from tumordask.values.prepared import UNLOGGED, Recipe, Scale

Conversion = Callable[[Array], Array]
_BASES = {"log2": 2.0, "natural log": float(np.e), "log10": 10.0}


def repeat_recipe(block: Array, recipe: Recipe) -> Array:
    """Return the chosen genes of (n, g) values in the run's units, prepared; NaN stays missing."""
    if recipe.profile is None:
        return to_log(block, recipe.scale, None, recipe.chosen)
    # Depth is judged against what the run's samples hold of the genes that were measured here.
    expected = np.where(np.isnan(block), 0, recipe.profile).sum(axis=1)
    sizes = np.nansum(abundances(block, recipe.scale), axis=1) / np.maximum(expected, 1e-30)
    values = to_log(block, recipe.scale, np.maximum(sizes, 1e-30), recipe.chosen)
    remove_depth_trends(values, recipe)
    return values


def may_be_logged(block: Array, recipe: Recipe) -> Array:
    """Say which samples look like logarithms, where the run's counts or TPM did not."""
    name, top = recipe.scale.name, 0 if recipe.profile is None else recipe.profile.max()
    if name != "counts" and (name != "tpm" or 1 < top <= LARGEST_LOG):
        return np.zeros(len(block), bool)
    highest = np.fmax.reduce(block, axis=1)
    return (highest > 1) & (highest <= LARGEST_LOG) & (block > np.floor(block)).any(axis=1)


def conversions(recipe: Recipe) -> dict[str, Conversion]:
    """Return ways to bring values into the run's units, by what each takes the values to be."""
    scale = recipe.scale
    if scale.name == "as-is":
        return {}
    # Only a pseudocount of 1 keeps zero counts at 0; intensities are logged without one.
    added = 1.0 if scale.name in ("counts", "tpm", "log-counts") else 0.0
    readings = {
        f"{name} values": Scale("log", published_pseudocount=added, base=base)
        for name, base in _BASES.items()
    }
    if scale.name not in UNLOGGED or recipe.profile is None:
        readings = {"unlogged values": Scale("tpm"), **readings}
    return {name: _converter(reading, recipe) for name, reading in readings.items()}


def _converter(reading: Scale, recipe: Recipe) -> Conversion:
    scale = recipe.scale

    def convert(block: Array) -> Array:
        linear = abundances(block, reading)
        if recipe.profile is None and reading.name in UNLOGGED:
            linear /= _brightness(linear, recipe)
        if scale.name in UNLOGGED:
            return linear
        # A zero stands for less than was detectable, not for minus infinity.
        least = np.where(linear > 0, linear, np.inf).min(axis=1, keepdims=True)
        linear = np.maximum(linear + np.float32(scale.published_pseudocount or 0), 0)
        return np.log2(np.where(linear == 0, least / 2, linear)) / np.float32(np.log2(scale.base))

    return convert


def _brightness(linear: Array, recipe: Recipe) -> Array:
    """Return the factor between each sample's units and the run's, from the brighter genes."""
    bright = recipe.means >= np.median(recipe.means)
    gaps = np.log2(linear[:, recipe.chosen[bright]]) - recipe.means[bright]
    finite = np.isfinite(gaps)
    mean = np.where(finite, gaps, 0).sum(axis=1) / finite.sum(axis=1).clip(1)
    return np.exp2(mean).astype(np.float32)[:, None]
