"""Finds lines of numbers that are not expression, under names that no list of headings has.

Such lines stand at the ends of a table, so only the ends are judged, against what lies between.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache

import numpy as np
import pandas as pd

from tumordask.io.headings import common_shape, is_gene_id, shape_of, symbol_family
from tumordask.io.matrix.grid import has_fractions
from tumordask.values.arrays import Array

_MOST_AT_AN_END = 100
_LOOKED_AT = 500  # lines, and values of each line
_FEWEST_VALUES = 6  # fewer are all whole, or all distinct, by chance
_LARGEST_LOG = 32
_WORDED = re.compile(r"[a-z]{4}|^[A-Z]?[a-z]+$|[A-Za-z]{4}[ _]|[ _][A-Za-z]{4}|%")
_AVERAGE = "(?:mean|median|average|avg)"
_STATISTIC = re.compile(
    f"avg|sd|std|stddev|sem|cv|iqr|min|max|{_AVERAGE}[ ._].+|.+[ ._]{_AVERAGE}", re.IGNORECASE
)
# Ways of writing a name. The "orf" of C1orf43 is no sign of lower case.
_STYLES = tuple(map(re.compile, (r"^(?!C\w+orf).*[a-z]", r"^[a-z]", r"[ _]")))


def annotations_among(genes: list[str], values: Array, sure: Collection[str]) -> list[int]:
    """Return the rows of `values` that annotate samples, such as "days_to_death" after the genes.

    Their names are worded as the genes' are not, or their numbers are of another kind.
    """
    margin = min(len(genes) // 3, _MOST_AT_AN_END)
    inner = margin + _spread(len(genes) - 2 * margin)
    names, columns = [genes[row] for row in inner], _spread(values.shape[1])
    unused = [s for s in _STYLES if sum(bool(s.search(n)) for n in names) <= len(names) // 50]
    shape, all_ids = common_shape(names), all(map(is_gene_id, names))
    block = values[np.ix_(inner, columns)]
    kinds = set(map(_kind, block))
    # In a small panel of estimated counts, a gene may be the only whole one by chance.
    kinds_tell = len(inner) >= 30 or not (block > _LARGEST_LOG).any()

    def is_stray(row: int) -> bool | None:
        name = genes[row].strip()
        if name in sure or not name[:1].isalpha() or shape_of(name) == shape:
            return None
        if is_gene_id(name) or symbol_family(name):
            return None
        line = values[row, columns]
        kind, is_worded = _kind(line), _WORDED.search(name)
        if symbol_family(re.split(r"[\s_]", name)[0]):  # "TP53 isoform 2", or "TP53 status"
            is_worded = is_worded if 2 * len(np.unique(line)) < len(line) else None
        return bool(
            (is_worded and any(style.search(name) for style in unused))
            or (all_ids and not re.search(r"\d", name))
            or (kind and kinds_tell and kind not in kinds and any(kinds))
        )

    return _at_the_ends(len(genes), margin, is_stray)


def descriptions_among(samples: list[str], values: Array, sure: Collection[str]) -> list[int]:
    """Return the rows of `values` that describe genes, such as Entrez ids beside the counts.

    Their names are not those of a numbered series, and their numbers are no profile of expression.
    """
    shapes = Counter(map(shape_of, samples))
    in_series = np.array([shapes[shape_of(name)] > 1 for name in samples], bool)
    peers = np.flatnonzero(in_series | (2 * in_series.sum() <= len(samples)))
    peers, columns = peers[_spread(len(peers))], _spread(values.shape[1])

    # Where most names say "mean", the samples themselves are means of replicates.
    statistics = {row for row, name in enumerate(samples) if _STATISTIC.fullmatch(name.strip())}
    statistics = statistics if 2 * len(statistics) < len(samples) else set()

    @cache
    def profiles() -> _Profiles:
        return _Profiles(values[np.ix_(peers, columns)])

    def is_stray(row: int) -> bool | None:
        if in_series[row] or samples[row].strip() in sure:
            return None
        return row in statistics or profiles().exclude(values[row, columns], peers != row)

    return _at_the_ends(len(samples), min(len(samples) // 3, _MOST_AT_AN_END), is_stray)


class _Profiles:
    """Some samples' values, to hold a doubtful line against."""

    def __init__(self, values: Array) -> None:
        self._kinds = np.array(list(map(_kind, values)))
        self._zeros = (values == 0).mean(axis=1)
        self._levels = np.median(np.abs(np.nan_to_num(values)), axis=1)
        self._ranks = _unit_ranks(values)
        correlations = self._ranks @ self._ranks.T
        np.fill_diagonal(correlations, 0)
        self._usual = np.median(correlations.max(axis=1))  # between a sample and its nearest

    def exclude(self, line: Array, others: Array) -> bool:
        """Whether `line` is unlike every one of `others`, and not as a poor sample would be."""
        kind, kinds, present = _kind(line), set(self._kinds[others]), line[np.isfinite(line)]
        if not kind or not any(kinds) or 5 * len(np.unique(present)) < min(len(present), 50):
            return False
        nearest = (self._ranks[others] @ _unit_ranks(line[None])[0]).max()
        if nearest > 0.9:
            return False
        has_gaps = 20 * (present == 0).sum() > len(present)  # as counts have, and ids have not
        beyond = np.median(present) > 10 * self._levels[others].max()
        # An array that the others were scaled to may be the only whole one, yet it is like them.
        is_apart = 1 - nearest > 3 * (1 - self._usual)
        is_long = len(present) >= 50
        return not has_gaps and bool(
            (is_apart and kind not in kinds)
            or (beyond and kind == "whole")
            or (is_long and present.all() and self._zeros[others].min() > 0.1)
            or (is_long and nearest < 0.3 and self._usual > 0.8)
        )


def _at_the_ends(count: int, margin: int, is_stray: Callable[[int], bool | None]) -> list[int]:
    """Walk in from both ends, up to a line that is surely data: one for which it says None.

    What stands outside a stray is no data either, unless such lines outnumber the strays.
    """
    found: list[int] = []
    for end in (range(margin), range(count - 1, count - 1 - margin, -1)):
        lead = depth = 0
        for step, row in enumerate(end, 1):
            if lead < -1 or (stray := is_stray(row)) is None:
                break
            lead += 1 if stray else -1
            depth = step if stray and lead > 0 else depth
        found += end[:depth]
    return sorted(found)


def _kind(line: Array) -> str:
    """Return "whole" or "fractional", or "" where the values are too few or too alike to tell."""
    present = line[np.isfinite(line)]
    if len(present) < _FEWEST_VALUES or present.min() == present.max():
        return ""
    return "fractional" if has_fractions(present) else "whole"


def _unit_ranks(values: Array) -> Array:
    """Return rows whose products are rank correlations."""
    ranks = pd.DataFrame(values).rank(axis=1)
    centred = ranks.sub(ranks.mean(axis=1), axis=0).fillna(0).to_numpy()
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)


def _spread(count: int) -> Array:
    return np.arange(0, count, 1 + count // _LOOKED_AT)
