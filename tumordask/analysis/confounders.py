"""Whether the clusters follow something other than tumour biology."""

from dataclasses import dataclass

import pandas as pd

from tumordask.analysis.associations import SIGNIFICANT
from tumordask.analysis.roles import CONFOUNDING_ROLES, SEX
from tumordask.values.notice import Notice

STRONG = 0.3  # Cohen's medium effect: a large cohort makes far weaker ones significant
_SEX_GENES = {
    "XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "USP9Y", "UTY",
}  # fmt: skip
_LEADING_MARKERS = 5
MEASURED_DEPTH = "total counts (measured)"
_OF_TOTALS = (
    " These totals are sums over the file's genes: if it was normalised, or holds only some genes, "
    "they can reflect biology and not depth."
)
YES, UNCLEAR, NO, UNCHECKED = "yes", "unclear", "no strong link", "not checked"


@dataclass(frozen=True)
class Check:
    """The outcome for one kind of confounder."""

    role: str
    answer: str  # to "do the clusters follow it?"
    detail: str


def check_confounders(associations: pd.DataFrame, markers: pd.DataFrame) -> tuple[Check, ...]:
    """Return a check of each of the usual confounders, and of those that the user named."""
    roles = dict.fromkeys([*CONFOUNDING_ROLES, *filter(None, associations["role"])])
    checks = {role: _check(role, associations[associations["role"] == role]) for role in roles}
    if checks[SEX].answer == UNCHECKED:
        checks[SEX] = _sex_by_markers(markers) or checks[SEX]
    return tuple(checks.values())


def confounding_notices(checks: tuple[Check, ...]) -> list[Notice]:
    """Warn of each confounder that the clusters follow, and list those that went unchecked."""
    notices = [
        Notice(f"The clusters follow {check.role}, and may not be subtypes. {check.detail}", True)
        for check in checks
        if check.answer == YES
    ]
    if unchecked := ", ".join(check.role for check in checks if check.answer == UNCHECKED):
        notices.append(Notice(f"Possible confounders that could not be checked: {unchecked}."))
    return notices


def _check(role: str, rows: pd.DataFrame) -> Check:
    tested = rows[rows["q"].notna()]
    if tested.empty:
        reasons = [f"{row.annotation}: {row.not_tested}." for row in rows.itertuples()]
        uniform = len(rows) > 0 and (rows["not_tested"] == "only one value").all()
        return Check(role, NO if uniform else UNCHECKED, " ".join(reasons) or "No such annotation.")
    strength = tested[["effect", "cluster_effect"]].max(axis=1)
    followed = tested[(tested["q"] < SIGNIFICANT) & (strength >= STRONG)]
    if followed.empty:
        effects = (
            f"{row.annotation}: effect {row.effect:.2f}, q = {row.q:.2g}."
            for row in tested.itertuples()
        )
        return Check(role, UNCLEAR if tested["effect"].max() >= STRONG else NO, " ".join(effects))
    first, *others = followed.itertuples()
    also = f" Likewise by {', '.join(row.annotation for row in others[:5])}." if others else ""
    detail = f"By {first.annotation}, cluster {first.cluster} has {first.detail}.{also}"
    return Check(role, YES, detail + _OF_TOTALS * (first.annotation == MEASURED_DEPTH))


def _sex_by_markers(markers: pd.DataFrame) -> Check | None:
    """Without an annotation, a split by sex still shows in X inactivation and the Y chromosome."""
    leading = markers.groupby(["cluster", "direction"]).head(_LEADING_MARKERS)
    symbols = leading["gene"].astype(str).str.upper().str.replace(r"\|.*", "", regex=True)
    for cluster, genes in symbols[symbols.isin(_SEX_GENES)].groupby(leading["cluster"]):
        if len(genes) > 1:
            return Check(SEX, YES, f"Cluster {cluster} is marked by {', '.join(genes)}.")
    return None
