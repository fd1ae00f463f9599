"""Every annotation against the clusters, corrected for the number of tests."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from tumordask.analysis.annotations import Annotations, why_unusable
from tumordask.analysis.columns import holds_groups
from tumordask.analysis.patients import one_each
from tumordask.values.arrays import Array

PRIOR = "served as prior knowledge"
SIGNIFICANT = 0.05
_MAX_LEVELS = 500
_COLUMNS = [
    "annotation", "role", "test", "samples", "effect", "p", "p_is_bound", "q",
    "cluster", "cluster_effect", "detail", "not_tested",
]  # fmt: skip


def association_table(
    annotations: Annotations, labels: Array, names: Sequence[str], prior_columns: Collection[str]
) -> pd.DataFrame:
    """Return a row for each annotation: the significant by effect, the others, the untested.

    `q` is the Benjamini-Hochberg adjustment of `p` over all the tested columns.
    """
    rows = []
    for name, column in annotations.columns.items():
        row = {"annotation": name, "role": annotations.roles.get(name, ""), "not_tested": ""}
        if name in prior_columns:
            rows.append(row | {"not_tested": PRIOR})
        elif name in annotations.endpoints.columns:
            rows.append(row | {"not_tested": "a survival outcome"})
        else:
            rows.append(row | _test(column, annotations, labels, names))
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"p": float, "q": float, "effect": float})
    if (tested := table["p"].notna()).any():
        from scipy.stats import false_discovery_control

        table.loc[tested, "q"] = false_discovery_control(table["p"][tested])
    rank = (table["q"] < SIGNIFICANT) * (1 + table["effect"].fillna(0)) - table["p"].fillna(2) / 1e6
    return (
        table.iloc[np.argsort(-rank, kind="stable")]
        .reset_index(drop=True)
        .astype({"samples": "Int64"})
    )


def _test(
    column: pd.Series, annotations: Annotations, labels: Array, names: Sequence[str]
) -> dict[str, Any]:
    rows = _independent_rows(column, annotations)
    column, labels = column.iloc[rows], labels[rows]
    if reason := why_unusable(column):
        return {"not_tested": reason}
    if holds_groups(column) and column.nunique() > _MAX_LEVELS:
        return {"not_tested": f"more than {_MAX_LEVELS} groups"}
    if len(np.unique(labels)) < 2:
        return {"not_tested": "values in one cluster only"}
    from tumordask.analysis import dependence  # scipy.stats is slow to import

    compare = dependence.compare_groups if holds_groups(column) else dependence.compare_numbers
    found = compare(column, labels)
    return asdict(found) | {"cluster": names[found.cluster], "samples": len(rows)}


def _independent_rows(column: pd.Series, annotations: Annotations) -> Array:
    """Count a patient once for a trait of the patient, such as sex; else count every sample."""
    known = column.notna().to_numpy()
    of_patients = column.groupby(annotations.patients).nunique().max() <= 1
    if of_patients and column.name != annotations.patient_source:
        return one_each(annotations.patients, annotations.tissue_ranks, known)
    return np.flatnonzero(known)
