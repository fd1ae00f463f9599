"""Place new samples among a run's subtypes. No step here looks at two new samples together."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from tumordask.kernels.rescale import conversions, may_be_logged
from tumordask.kernels.scale import MIN_PANEL
from tumordask.pipeline.caller import Caller
from tumordask.pipeline.platform import Platform, gene_gains
from tumordask.values.arrays import Array

_MEASURED = 0.5  # the least share of the shared genes that a sample must have


@dataclass(eq=False)
class Placed:
    """What was found for each of n new samples."""

    probabilities: Array  # (n, k)
    distances: Array  # (n,) from the run's samples
    unlike: Array  # (n,) bool
    empty: Array  # (n,) bool: too few values to go by
    fingerprints: Array
    residual_sum: Array  # (s,) over the samples that are not empty, to detect an offset
    residual_squares: float = 0.0
    converted: Counter[str] = field(default_factory=Counter)  # samples, by what they were taken as


class Placer:
    """Takes the values of one platform to the calls of one run."""

    def __init__(self, platform: Platform, caller: Caller) -> None:
        self._platform, self._caller = platform, caller
        self._origin, self._gains = caller.means, np.ones(len(caller.means))
        if platform.reference is not None:
            reference = platform.reference.values.take(platform.columns, axis=1)
            self._origin = reference.mean(axis=0, dtype=float)
            self._gains = gene_gains(reference, caller.deviations)

    def place(self) -> Placed:
        caller, n = self._caller, len(self._platform.blocks)
        placed = Placed(
            probabilities=np.empty((n, len(caller.classifier.intercepts))),
            distances=np.empty(n),
            unlike=np.empty(n, bool),
            empty=np.empty(n, bool),
            fingerprints=np.empty((n, caller.directions.shape[1])),
            residual_sum=np.zeros(len(caller.means)),
        )
        for part, block in self._platform.blocks.over(np.arange(n)):
            centred, placed.distances[part] = self._reconciled(block, placed.converted)
            placed.probabilities[part] = caller.classifier.probabilities(centred)
            calls = placed.probabilities[part].argmax(axis=1)
            measured = 1 - np.isnan(block.take(self._measured_genes, axis=1)).mean(axis=1)
            placed.unlike[part] = caller.novelty.unlike(centred, calls, measured.clip(_MEASURED))
            placed.empty[part] = (measured < _MEASURED) | _flat(block)
            placed.fingerprints[part] = centred @ caller.directions
            within = (centred - caller.novelty.signatures[calls])[~placed.empty[part]]
            residuals = caller.novelty.shape.unexplained(within)
            placed.residual_sum += residuals.sum(axis=0)
            placed.residual_squares += float((residuals**2).sum())
        return placed

    def _reconciled(self, block: Array, converted: Counter[str]) -> tuple[Array, Array]:
        """Read an odd sample on another scale, if that alone makes it like the run's samples."""
        far = self._caller.novelty.far
        centred, distances = self._centred(block)
        suspect = self._tilted(centred) | may_be_logged(block, self._platform.recipe)
        odd = np.flatnonzero((distances > far) | suspect)
        bars = np.minimum(distances / np.where(suspect, 1.05, 1.5), far)[odd]
        readings = np.full(len(odd), "", object)
        for name, convert in conversions(self._platform.recipe).items() if len(odd) else ():
            with np.errstate(all="ignore"):  # a wrong reading overflows, and so loses
                other, closer = self._centred(convert(block[odd]))
            better = (closer < bars) & ~self._tilted(other)
            centred[odd[better]], distances[odd[better]] = other[better], closer[better]
            bars[better], readings[better] = closer[better] / 1.02, name
        converted.update(filter(None, readings))
        return centred, distances

    def _tilted(self, centred: Array) -> Array:
        """Say which samples stretch or squash the genes' levels, as a wrong scale does."""
        levels = (self._origin - self._origin.mean()) * self._gains
        spread = levels @ levels
        usual = np.abs(levels) @ self._caller.deviations / 2  # ample for any real sample
        return np.abs(centred @ levels) > max(spread / 4, usual)

    def _centred(self, block: Array) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):  # values on another scale overflow when they are unlogged
            centred = (self._platform.prepared(block) - self._origin) * self._gains
        missing = np.isnan(block.take(self._measured_genes, axis=1))
        centred = np.nan_to_num(np.where(missing, 0, centred), nan=1e30, posinf=1e30, neginf=-1e30)
        return centred, self._caller.novelty.shape.measure(centred)[0]

    @property
    def _measured_genes(self) -> Array:
        return self._platform.recipe.chosen[self._platform.columns]


def _flat(block: Array) -> Array:
    """Say which samples have one value throughout, where the genes are too many for chance."""
    one_value = np.fmin.reduce(block, axis=1) == np.fmax.reduce(block, axis=1)
    return one_value & (block.shape[1] >= MIN_PANEL)
