"""The way from a new cohort's values to the run's prepared genes, with or without a reference."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.blocks import GeneBlocks
from tumordask.kernels.rescale import repeat_recipe
from tumordask.pipeline.matching import Probes, gene_positions, in_run_terms
from tumordask.pipeline.prepare import prepare
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.prepared import SEQUENCING, Prepared, Recipe
from tumordask.values.preparing import Preparing
from tumordask.values.wording import counted, listed

_FEWEST_REFERENCES, _ENOUGH_REFERENCES = 5, 30


@dataclass(frozen=True, eq=False)
class Platform:
    """How new values are read and prepared, and which of the run's genes they cover."""

    blocks: GeneBlocks  # the new values, as the genes of `recipe`
    recipe: Recipe  # the run's, or the reference's
    shared: Array  # (s,) the covered columns of the run's prepared values, ascending
    columns: Array  # (s,) the same genes among those that `recipe` chooses
    reference: Prepared | None = None
    notices: tuple[Notice, ...] = ()

    def prepared(self, block: Array) -> Array:
        """Return the shared genes of a block, prepared by the recipe: (rows, s), float64."""
        return repeat_recipe(block, self.recipe).take(self.columns, axis=1).astype(float)


def same_platform(cohort: Cohort, recipe: Recipe, probes: Probes, least: float) -> Platform:
    """Repeat the run's own preparation."""
    positions = gene_positions(cohort, recipe, probes)
    shared = np.flatnonzero(np.isin(recipe.chosen, positions))
    notice = _overlap(len(shared), cohort, recipe, least)
    blocks = GeneBlocks(cohort.values, positions, len(recipe.genes))
    return Platform(blocks, recipe, shared, shared, None, (notice,))


def other_platform(
    cohort: Cohort, reference: Cohort, recipe: Recipe, probes: Probes, least: float
) -> Platform:
    """Prepare the reference by itself, and the new samples as the reference was."""
    same_platform(cohort, recipe, probes, least)  # so that a refusal blames the right data
    try:
        prepared = _prepare_reference(reference, recipe, probes, least)
    except InputError as error:
        raise InputError(f"In the reference: {error}") from error
    own = prepared.recipe
    positions = gene_positions(in_run_terms(cohort, recipe, probes), own)
    covered = np.flatnonzero(np.isin(own.chosen, positions))
    in_run = np.array([int(prepared.genes[each]) for each in covered], int)
    order = np.argsort(in_run)
    shared = np.searchsorted(recipe.chosen, in_run[order])
    notices = (_overlap(len(shared), cohort, recipe, least), _standardised(len(prepared.rows)))
    blocks = GeneBlocks(cohort.values, positions, len(own.genes))
    return Platform(blocks, own, shared, covered[order], prepared, notices)


def gene_gains(reference: Array, run_deviations: Array) -> Array:
    """Return the factor that gives each gene of the (n, s) reference the run's spread.

    A small reference estimates spreads badly, so the factors are drawn towards their mean.
    """
    logs = np.log(np.maximum(run_deviations, 1e-30) / np.maximum(reference.std(axis=0), 1e-30))
    error = 0.75 / len(reference)  # the variance of a log deviation, with somewhat heavy tails
    trust = max(0.0, 1 - error / max(logs.var(), 1e-12))
    return np.exp(logs.mean() + trust * (logs - logs.mean()))


def _prepare_reference(reference: Cohort, recipe: Recipe, probes: Probes, least: float) -> Prepared:
    if len(reference.samples) < _FEWEST_REFERENCES:
        raise InputError(
            f"{counted(len(reference.samples), 'sample')} cannot show each gene's mean and spread; "
            f"that takes at least {_FEWEST_REFERENCES}."
        )
    same_platform(reference, recipe, probes, least)
    renamed, genes = in_run_terms(reference, recipe, probes), list(map(str, recipe.chosen))
    prepared = prepare(renamed, Preparing(genes=genes))
    own = prepared.recipe
    if recipe.profile is None and own.profile is not None and own.scale.name not in SEQUENCING:
        return prepare(renamed, Preparing(genes=genes, depth="keep"))  # as the run did
    return prepared


def _overlap(found: int, cohort: Cohort, recipe: Recipe, least: float) -> Notice:
    share = found / len(recipe.chosen)
    count = f"{found:,} of the run's {counted(len(recipe.chosen), 'gene')} ({share:.0%})"
    if not found or share < least:
        raise InputError(
            f"Only {count} are in the data, but at least {least:.0%} are needed (--min-overlap). "
            f"The run has ids like {listed(recipe.genes[each] for each in recipe.chosen[:3])}, "
            f"and the data like {listed(cohort.genes[:3])}. --probes takes a table between them."
        )
    how = "id" if cohort.named_genes and recipe.named_genes else "position"
    return Notice(f"Matched {count} by {how}.", warning=share < 0.8)


def _standardised(count: int) -> Notice:
    few = count < _ENOUGH_REFERENCES
    text = (
        f"Standardised each gene on a reference of {'only ' * few}{count:,} samples, which must "
        "hold the subtypes in about the shares that the run had."
    )
    return Notice(text, warning=few)
