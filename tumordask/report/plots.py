"""The report's figures and tables, one function each, for notebooks and scripts.

Each takes a fitted `TumorClustering`, or its `result_`. Keywords are the fields of `Reporting`,
such as `covariates=["age"]`. Figures are matplotlib's: they show in a notebook and have `savefig`.
"""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tumordask.analysis.findings import Findings, check_reporting
from tumordask.report.catalogue import FIGURES, TABLES, Entry
from tumordask.values.errors import InputError
from tumordask.values.options import check_choice
from tumordask.values.reporting import Reporting
from tumordask.values.result import Result


def plot_consensus(model: Any, **options: Any) -> Figure:
    """Draw the consensus matrix under the annotations named by `tracks`."""
    return _made(FIGURES["consensus"], model, options)


def plot_choice(model: Any) -> Figure:
    """Draw the evidence for each number of clusters."""
    return _made(FIGURES["choice_of_k"], model, {})


def plot_embedding(model: Any) -> Figure:
    """Draw the samples on their first principal components, and by t-SNE."""
    return _made(FIGURES["embedding"], model, {})


def plot_confidence(model: Any) -> Figure:
    """Draw each cluster's calls, from the surest to the least sure."""
    return _made(FIGURES["confidence"], model, {})


def plot_markers(model: Any) -> Figure:
    """Draw the genes that are most raised in each cluster."""
    return _made(FIGURES["markers"], model, {})


def plot_survival(model: Any, **options: Any) -> Figure:
    """Draw Kaplan-Meier curves, with the log-rank test and the numbers at risk."""
    return _made(FIGURES["survival"], model, options)


def plot_hazards(model: Any, **options: Any) -> Figure:
    """Draw the hazard ratios of the Cox model."""
    return _made(FIGURES["hazard_ratios"], model, options)


def table(model: Any, name: str, **options: Any) -> pd.DataFrame:
    """Return the table that the report writes as `tables/<name>.csv`."""
    check_choice("The table", name, tuple(TABLES))
    return _made(TABLES[name], model, options)


def _made[Made](entry: Entry[Made], model: Any, options: dict[str, Any]) -> Made:
    result = model if isinstance(model, Result) else getattr(model, "result_", None)
    if result is None:
        raise InputError(f"A fitted TumorClustering is needed, but this is {model!r:.60}.")
    reporting = Reporting(**options)
    check_reporting(result.annotations.set_axis(result.samples), reporting)
    findings = Findings(result, reporting)
    if not entry.needs.met(findings):
        doubts = [
            notice.text for notice in findings.annotations.endpoints.notices if notice.warning
        ]
        raise InputError(" ".join([f"This needs {entry.needs.words}.", *doubts]))
    return entry.make(findings)
