"""Kaplan-Meier curves, the log-rank test and hazard ratios of the clusters, each patient once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from tumordask.analysis.annotations import Annotations
from tumordask.analysis.endpoints import Endpoint
from tumordask.analysis.hazards import Hazards, fit_hazards
from tumordask.analysis.patients import one_each
from tumordask.values.arrays import Array
from tumordask.values.notice import Notice

_UNEVEN_LOSS = 0.5  # a gap between the shares of events and of censored that have no time


@dataclass(frozen=True, eq=False)
class Comparison:
    """The survival of one set of patients, by cluster."""

    title: str
    patients: pd.DataFrame  # sample, cluster, time, event
    curves: pd.DataFrame  # cluster, time, at_risk, events, survival, standard_error
    medians: pd.DataFrame  # cluster, patients, events, median; NaN where it is not reached
    statistic: float  # the log-rank test's chi-square; NaN where there is no test
    freedom: int
    p: float
    hazards: Hazards


@dataclass(frozen=True, eq=False)
class Survival:
    """All patients, and then, if they can be compared, those without prior knowledge."""

    endpoint: Endpoint
    comparisons: tuple[Comparison, ...]
    notices: tuple[Notice, ...]  # who was counted


def analyse_survival(
    endpoint: Endpoint, annotations: Annotations, clusters: pd.Series, guided: Array, baseline: str
) -> Survival:
    """Compare the categories of `clusters`. `guided` marks the samples with prior knowledge."""
    known = (endpoint.time.notna() & endpoint.event.notna()).to_numpy()
    usable = known & (annotations.tissue_ranks < 2)
    rows = one_each(annotations.patients, annotations.tissue_ranks, usable)
    notices = _exclusions(endpoint, annotations, known, usable, len(rows))
    sets = {"all patients": rows}
    if guided.any():
        free = ~np.isin(annotations.patients[rows], annotations.patients[guided])
        sets["patients without prior knowledge"] = rows[free]
    covariates = annotations.columns[list(annotations.covariates)]
    covariates = covariates.rename(columns={clusters.name: f"{clusters.name} (annotation)"})
    variables = pd.concat([clusters, covariates], axis=1)
    comparisons = []
    for title, chosen in sets.items():
        time, event = endpoint.time.to_numpy()[chosen], endpoint.event.to_numpy()[chosen]
        if event.any() and clusters.iloc[chosen].nunique() > 1:
            comparisons.append(_compare(title, time, event, variables.iloc[chosen], baseline))
        else:
            notices.append(
                Notice(
                    f"The survival of {title} ({len(chosen):,}, with {event.sum():,.0f} events) "
                    "was not compared: that needs an event, and patients in two clusters."
                )
            )
    return Survival(endpoint, tuple(comparisons), tuple(notices))


def log_rank(time: Array, event: Array, groups: Array) -> tuple[float, int, float]:
    """Return the chi-square statistic, its degrees of freedom and the p-value."""
    # A group that was all censored before the first event has nothing to be compared on.
    at_risk = time >= time[event == 1].min()
    freedom = len(np.unique(groups[at_risk])) - 1
    if freedom < 1 or len(np.unique(time[at_risk])) == event[at_risk].min() == 1:
        return np.nan, freedom, np.nan
    statistic, _ = survdiff(time[at_risk], event[at_risk], groups[at_risk])
    return float(statistic), freedom, float(stats.chi2.sf(statistic, freedom))  # exact in the tail


def _compare(
    title: str, time: Array, event: Array, variables: pd.DataFrame, baseline: str
) -> Comparison:
    clusters = variables.iloc[:, 0].array.remove_unused_categories()
    patients = pd.DataFrame(
        {"sample": variables.index, "cluster": clusters, "time": time, "event": event.astype(int)}
    )
    groups = patients.groupby("cluster", observed=True)
    curves = {name: _curve(name, group) for name, group in groups}
    medians = groups["event"].agg(patients="size", events="sum").reset_index()
    medians["median"] = [_median(curve) for curve in curves.values()]
    steps = pd.concat([curve for curve in curves.values() if len(curve)], ignore_index=True)
    hazards = fit_hazards(time, event, variables, baseline)
    return Comparison(
        title, patients, steps, medians, *log_rank(time, event, clusters.codes), hazards
    )


def _curve(name: str, group: pd.DataFrame) -> pd.DataFrame:
    fit = SurvfuncRight(group["time"].to_numpy(), group["event"].to_numpy())
    counts = {"at_risk": fit.n_risk.astype(int), "events": fit.n_events.astype(int)}
    estimates = {"survival": fit.surv_prob, "standard_error": fit.surv_prob_se}
    return pd.DataFrame({"cluster": name, "time": fit.surv_times, **counts, **estimates})


def _median(curve: pd.DataFrame) -> float:
    """Return when the curve falls to one half; the midpoint, as in R, where it stays there."""
    reached = curve["time"][curve["survival"] <= 0.5 + 1e-9].min()
    passed = curve["time"][curve["survival"] < 0.5 - 1e-9].min()
    return float(reached if np.isnan(passed) else (reached + passed) / 2)


def _exclusions(
    endpoint: Endpoint, annotations: Annotations, known: Array, usable: Array, patients: int
) -> list[Notice]:
    counts = {
        "without a time or an event": (~known).sum(),
        "of normal tissue": (known & ~usable).sum(),
        "whose patient is counted by another sample (the primary tumour, or else the first)": (
            usable.sum() - patients
        ),
    }
    left_out = "; ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
    source = annotations.patient_source
    notices = [
        Notice(
            f"Patients were told apart by {source}."
            if source
            else "No annotation names the patients, so each sample counts as one."
        ),
        *([Notice(f"Samples left out of the survival analysis: {left_out}.")] if left_out else []),
    ]
    lost = endpoint.time.isna().groupby(endpoint.event).mean()
    if lost.max() - lost.min() > _UNEVEN_LOSS:
        text = (
            f"The follow-up time is missing for {lost[1.0]:.0%} of the samples with an event and "
            f"{lost[0.0]:.0%} of the censored, so the survival curves are biased."
        )
        notices.append(Notice(text, warning=True))
    return notices
