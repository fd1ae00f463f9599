"""The tables of a result."""

import pandas as pd

from tumordask.values.result import Result


def assignments(result: Result) -> pd.DataFrame:
    """Return one row a sample, in input order. A sample that was left out has no cluster."""
    names = [result.cluster_names[label] for label in result.clustering.labels]
    calls = pd.DataFrame({"cluster": names, "confidence": result.confidence}, result.prepared.rows)
    return pd.DataFrame({"sample": result.samples}).join(calls)
