"""Between values as published, abundances and log2 values."""

import numpy as np

from tumordask.values.arrays import Array
from tumordask.values.prepared import UNLOGGED, Scale


def abundances(block: Array, scale: Scale) -> Array:
    """Return the values of whole samples unlogged and not negative, in a new array."""
    if scale.name in UNLOGGED:
        return np.maximum(block, np.float32(0))
    linear = np.exp2(block if scale.base == 2 else block * np.float32(np.log2(scale.base)))
    if scale.published_pseudocount is None:
        linear -= np.fmin.reduce(linear, axis=1, keepdims=True)
    else:
        linear -= np.float32(scale.published_pseudocount)
    return np.maximum(linear, np.float32(0), out=linear)


def to_log(
    block: Array, scale: Scale, sizes: Array | None = None, columns: Array | None = None
) -> Array:
    """Return log2 values of `columns`, each sample divided by its relative depth in `sizes`."""
    if sizes is not None and scale.published_pseudocount is None:  # read off the whole sample
        block, scale = abundances(block, scale), Scale("tpm", pseudocount=scale.pseudocount)
    if columns is not None:
        block = block.take(columns, axis=1)
    if sizes is None and scale.name not in UNLOGGED:
        return block
    if sizes is not None:
        block = abundances(block, scale)
        block /= sizes.astype(np.float32)[:, None]
    linear = np.maximum(block, np.float32(max(scale.floor, 1e-37)))
    if scale.pseudocount:
        linear += np.float32(scale.pseudocount)
    return np.log2(linear, out=linear)
