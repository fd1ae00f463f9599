"""Sorts the columns of an expression table into ids, values and everything else."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from tumordask.io.cells import is_missing, is_number, is_text
from tumordask.io.headings import (
    common_shape,
    describes_genes,
    describes_samples,
    heads_genes,
    heads_ids,
    heads_samples,
    is_among,
    is_gene_id,
    shape_of,
    symbol_family,
)
from tumordask.values.errors import InputError
from tumordask.values.wording import quoted

Cells = Sequence[str]  # the first cells of a column
# Text that Affymetrix and Firehose put beside each sample's values.
_BESIDE_A_SAMPLE = re.compile(r".+[ ._](?:detection|(?:abs[ ._]?)?call|transcript_id)", re.I)
_NO_VALUES = "it has no column of numbers."


def holds_text(cells: Cells) -> bool:
    """Whether text outnumbers numbers. One stray word among numbers is an error, not a column."""
    numbers = sum(map(is_number, cells))
    return 2 * numbers <= len(cells) and sum(map(is_text, cells)) > numbers


def are_whole_and_distinct(cells: Cells) -> bool:
    return all(re.fullmatch(r"\s*\d{1,30}\s*", c) for c in cells) and len(set(cells)) == len(cells)


def are_numbered_ids(cells: Cells, values: Cells) -> bool:
    """Whether a line of numbers holds ids, given some of the `values` beside it."""
    if len(cells) < 3 or not are_whole_and_distinct(cells):
        return False
    ascending = all(int(first) < int(second) for first, second in pairwise(cells))
    measured = [cell for cell in values if not is_missing(cell)]
    fractional = sum("." in cell or "," in cell for cell in measured)
    padded = any(re.match(r"0\d", cell) for cell in cells)
    return padded or (ascending and len(cells) >= 8) or 2 * fractional > len(measured)


def sort_columns(
    names: Sequence[str] | None, cells: Sequence[Cells], text: Sequence[bool], named: Sequence[str]
) -> tuple[int | None, list[int]]:
    """Return the column of ids, if there is one, and the columns of values.

    `text` marks the columns that hold text, and `named` are annotations that the user has named.
    """
    used = [c for c in range(len(cells)) if any(map(str.strip, cells[c])) or (names and names[c])]
    if not used:
        raise InputError(_NO_VALUES)
    known = {c for c in used if names and _is_known(names[c], cells[c], named)}
    first = used[0]
    if text[first] or _starts_with_ids(names, cells, used):
        known.add(first)
    values = _longest_run(names, [c for c in used if c not in known], text)
    chosen = set(values)
    return _id_column(names, cells, [c for c in used if c not in chosen], values[0], named), values


def _is_known(name: str, cells: Cells, named: Sequence[str]) -> bool:
    """Whether a name rules a column out. Numbers under "Batch" or "Case" may be a sample's."""
    if describes_genes(name) or heads_genes(name) or is_among(name, named):
        return True
    if _BESIDE_A_SAMPLE.fullmatch(name) and holds_text(cells):
        return True
    if describes_samples(name):
        return any(map(is_text, cells))
    return heads_ids(name) and name.lower().endswith(("id", "barcode", "number"))


def _starts_with_ids(names: Sequence[str] | None, cells: Sequence[Cells], used: list[int]) -> bool:
    first, others = cells[used[0]], [cells[column] for column in used[1:][-20:]]
    if sum(map(is_text, first)) > 1:
        return True
    if names is not None:
        name, shape = names[used[0]], common_shape([names[column] for column in used[1:]])
        if heads_ids(name):
            return True
        if shape == shape_of(name) or is_gene_id(name) or symbol_family(name):
            return False  # it is a sample or a gene like the others
        filled = [cell for cell in first if not is_missing(cell)]
        distinct = list(dict.fromkeys(filled))  # Entrez ids may be missing, and may recur
        if are_whole_and_distinct(distinct) and len(distinct) > 0.9 * len(filled):
            return shape is not None or len(filled) >= 8 or _are_bare_ids(first, others)
    return _are_bare_ids(first, others)


def _are_bare_ids(first: Cells, others: list[Cells]) -> bool:
    # Counts tie, and Entrez ids do not.
    others_tie = len(first) >= 40 and all(len(set(each)) < 0.95 * len(each) for each in others)
    values = [cell for each in others for cell in each]
    return are_numbered_ids(first, values) or (others_tie and are_whole_and_distinct(first))


def _longest_run(names: Sequence[str] | None, open_: list[int], text: Sequence[bool]) -> list[int]:
    """Find the values: annotations stand beside them, so text amid them is an error."""
    numeric = [c for c in open_ if not text[c]]
    if not numeric:
        raise InputError(_NO_VALUES)
    shape = names and common_shape([names[c] for c in numeric])
    alike = {c for c in open_ if names and shape == shape_of(names[c])}
    runs = [list(run) for ok, run in groupby(open_, lambda c: not text[c] or c in alike) if ok]
    longest = max(runs, key=len)
    strays = {c for c in set(numeric) - set(longest) if not (names and describes_samples(names[c]))}
    if strays & alike or 5 * len(strays) > len(longest):
        culprit = next(c for c in open_ if text[c] and c > numeric[0])
        raise InputError(
            f"column {quoted(names[culprit]) if names else culprit + 1} holds text, but stands "
            "among the values. If it annotates samples, name it in --annotation-columns."
        )
    return longest


def _id_column(
    names: Sequence[str] | None,
    cells: Sequence[Cells],
    others: list[int],
    first_value: int,
    named: Sequence[str],
) -> int | None:
    if names is None:
        return next((c for c in others if c < first_value), None)

    def rank(column: int) -> int:
        name = names[column]
        if describes_genes(name) or describes_samples(name, named):
            return 0
        if heads_samples(name):
            return 5
        if not name and _are_row_numbers(cells[column]):
            return 1
        if column > first_value:
            return 2 * bool(name and heads_ids(name))
        repeated = 2 * len(set(cells[column])) <= len(cells[column])
        return 1 if repeated and not heads_genes(name) else 3 + heads_ids(name)

    best = max(others, key=rank, default=None)
    return best if best is not None and rank(best) else None


def _are_row_numbers(cells: Cells) -> bool:
    """Whether this is the index that pandas or R writes before the ids."""
    return are_whole_and_distinct(cells) and all(int(a) < int(b) for a, b in pairwise(cells))
