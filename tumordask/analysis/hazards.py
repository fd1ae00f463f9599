"""Cox's proportional hazards model of the clusters, adjusted for covariates."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg, PHRegResults

from tumordask.analysis.columns import holds_groups
from tumordask.values.arrays import Array

_DIVERGED = 20.0  # a standard error of a log hazard ratio that only an infinite estimate has
_EVENTS_A_TERM = 5
_ESTIMATES = ["hazard_ratio", "lower", "upper", "p"]


@dataclass(frozen=True, eq=False)
class Hazards:
    """A fitted model. `table` has a row for each level of a group, and one for each measurement."""

    table: pd.DataFrame  # variable, level, patients, events, hazard_ratio, lower, upper, p, note
    patients: int
    events: int
    p: float  # likelihood-ratio test of all clusters, given the covariates; NaN if there is none
    few_events: bool


def fit_hazards(time: Array, event: Array, variables: pd.DataFrame, baseline: str) -> Hazards:
    """Fit the patients who have every variable. The first variable is the cluster.

    Ties are broken by Efron's method. Hazard ratios come with 95% Wald intervals.
    """
    complete = variables.notna().all(axis=1).to_numpy()
    time, event, variables = time[complete], event[complete], variables[complete]
    table, design = _terms(variables, event, baseline)
    # The estimate for a group without events tends to zero, where its patients drop out.
    kept = ~design[:, table["note"] == "no events"].any(axis=1)
    fitted = _independent(design[kept], np.flatnonzero(table["note"] == ""))
    p = np.nan
    if (fit := _fit(time[kept], event[kept], design[kept][:, fitted])) is not None:
        table.loc[fitted, _ESTIMATES] = _estimates(fit, design[kept][:, fitted].std(axis=0))
        of_cluster = table["variable"] == variables.columns[0]
        p = _likelihood_ratio_p(fit, time, event, design, table["note"], of_cluster, fitted)
        if of_cluster[fitted].sum() < (of_cluster & (table["note"] == "")).sum():
            table.loc[of_cluster, _ESTIMATES] = np.nan  # the covariates give a cluster away
    table.loc[(table["note"] == "") & table["p"].isna(), "note"] = "cannot be estimated"
    few_events = event.sum() < _EVENTS_A_TERM * len(fitted)
    return Hazards(table, len(time), int(event.sum()), p, bool(few_events))


def _terms(variables: pd.DataFrame, event: Array, baseline: str) -> tuple[pd.DataFrame, Array]:
    """Return the rows of the table, and a column of the design for each."""
    rows, design = [], []
    for position, (name, column) in enumerate(variables.items()):
        if not holds_groups(column):
            rows.append((name, "per unit", len(event), int(event.sum()), ""))
            design.append(column.to_numpy(float))
            continue
        levels = column.cat.remove_unused_categories().cat.categories
        members = {level: (column == level).to_numpy() for level in levels}
        eventful = [level for level in levels if event[members[level]].any()]
        base = max(eventful, key=lambda level: members[level].sum(), default=None)
        if position == 0 and baseline in eventful:
            base = baseline
        for level in sorted(members, key=lambda level: level != base):
            member = members[level]
            note = "baseline" if level == base else "" if level in eventful else "no events"
            rows.append((name, level, int(member.sum()), int(event[member].sum()), note))
            design.append(member.astype(float))
    table = pd.DataFrame(rows, columns=["variable", "level", "patients", "events", "note"])
    table = table.reindex(columns=[*table.columns[:-1], *_ESTIMATES, "note"])
    return table, np.array(design).reshape(len(rows), len(event)).T


def _independent(design: Array, candidates: Array) -> list[int]:
    """Return the columns that are neither constant nor follow from those after them.

    The clusters come first, so it is a cluster that gives way to a covariate that equals it.
    """
    kept: list[int] = []
    varying = [column for column in candidates if np.ptp(design[:, column]) > 0]
    if varying:
        correlations = np.atleast_2d(np.corrcoef(design[:, varying], rowvar=False))
        for index in reversed(range(len(varying))):
            trial = [index, *kept]
            kept = trial if np.linalg.eigvalsh(correlations[trial][:, trial])[0] > 1e-10 else kept
    return [varying[index] for index in kept]


def _fit(time: Array, event: Array, design: Array) -> PHRegResults | None:
    """Fit standardised columns, or return None. Divergence shows in the standard errors."""
    if not design.size or not event.any():
        return None
    model = PHReg(time, stats.zscore(design), event, ties="efron")
    with warnings.catch_warnings(action="ignore"):
        for method, steps in (("newton", 25), ("bfgs", 500)):  # Newton's steps can overshoot
            with suppress(ValueError):  # a singular Hessian
                fit = model.fit(method=method, maxiter=steps, gtol=1e-7)
                at_top = np.abs(model.score(fit.params)).max() < 1e-5 * len(time)
                if at_top and np.isfinite([*fit.bse, fit.llf]).all():
                    return fit
    return None


def _estimates(fit: PHRegResults, spread: Array) -> Array:
    sound = np.where(fit.bse < _DIVERGED, 1.0, np.nan)
    logs = np.column_stack([fit.params, fit.conf_int()]) * (sound / spread)[:, None]
    return np.column_stack([np.exp(logs.clip(-700, 700)), fit.pvalues * sound])


def _likelihood_ratio_p(
    fit: PHRegResults,
    time: Array,
    event: Array,
    design: Array,
    notes: pd.Series,
    of_cluster: pd.Series,
    fitted: list[int],
) -> float:
    """Compare `fit` with the model of the covariates alone."""
    at_risk = design[time >= time[event == 1].min()].any(axis=0)
    freedom = (of_cluster & at_risk & (notes == "no events")).sum() + of_cluster[fitted].sum()
    if covariates := _independent(design, np.flatnonzero(~of_cluster & (notes != "baseline"))):
        reduced = _fit(time, event, design[:, covariates])
        without = reduced.llf if reduced else np.nan
    else:
        without = PHReg(time, np.zeros((len(time), 1)), event, ties="efron").loglike(np.zeros(1))
    return float(stats.chi2.sf(2 * (fit.llf - without), freedom)) if freedom else np.nan
