"""The spaces in which a result is judged. All come from the decompositions of the fit."""

from dataclasses import replace

import numpy as np

from tumordask.kernels.metric import Components
from tumordask.kernels.projection import Projection
from tumordask.pipeline.picking import random_half
from tumordask.values.arrays import Array


def restricted(view: Projection, rows: Array) -> Projection:
    """Return the view of some of the samples, centred and with principal axes of their own."""
    scores = view.scores[:, rows]
    axes = view.loadings / (np.linalg.norm(view.loadings, axis=1, keepdims=True) + 1e-30)
    turn, lengths, basis = np.linalg.svd(scores - scores.mean(axis=1, keepdims=True), False)
    real = slice(max(len(rows) - 1, 1))
    return replace(view, basis=basis[real], loadings=(turn * lengths).T[real] @ axes)


def probes(
    views: list[Projection], count: int, rng: np.random.Generator, narrow: bool = False
) -> Components:
    """Return the components of a few members, which take the views in turn.

    Each has half of the genes or, if `narrow`, half of the most variable tenth.
    """
    found, ridges = [], []
    for index in range(count):
        view = views[index % len(views)]
        m = len(view.by_spread)
        genes = random_half(view.by_spread[: max(m // 10, 60) if narrow else m], rng)
        found.append(view.components(genes))
        ridges.append(view.variance[genes].sum() / 2 + 1e-12)
    rank = min(len(view.basis) for view in views)
    directions, squares = (np.stack([each[part][:rank] for each in found]) for part in (0, 1))
    return Components(directions, squares[:, :, None], np.array(ridges, np.float32)[:, None, None])
