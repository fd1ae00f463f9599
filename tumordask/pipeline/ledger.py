"""What each rule of preparation touched, as counts for the store and sentences for the user."""

from collections.abc import Sequence
from typing import Any

from tumordask.values.arrays import Array
from tumordask.values.notice import Notice
from tumordask.values.prepared import SEQUENCING, UNLOGGED, Scale

SCALE_WORDS = {
    "counts": "counts",
    "tpm": "unlogged abundances (TPM, FPKM, fractions or fractional counts)",
    "intensities": "unlogged intensities",
    "log-counts": "already logged counts or abundances",
    "log": "already logged values",
    "as-is": "z-scores, log ratios or other values that need no logarithm",
}
_RULES = {
    "excluded_genes": "Left out {count:,} gene(s), as asked.",
    "unknown_excluded_genes": "{count:,} gene(s) to leave out are not in the data: {names}.",
    "repeated_genes": "Averaged the repeats of {count:,} gene id(s): {names}.",
    "listed_genes": "Found {count:,} gene(s) of the gene list.",
    "unknown_listed_genes": "{count:,} gene(s) of the gene list are not in the data: {names}.",
    "empty_samples": "Left out {count:,} empty or nearly empty sample(s): {names}.",
    "constant_samples": "Left out {count:,} sample(s) with one value for every gene: {names}.",
    "missing_genes": "Left out {count:,} gene(s) missing in more than {share:.0%} of the samples.",
    "constant_genes": "Left out {count:,} constant gene(s).",
    "variable_genes": "Kept the {count:,} most variable of {usable:,} genes.",
    "all_genes": "Kept all {count:,} usable gene(s).",
    "filled_values": "Filled {count:,} missing value(s) with their gene's mean.",
}
_WARNINGS = ("unknown_listed_genes", "empty_samples", "constant_samples")


def some(names: Sequence[str], most: int = 5) -> str:
    """List the first few names."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


class Ledger:
    """Collects the counts and the notices of one preparation."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.notices: list[Notice] = []

    def count(self, rule: str, count: int, **details: Any) -> None:
        if count:
            self.counts[rule] = count
            text = _RULES[rule].format(count=count, **details)
            self.notices.append(Notice(text, warning=rule in _WARNINGS))

    def name(self, rule: str, names: Sequence[str]) -> None:
        self.count(rule, len(names), names=some(names))

    def describe_scale(self, scale: Scale, stated: bool, totals: Array | None) -> None:
        steps = []
        if totals is not None:
            what = "sequencing depth" if scale.name in SEQUENCING else "overall level"
            fold = totals.max() / totals.min()
            steps.append(f"evened out the samples' {what} (totals differ {fold:,.1f}-fold)")
        if scale.floor:
            steps.append(f"raised values below {scale.floor:.3g} to that floor")
        logarithm = f"log2(x + {scale.pseudocount:.3g})" if scale.pseudocount else "log2(x)"
        if scale.name in UNLOGGED:
            steps.append(f"took {logarithm}")
        elif totals is not None:
            steps.append(f"kept them on one log scale, {logarithm}")
        opening = "Took the values as" if stated else "The values look like"
        done = ", and ".join(steps) or "left them as they are"
        self.notices.append(Notice(f"{opening} {SCALE_WORDS[scale.name]}: {done}."))
