"""What sequencing depth leaves behind after division by the library size.

The logarithm of a small count is biased, and more so in a shallow library, so weakly expressed
genes still follow depth. The bias is a smooth function of a gene's level, and is absent from the
unlogged values. So each sample's trend over the genes' levels is subtracted, except as far as its
unlogged values show the same trend. Unlike a regression of each gene on depth, that spares subtypes
that happen to differ in depth, and it needs no other sample.
"""

import numpy as np

from tumordask.kernels.blocks import row_blocks
from tumordask.values.arrays import Array
from tumordask.values.prepared import Recipe


def knots_for(n_genes: int) -> int:
    """Return how many knots a trend can have while taking next to nothing from the signal."""
    return int(np.clip(n_genes // 40, 1, 8))


def remove_depth_trends(values: Array, recipe: Recipe) -> None:
    """Correct the (n, m) logged values of the recipe's chosen genes in place; NaN is missing."""
    if recipe.profile is None or not recipe.knots:
        return
    means, offset = recipe.means, np.float32(recipe.scale.pseudocount)
    basis = _hat_functions(means, recipe.knots)
    abundances = np.maximum(recipe.profile[recipe.chosen], 1e-30).astype(np.float32)
    exposure = abundances / (abundances + offset)  # how far a gene's log follows a change in x
    for part in row_blocks(*values.shape):
        block = values[part]
        trend, ratio = _trends([block - means, (np.exp2(block) - offset) / abundances], basis)
        ratio /= np.maximum(ratio.mean(axis=1, keepdims=True), 1e-6)
        real = np.log2(np.maximum(1 + exposure * (ratio - 1), 1e-3))
        block -= trend - np.minimum(np.maximum(real, np.minimum(trend, 0)), np.maximum(trend, 0))


def _trends(series: list[Array], basis: Array) -> list[Array]:
    """Return the least-squares fit of each row of each series, which share their missing values."""
    missing, knots = np.isnan(series[0]), basis.shape[1]
    exact = basis.astype(float)
    grams = (exact.T @ exact).ravel()
    if missing.any():
        grams = grams - missing @ (exact[:, :, None] * exact[:, None, :]).reshape(len(basis), -1)
        series = [np.where(missing, 0, each) for each in series]
    # A knot may have no measured gene near it; it then follows its neighbours.
    steps = np.diff(np.eye(knots), axis=0)
    grams = grams.reshape(-1, knots, knots) + 0.01 * steps.T @ steps + 1e-6 * np.eye(knots)
    # One product a row: BLAS rounds a row of a larger product according to its neighbours.
    sums = np.stack(series, axis=1) @ basis
    heights = np.linalg.solve(grams, sums.swapaxes(1, 2)).swapaxes(1, 2)
    return list((heights.astype(np.float32, order="C") @ basis.T).swapaxes(0, 1))


def _hat_functions(means: Array, knots: int) -> Array:
    """Return (m, knots) weights; knots are spaced halfway between evenly and by rank."""
    ascending = np.sort(means).astype(float)
    by_rank = ascending[np.linspace(0, len(means) - 1, knots).astype(int)]
    places = (by_rank + np.linspace(ascending[0], ascending[-1], knots)) / 2
    hats = [np.interp(means, places, unit) for unit in np.eye(knots)]
    return np.column_stack(hats).astype(np.float32)
