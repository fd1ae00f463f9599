"""Turn values as published into the matrix that is clustered. docs/preparation.md has the rules."""

from dataclasses import replace

import numpy as np

from tumordask.kernels.blocks import GeneBlocks, row_blocks
from tumordask.kernels.depth import knots_for, remove_depth_trends
from tumordask.kernels.logs import to_log
from tumordask.kernels.scale import MIN_PANEL, depth_shows, value_grid
from tumordask.kernels.survey import GeneSurvey, survey_depths, survey_genes
from tumordask.pipeline.gene_ids import distinct_genes, listed_genes
from tumordask.pipeline.ledger import Ledger
from tumordask.pipeline.screening import checked_scale, screen_samples
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.prepared import SEQUENCING, UNLOGGED, Prepared, Recipe, Scale
from tumordask.values.preparing import TOP_GENES, Preparing

_LARGE_LIST = 200  # a shorter gene list may well be one programme, which rises and falls as a whole


def prepare(cohort: Cohort, preparing: Preparing) -> Prepared:
    """Choose the usable samples and genes, and bring their values to a comparable log scale."""
    ledger = Ledger()
    genes, targets = distinct_genes(cohort, preparing.exclude_genes, ledger)
    listed = listed_genes(genes, preparing.genes, ledger)
    blocks = GeneBlocks(cohort.values, targets, len(genes))
    rows, samples = screen_samples(blocks, cohort.samples, preparing.min_detected, ledger)
    grid = value_grid(blocks, rows)
    scale = checked_scale(grid, samples, preparing)
    totals = sizes = profile = None
    if preparing.depth == "remove" or (preparing.depth == "auto" and depth_shows(grid, scale)):
        totals, shares = survey_depths(blocks, rows, scale)
        depth = float(np.median(totals))
        sizes, profile, scale = totals / depth, shares * depth, _at_depth(scale, depth)
    ledger.describe_scale(scale, preparing.scale != "auto", totals)
    survey = survey_genes(blocks, rows, scale, sizes)
    chosen = _choose_genes(survey, listed, len(rows), preparing, ledger)
    curved = sizes is not None and (preparing.genes is None or len(chosen) >= _LARGE_LIST)
    recipe = Recipe(
        scale=scale,
        genes=genes,
        named_genes=cohort.named_genes,
        columns=targets,
        chosen=chosen,
        means=survey.means[chosen].astype(np.float32),
        profile=profile,
        knots=knots_for(len(chosen)) if curved and len(chosen) >= MIN_PANEL else 0,
        counts=ledger.counts,
    )
    values = _chosen_values(blocks, rows, recipe, sizes)
    if missing := int((len(rows) - survey.measured[chosen]).sum()):
        values = _filled(values, recipe.means, cohort.values)
        ledger.count("filled_values", missing)
    counted = totals is not None and scale.name in SEQUENCING and np.ptp(totals) > 0.01 * depth
    names = genes if len(chosen) == len(genes) else [genes[each] for each in chosen.tolist()]
    notices = tuple(ledger.notices)
    return Prepared(values, rows, names, notices, recipe, totals if counted else None)


def _chosen_values(blocks: GeneBlocks, rows: Array, recipe: Recipe, sizes: Array | None) -> Array:
    """Return the chosen genes of `rows` on the log scale, (rows, m) float32, NaN where missing."""
    source, everything = blocks.values, len(recipe.chosen) == blocks.width
    untouched = sizes is None and recipe.scale.name not in UNLOGGED and blocks.unchanged
    if untouched and everything and len(rows) == len(blocks) and isinstance(source, np.ndarray):
        return np.ascontiguousarray(source, np.float32)
    values = np.empty((len(rows), len(recipe.chosen)), np.float32)
    columns = None if everything else recipe.chosen
    for part, block in blocks.over(rows):
        values[part] = to_log(block, recipe.scale, None if sizes is None else sizes[part], columns)
    remove_depth_trends(values, recipe)
    return values


def _at_depth(scale: Scale, depth: float) -> Scale:
    """Damp what lies below one part in a million: there, a deep library holds only noise."""
    if scale.name not in SEQUENCING:
        return scale
    return replace(scale, pseudocount=max(scale.pseudocount, depth / 1e6))


def _choose_genes(
    survey: GeneSurvey, listed: Array, n_samples: int, preparing: Preparing, ledger: Ledger
) -> Array:
    """Return the positions, ascending, of the most variable of the usable genes."""
    gappy = listed & (n_samples - survey.measured > preparing.max_missing * n_samples + 1e-9)
    constant = listed & ~gappy & survey.constant
    usable = np.flatnonzero(listed & ~gappy & ~constant)
    if not len(usable):
        raise InputError(
            f"No gene is left to cluster on: {constant.sum():,} are constant over the "
            f"{n_samples:,} sample(s), and {gappy.sum():,} are missing in more than "
            f"{preparing.max_missing:.0%} of them (--max-missing)."
        )
    ledger.count("missing_genes", int(gappy.sum()), share=preparing.max_missing)
    ledger.count("constant_genes", int(constant.sum()))
    most = preparing.top_genes or (TOP_GENES if preparing.genes is None else len(usable))
    if most >= len(usable):
        ledger.count("all_genes", len(usable))
        return usable
    ledger.count("variable_genes", most, usable=len(usable))
    return np.sort(usable[np.argsort(-survey.variances[usable], kind="stable")[:most]])


def _filled(values: Array, means: Array, callers: object) -> Array:
    if isinstance(callers, np.ndarray) and np.may_share_memory(values, callers):
        values = values.copy()
    for part in row_blocks(*values.shape):
        np.copyto(values[part], means, where=np.isnan(values[part]))
    return values
