"""The findings as flat tables, for CSV files and for the page."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tumordask.analysis.calls import cluster_stability
from tumordask.analysis.findings import Findings
from tumordask.report.phrases import confidence_word
from tumordask.values.trust import AMBIGUOUS


def clusters(findings: Findings) -> pd.DataFrame:
    result = findings.result
    table = pd.DataFrame({"cluster": result.cluster_names, "samples": findings.sizes})
    table["share"] = findings.sizes / findings.sizes.sum()
    sureness = pd.Series(result.confidence, dtype=float).groupby(result.clustering.labels)
    table[f"mean_{confidence_word(result)}"] = sureness.mean()
    ambiguous = result.clustering.labels[result.confidence < AMBIGUOUS]
    table["ambiguous"] = np.bincount(ambiguous, minlength=len(table))
    return table.merge(cluster_stability(result)) if result.stability else table


def choice_of_k(findings: Findings) -> pd.DataFrame:
    choice = findings.result.choice
    assert choice is not None
    return pd.DataFrame(
        {"k": choice.candidates, "chosen": choice.candidates == choice.k, **choice.evidence}
    )


def survival(findings: Findings) -> pd.DataFrame:
    return _stacked(
        findings,
        lambda each: each.medians.assign(
            log_rank_chi_square=each.statistic, log_rank_df=each.freedom, log_rank_p=each.p
        ),
    )


def survival_curves(findings: Findings) -> pd.DataFrame:
    return _stacked(findings, lambda each: each.curves)


def hazard_ratios(findings: Findings) -> pd.DataFrame:
    return _stacked(findings, lambda each: each.hazards.table)


def _stacked(findings: Findings, part: Callable[[Any], pd.DataFrame]) -> pd.DataFrame:
    """Join one table of each set of patients, under a first column that names the set."""
    parts = {each.title: part(each) for each in findings.comparisons}
    return pd.concat(parts, names=["among", None]).reset_index("among").reset_index(drop=True)
