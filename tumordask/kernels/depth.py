"""What sequencing depth leaves behind after division by the library size.

The logarithm of a small count is biased, and more so in a shallow library, so weakly expressed
genes still follow depth. The bias is a smooth function of a gene's level. Each sample's own curve
is therefore fitted and subtracted. Unlike a regression of each gene on depth, that spares subtypes
that happen to differ in depth, and it needs no other sample.
"""

import numpy as np

from tumordask.kernels.blocks import row_blocks
from tumordask.values.arrays import Array


def knots_for(n_genes: int) -> int:
    """Return how many knots a curve can have while taking next to nothing from the signal."""
    return int(np.clip(n_genes // 40, 1, 8))


def remove_level_curves(values: Array, means: Array, knots: int) -> None:
    """Subtract, in place, each row's piecewise linear trend of `values - means` over `means`.

    `values` is (n, m), with NaN where missing.
    """
    basis = _hat_functions(means, knots)
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(means), -1)
    ridge = 1e-4 * np.eye(knots)  # a knot may have no measured gene near it
    for part in row_blocks(*values.shape):
        residuals = values[part] - means.astype(float)
        missing = np.isnan(residuals)
        residuals[missing] = 0
        grams = ~missing @ products if missing.any() else products.sum(axis=0)
        heights = np.linalg.solve(
            grams.reshape(-1, knots, knots) + ridge, (residuals @ basis)[:, :, None]
        )
        values[part] -= heights[:, :, 0] @ basis.T


def _hat_functions(means: Array, knots: int) -> Array:
    """Return (m, knots) weights; knots are spaced halfway between evenly and by rank."""
    ascending = np.sort(means).astype(float)
    by_rank = ascending[np.linspace(0, len(means) - 1, knots).astype(int)]
    places = (by_rank + np.linspace(ascending[0], ascending[-1], knots)) / 2
    return np.column_stack([np.interp(means, places, unit) for unit in np.eye(knots)])
