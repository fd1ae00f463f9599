"""A cohort's annotations, understood: typed columns, patients, confounders and survival."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tumordask.analysis.columns import as_text, as_typed, find_column, holds_groups
from tumordask.analysis.endpoints import Endpoints, find_endpoints
from tumordask.analysis.patients import barcode_columns, patient_codes, tissue_ranks
from tumordask.analysis.roles import GROUPING_ROLES, confounding_role
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.reporting import Reporting

CHOSEN_ROLE = "a named confounder"


@dataclass(frozen=True, eq=False)
class Annotations:
    """Columns go by their own names, however the options spelled them."""

    columns: pd.DataFrame  # floats or categories, one row a sample
    roles: dict[str, str]  # column -> what it stands for, where clusters should not follow it
    patients: Array  # (n,) equal for the samples of one patient
    patient_source: str | None
    tissue_ranks: Array  # (n,) 0 for a primary tumour, 2 for normal tissue
    endpoints: Endpoints
    covariates: tuple[str, ...]
    tracks: tuple[str, ...]


def understand(table: pd.DataFrame, reporting: Reporting) -> Annotations:
    """Read `table`, indexed by sample id, as `reporting` says. Refuse options that do not fit."""
    text = _text_of(table)

    def named(option: str) -> tuple[str, ...]:
        found = (find_column(text, name, option) for name in getattr(reporting, option))
        return tuple(dict.fromkeys(found))

    roles = {name: role for name in text if (role := confounding_role(name))}
    roles = dict.fromkeys(named("confounders"), CHOSEN_ROLE) | roles
    patient = reporting.patient_column
    patients, source = patient_codes(text, patient and find_column(text, patient, "patient_column"))
    groups = {*named("categorical"), *(name for name in roles if roles[name] in GROUPING_ROLES)}
    typed = {name: as_typed(text[name], categorical=name in {*groups, source}) for name in text}
    return Annotations(
        pd.DataFrame(typed, index=text.index),
        roles,
        patients,
        source,
        tissue_ranks(text),
        find_endpoints(text, reporting),
        named("covariates"),
        named("tracks"),
    )


def check_survival_options(annotations: Annotations, reporting: Reporting) -> None:
    """Refuse options of the survival analysis that could have no effect, or no model."""
    endpoint = annotations.endpoints.chosen
    for option in ("covariates", "event_values", "baseline_cluster"):
        if getattr(reporting, option) and endpoint is None:
            doubts = "".join(f" {notice.text}" for notice in annotations.endpoints.notices)
            raise InputError(
                f"{option} is for the survival analysis, but no survival was found among the "
                f"annotations.{doubts or ' Give survival_time and survival_event.'}"
            )
    for name in annotations.covariates:
        if endpoint and name in endpoint.columns:
            raise InputError(f"The covariate {name} is the survival outcome itself.")
        if reason := why_unusable(annotations.columns[name]):
            raise InputError(f"The covariate {name} cannot be used: it has {reason}.")


def why_unusable(column: pd.Series) -> str | None:
    """Say what keeps a column out of any test, if anything."""
    distinct = column.nunique()
    if distinct < 2:
        return "only one value" if distinct else "no values"
    if holds_groups(column) and distinct > column.count() / 2:
        return f"{distinct:,} different values in {column.count():,} samples"
    return None


def _text_of(table: pd.DataFrame) -> pd.DataFrame:
    table = table.set_axis(pd.Index([str(sample) for sample in table.index], dtype=object))
    text = {str(name): as_text(column) for name, column in table.items()}
    for name, column in barcode_columns(table.index).items():
        peers = (text[each] for each in text if confounding_role(each) == confounding_role(name))
        if not any(np.array_equal(column.factorize()[0], each.factorize()[0]) for each in peers):
            text[name] = as_text(column)
    return pd.DataFrame(text, index=table.index)
