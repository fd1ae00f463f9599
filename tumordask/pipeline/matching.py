"""Give the genes of new data the ids that they have in a run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from tumordask.io.cells import as_text
from tumordask.pipeline.gene_ids import NO_ID, gene_key
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.prepared import Recipe
from tumordask.values.wording import listed

Probes = Path | str | Mapping[str, str] | None


def gene_positions(cohort: Cohort, recipe: Recipe, probes: Probes = None) -> Array:
    """Return, for each column of `cohort`, its gene's position in `recipe.genes`, or -1."""
    if probes is None and not (cohort.named_genes and recipe.named_genes):
        if len(cohort.genes) != len(recipe.columns):  # in scikit-learn's words
            raise InputError(
                f"X has {len(cohort.genes)} features, but TumorClustering is expecting "
                f"{len(recipe.columns)} features as input. Genes without ids match by position."
            )
        return recipe.columns
    if probes is None and cohort.genes == recipe.genes:
        return np.arange(len(recipe.genes))
    ids = cohort.genes if probes is None else _translated(cohort.genes, recipe.genes, probes)
    keys = [gene_key(gene) for gene in recipe.genes]
    copies = Counter(keys)
    exact = {gene: place for place, gene in enumerate(recipe.genes) if keys[place] not in NO_ID}
    loose = {keys[place]: place for place in exact.values() if copies[keys[place]] == 1}
    return np.array([exact.get(gene, loose.get(gene_key(gene), -1)) for gene in ids])


def in_run_terms(cohort: Cohort, recipe: Recipe, probes: Probes) -> Cohort:
    """Name each gene by its position in the run, or else by "+" and its id."""
    places = gene_positions(cohort, recipe, probes).tolist()
    genes = [
        str(place) if place >= 0 else f"+{gene}"
        for place, gene in zip(places, cohort.genes, strict=True)
    ]
    return replace(cohort, genes=genes, named_genes=True)


def _translated(
    ids: list[str], run_genes: list[str], probes: Path | str | Mapping[str, str]
) -> list[str]:
    """Replace each probe by its gene. One that the table gives several genes measures none."""
    if isinstance(probes, Path | str):
        pairs = _read_probes(Path(probes), ids, run_genes)
    else:
        pairs = [(as_text(probe), as_text(gene)) for probe, gene in probes.items()]
    genes_of: dict[str, set[str]] = {}
    for probe, gene in pairs:
        genes_of.setdefault(gene_key(probe), set()).add(gene)
    if genes_of.keys().isdisjoint(map(gene_key, ids)):
        raise InputError(
            f"No id of the data ({listed(ids)}) is in the probe table "
            f"({listed(probe for probe, _ in pairs)})."
        )
    found = (genes_of.get(gene_key(each), {each}) for each in ids)
    return [next(iter(genes)) if len(genes) == 1 else "" for genes in found]


def _read_probes(path: Path, ids: list[str], run_genes: list[str]) -> list[tuple[str, str]]:
    """Take the column with most ids of the data, and another with most of the run."""
    from tumordask.io.tables import read_table

    columns = read_table(path, header=False).to_numpy().T.tolist()
    if len(columns) < 2:
        raise InputError(f"The probe table {path} has one column, but needs a probe and a gene.")
    chosen = []
    for known in ({gene_key(each) for each in side} - NO_ID for side in (ids, run_genes)):
        hits = [len(known.intersection(map(gene_key, column))) for column in columns]
        chosen.append(columns.pop(int(np.argmax(hits))))
    return [(probe, gene) for probe, gene in zip(*chosen, strict=True) if gene]
