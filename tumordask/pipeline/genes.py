"""Gene ids: repeats, the user's lists, and matching across Ensembl versions and letter case."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tumordask.pipeline.ledger import Ledger, some
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError

GeneList = Path | str | Sequence[str] | None

_ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d+)\.\d+")
NO_ID = frozenset({"", "NA", "N/A", "NAN", "NULL", "NONE", "-", "--", "---", "?", "."})


def gene_key(gene: str) -> str:
    """Return what stays of an id without its Ensembl version, letter case and stray spaces."""
    return _ENSEMBL_VERSION.sub(r"\1", gene.strip().upper())


def distinct_genes(cohort: Cohort, excluded: GeneList, ledger: Ledger) -> tuple[list[str], Array]:
    """Return the distinct genes, and each column's position among them: -1 if it is excluded."""
    ids = cohort.genes
    if not ids or not cohort.samples:
        raise InputError(f"The data has {len(cohort.samples)} sample(s) and {len(ids)} gene(s).")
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


def listed_genes(genes: list[str], listed: GeneList, ledger: Ledger) -> Array:
    """Return which of the genes may be clustered on."""
    if listed is None:
        return np.ones(len(genes), bool)
    return _find(genes, listed, "listed_genes", ledger)


def _find(genes: list[str], wanted: Path | str | Sequence[str], rule: str, ledger: Ledger) -> Array:
    """Return which genes are among the `wanted`, and count both the found and the unknown."""
    names = _read_list(Path(wanted)) if isinstance(wanted, Path | str) else list(map(str, wanted))
    keys, wanted_keys = [gene_key(gene) for gene in genes], {gene_key(name) for name in names}
    found = np.array([key in wanted_keys for key in keys])
    if not found.any():
        what = "gene list" if rule == "listed_genes" else "genes to leave out"
        raise InputError(
            f"None of the {what} ({some(names) or 'empty'}) is in the data ({some(genes)})."
        )
    known = set(keys)
    ledger.count(rule, int(found.sum()))
    ledger.name(f"unknown_{rule}", [name for name in names if gene_key(name) not in known])
    return found


def _read_list(path: Path) -> list[str]:
    return path.read_text().split()
