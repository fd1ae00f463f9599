"""The tables of a result."""

import numpy as np
import pandas as pd

from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.result import Result
from tumordask.values.trust import AMBIGUOUS, DOUBTED


def assignments(result: Result) -> pd.DataFrame:
    """Return one row a sample, in input order. A sample that was left out has no cluster.

    The columns are `sample`, `cluster`, `confidence`, `confidence_is` ("probability" where it is
    calibrated, otherwise "agreement"), `runner_up` and `flags`.
    """
    labels, names = result.clustering.labels, _names(result)
    others = np.where(labels[:, None] == np.arange(len(names)), -1, result.clustering.membership)
    columns = {
        "cluster": names[labels],
        "confidence": result.confidence.astype(float).round(4),
        "confidence_is": "probability" if result.calibrated else "agreement",
        "runner_up": names[others.argmax(axis=1)] if len(names) > 1 else None,
        "flags": _flags(result),
    }
    table = pd.DataFrame({"sample": result.samples}).join(
        pd.DataFrame(columns, result.prepared.rows)
    )
    return table.fillna({"flags": "left out"})


def suspects(result: Result) -> pd.DataFrame:
    """Return every pair and label: what the run overruled, then the rest, the most doubted first.

    The columns are `sample_a`, `sample_b` (empty for a label), `kind` ("must-link", "cannot-link"
    or "label"), `label`, `cluster_a`, `cluster_b`, `expression_a` and `expression_b` (the clusters
    that expression alone points to), `doubt` (from 0 to 1) and `overruled`.
    """
    prior, trust, labels = result.prior, result.trust, result.clustering.labels
    known = np.flatnonzero(prior.labels >= 0)
    ends = np.vstack([prior.pairs, np.column_stack([known, np.full(len(known), -1)])])
    names, samples = _names(result), np.array(result.clustered_samples, object)
    broken_pairs, broken_labels = overruled(prior, labels)

    def of_both(name: str, values: Array) -> dict[str, Array]:
        first, second = np.append(values, [None])[ends.T]
        return {f"{name}_a": first, f"{name}_b": second}

    columns = {
        **of_both("sample", samples),
        "kind": [*np.where(prior.same, "must-link", "cannot-link").tolist()]
        + ["label"] * len(known),
        "label": [None] * len(prior.pairs) + [*names[prior.labels[known]]],
        **of_both("cluster", names[labels]),
        **of_both("expression", names[trust.by_expression if trust else labels]),
        "doubt": np.r_[trust.pair_doubt, trust.label_doubt[known]] if trust else np.nan,
        "overruled": np.r_[broken_pairs, broken_labels[known]],
    }
    table = pd.DataFrame(columns).sort_values(["overruled", "doubt"], ascending=False)
    return table.reset_index(drop=True)


def cluster_stability(result: Result) -> pd.DataFrame:
    """Return `cluster`, `stability` and `gradient_with`, for a result that has been examined."""
    assert result.stability is not None
    names, edges = _names(result), result.stability.gradients
    joined = [
        "; ".join(names[np.sort(edges[:, ::-1][edges == cluster])]) for cluster in range(len(names))
    ]
    return pd.DataFrame(
        {"cluster": names, "stability": result.stability.jaccard, "gradient_with": joined}
    )


def overruled(prior: Prior, labels: Array) -> tuple[Array, Array]:
    """Mark the (p,) pairs and the (n,) known labels that the clusters `labels` do not keep."""
    first, second = labels[prior.pairs.T]
    return (first == second) != prior.same, (prior.labels >= 0) & (prior.labels != labels)


def _names(result: Result) -> Array:
    return np.array(result.cluster_names, object)


def _flags(result: Result) -> list[str]:
    labels = result.clustering.labels
    broken_pairs, broken_labels = overruled(result.prior, labels)
    doubt = result.trust.label_doubt if result.trust else 0
    marks = {
        "ambiguous": result.confidence < AMBIGUOUS,
        "cluster of one": np.bincount(labels)[labels] == 1,
        "label overruled": broken_labels,
        "label in doubt": (doubt > DOUBTED) & ~broken_labels,
        "pair overruled": np.isin(np.arange(len(labels)), result.prior.pairs[broken_pairs]),
    }
    return [
        "; ".join(name for name, marked in zip(marks, row, strict=True) if marked)
        for row in np.column_stack(list(marks.values())).tolist()
    ]
