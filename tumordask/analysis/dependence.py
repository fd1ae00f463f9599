"""Tests of whether one annotation differs between clusters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tumordask.values.arrays import Array
from tumordask.values.wording import quoted

_MAX_DRAWS, _BATCH, _ENOUGH = 20_000, 250, 25


@dataclass(frozen=True)
class Dependence:
    """One test. Effects run from 0 (none) to 1, and are corrected for what chance alone gives."""

    test: str
    p: float
    effect: float
    cluster: int  # the one that differs most from the rest
    cluster_effect: float  # of that cluster against the rest
    detail: str  # how it differs
    p_is_bound: bool = False  # no permutation was as extreme, so the true p may be far smaller


def compare_groups(column: pd.Series, labels: Array) -> Dependence:
    """Test a categorical column by chi-square, with Cramér's V as corrected by Bergsma (2013)."""
    column = column.cat.remove_unused_categories()
    (clusters, _), table = stats.contingency.crosstab(labels, column.cat.codes)
    expected = stats.contingency.expected_freq(table)
    if expected.min() >= 5:
        test, p = "chi-square", stats.chi2_contingency(table, correction=False).pvalue
    else:
        test, p = "chi-square, by permutation", _permuted_p(table, expected)
    totals = table.sum(axis=0)
    apart = [_cramers_v(np.array([row, totals - row])) for row in table]
    row = max(range(len(table)), key=lambda row: (round(apart[row], 9), -table[row].sum()))
    detail = _contrast(table[row], totals - table[row], column.cat.categories)
    bound = bool(expected.min() < 5 and p < 1 / _MAX_DRAWS)
    return Dependence(
        test, float(p), _cramers_v(table), int(clusters[row]), apart[row], detail, bound
    )


def compare_numbers(column: pd.Series, labels: Array) -> Dependence:
    """Test a numeric column by Kruskal-Wallis, with the correlation ratio of its ranks."""
    values, clusters = column.to_numpy(), np.unique(labels)
    statistic, p = stats.kruskal(*(values[labels == cluster] for cluster in clusters))
    n, scores = len(values), stats.zscore(stats.rankdata(values))
    sizes = np.bincount(labels)[clusters]
    apart = np.bincount(labels, scores)[clusters] ** 2 * (n - 1) / (sizes * (n - sizes))
    cluster = int(clusters[apart.argmax()])
    inside, rest = np.median(values[labels == cluster]), np.median(values[labels != cluster])
    detail = f"median {_plain(inside)}, against {_plain(rest)} elsewhere"
    effects = _eta(statistic, len(clusters), n), _eta(apart.max(), 2, n)
    return Dependence("Kruskal-Wallis", float(p), effects[0], cluster, effects[1], detail)


def _contrast(inside: Array, outside: Array, levels: pd.Index) -> str:
    """Quote the level that a cluster is richest in, or one that it lacks far more plainly.

    A cluster spread over many rare levels has no telling excess, only a want of the common one.
    """
    inside, outside = inside / inside.sum(), outside / outside.sum()
    excess = inside - outside
    level = excess.argmin() if -excess.min() > 2 * excess.max() else excess.argmax()
    return f"{inside[level]:.0%} {quoted(levels[level])}, against {outside[level]:.0%} elsewhere"


def _chi_square(tables: Array, expected: Array) -> Array:
    return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))


def _cramers_v(table: Array) -> float:
    n, shape = table.sum(), np.array(table.shape) - 1
    excess = _chi_square(table, stats.contingency.expected_freq(table)) / n - shape.prod() / (n - 1)
    room = (shape - shape**2 / (n - 1)).min()
    return float(np.sqrt(np.clip(excess / room, 0, 1))) if room > 0 else 0.0


def _permuted_p(table: Array, expected: Array) -> float:
    """Draw tables with the same margins, until it is plain that the observed one is not rare."""
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0)
    observed = _chi_square(table, expected) * (1 - 1e-12)
    draws = as_large = 0
    while as_large < _ENOUGH and draws < _MAX_DRAWS:
        as_large += int((_chi_square(tables.rvs(_BATCH), expected) >= observed).sum())
        draws += _BATCH
    return (as_large + 1) / (draws + 1)


def _eta(statistic: float, groups: int, n: int) -> float:
    return float(np.sqrt(np.clip((statistic - groups + 1) / max(n - groups, 1), 0, 1)))


def _plain(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:.4g}"
