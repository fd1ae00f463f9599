"""Gene ids: repeats, the user's lists, and matching across Ensembl versions and letter case."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tumordask.io.cells import as_text
from tumordask.pipeline.ledger import Ledger
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.wording import listed

GeneList = Path | str | Sequence[str] | None

_ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d+)\.\d+")
_HEADING = re.compile(r"^(x|id|name)$|(gene|symbol|probe|feature)\D*$", re.IGNORECASE)
NO_ID = frozenset({"", "NA", "N/A", "NAN", "NULL", "NONE", "-", "--", "---", "?", "."})


def gene_key(gene: str) -> str:
    """Return what stays of an id without its Ensembl version, letter case and stray spaces."""
    return _ENSEMBL_VERSION.sub(r"\1", gene.strip().upper())


def distinct_genes(cohort: Cohort, excluded: GeneList, ledger: Ledger) -> tuple[list[str], Array]:
    """Return the distinct genes, and each column's position among them: -1 if it is excluded."""
    ids = cohort.genes
    if excluded is None and (not cohort.named_genes or len(set(ids)) == len(ids)):
        return ids, np.arange(len(ids))
    kept = np.ones(len(ids), bool)
    if excluded is not None:
        kept = ~_find(ids, excluded, "excluded_genes", ledger)
        if not kept.any():
            raise InputError(f"All {len(ids):,} genes are among those to leave out.")
    position: dict[str | int, int] = {}
    targets = np.full(len(ids), -1)
    for column in np.flatnonzero(kept).tolist():
        key = column if ids[column].strip().upper() in NO_ID else ids[column]
        targets[column] = position.setdefault(key, len(position))
    genes = [ids[key] if isinstance(key, int) else key for key in position]
    copies = Counter(targets[kept].tolist())
    ledger.name("repeated_genes", [genes[gene] for gene, count in copies.items() if count > 1])
    return genes, targets


def listed_genes(genes: list[str], wanted: GeneList, ledger: Ledger) -> Array:
    """Return which of the genes may be clustered on."""
    if wanted is None:
        return np.ones(len(genes), bool)
    return _find(genes, wanted, "listed_genes", ledger)


def _find(genes: list[str], wanted: Path | str | Sequence[str], rule: str, ledger: Ledger) -> Array:
    """Return which genes are among the `wanted`, and count both the found and the unknown."""
    spellings = [_spellings(gene) for gene in genes]
    known = set().union(*spellings) - NO_ID
    if isinstance(wanted, Path | str):
        names = _read_list(Path(wanted), known)
    else:
        names = [as_text(name) for name in wanted]
    keys = {gene_key(name) for name in names} & known
    if not keys:
        what = "the gene list" if rule == "listed_genes" else "the genes to leave out"
        raise InputError(
            f"No id of {what} ({listed(names) or 'it is empty'}) is a gene of the data "
            f"({listed(genes)})."
        )
    found = np.array([not keys.isdisjoint(each) for each in spellings])
    ledger.count(rule, len({gene for gene, hit in zip(genes, found, strict=True) if hit}))
    unknown = [name for name in dict.fromkeys(names) if gene_key(name) not in known]
    ledger.name(f"unknown_{rule}", unknown)
    return found


def _spellings(gene: str) -> set[str]:
    """TCGA's "TP53|7157" also answers to each of its parts."""
    return {gene_key(part) for part in (gene, *gene.split("|"))}


def _read_list(path: Path, known: set[str]) -> list[str]:
    """Return a file's one row, or else the column that names most genes, without a heading."""
    from tumordask.io.tables import read_table

    cells = read_table(path, header=False).to_numpy()
    columns = [[cell for cell in each if cell] for each in (cells if len(cells) == 1 else cells.T)]
    names = max(columns, key=lambda column: sum(gene_key(cell) in known for cell in column))
    headed = gene_key(names[0]) not in known and _HEADING.search(names[0])
    return names[1:] if headed else names
