"""Groups that are parted by wide gaps, even along directions of little variance."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.mixture import bic_penalty, fit_mixtures, mixture_from
from tumordask.kernels.neighbours import nearest
from tumordask.kernels.projection import Projection
from tumordask.kernels.soft_kmeans import one_hot
from tumordask.kernels.structure import without_outliers
from tumordask.pipeline.picking import some_rows
from tumordask.values.arrays import Array
from tumordask.values.problem import Problem

WIDE = 6.0  # standard deviations between the two closest clusters of a mixture
_FEWEST_SAMPLES = 12
_DECISIVE = 2.0  # a lead in log-likelihood, in units of the BIC penalty for one cluster


@dataclass(frozen=True, eq=False)
class Core:
    """The ordinary samples of a draw from the cohort, on their leading principal axes."""

    scores: Array  # (r, rows); r is 0 if there are too few distinct samples
    rows: Array
    everyone: Array  # (n, rank) scores

    @classmethod
    def of(cls, view: Projection, most: int, rng: np.random.Generator) -> Core:
        """Draw enough samples, and keep enough axes, for `most` clusters."""
        scores = view.scores
        n = scores.shape[1]
        if n < _FEWEST_SAMPLES:
            return cls(scores[:0], np.arange(n), scores.T)
        size = max(int(np.clip(n // 10, 500, 1500)), 10 * most)
        rows = np.arange(n)[some_rows(n, size, rng)]
        kept, core = without_outliers(scores[:, rows], min(max(15, most + 5), n // 3))
        return cls(core, rows[kept], scores.T)

    def closest(self) -> Array:
        """Return the position of each sample's nearest in the core."""
        return nearest(self.everyone, self.everyone[self.rows], 1)[0][:, 0]


def overlooked_groups(pilot: Array, view: Projection, problem: Problem) -> Array | None:
    """Return k groups with wide gaps, if the `pilot` has none and fits far worse.

    Neighbours are misled where programmes that all groups share vary more than the groups differ.
    """
    k, rng = problem.k, problem.rng("wide gaps")
    core = Core.of(view, k, rng)
    if len(core.scores) < k or len(core.rows) < 4 * (k + 1):
        return None
    own = mixture_from(core.scores, one_hot(pilot[core.rows], k))
    if own.best().width >= WIDE:
        return None
    most = min(max(k + 1, 6), len(core.rows) // 4)  # merging finer partitions gives good starts
    best = fit_mixtures(core.scores, most, rng, fewest=k)[0].best()
    lead = (best.likelihood - own.likelihood[0]) / bic_penalty(core.scores)
    return best.labels[core.closest()] if best.width >= WIDE and lead >= _DECISIVE else None
