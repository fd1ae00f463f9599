"""What each rule of preparation touched, as counts for the store and sentences for the user."""

from collections.abc import Sequence
from typing import Any

from tumordask.values.arrays import Array
from tumordask.values.notice import Notice
from tumordask.values.prepared import SEQUENCING, UNLOGGED, Scale
from tumordask.values.wording import counted, listed

SCALE_WORDS = {
    "counts": "counts",
    "tpm": "unlogged abundances (TPM, FPKM, fractions or fractional counts)",
    "intensities": "unlogged intensities",
    "log-counts": "already logged counts or abundances",
    "log": "already logged expression",
    "as-is": "z-scores, log ratios or other values that need no logarithm",
}
_RULES = {  # what is counted, and the sentence
    "excluded_genes": ("gene", "Left out {}, as asked."),
    "unknown_excluded_genes": ("gene", "The data lacks {} of those to leave out: {names}."),
    "repeated_genes": ("repeated gene id", "Averaged the rows of {}: {names}."),
    "listed_genes": ("gene", "Found {} of the gene list."),
    "unknown_listed_genes": ("gene", "The data lacks {} of the gene list: {names}."),
    "empty_samples": ("empty or nearly empty sample", "Left out {}: {names}."),
    "constant_samples": ("sample", "Left out {} with one value for every gene: {names}."),
    "missing_genes": ("gene", "Left out {} missing in more than {share:.0%} of the samples."),
    "constant_genes": ("constant gene", "Left out {}."),
    "variable_genes": ("most variable gene", "Kept the {} of {usable:,}."),
    "all_genes": ("gene", "Kept the {} that can be used."),
    "filled_values": ("missing value", "Filled in the gene's mean for {}."),
}
_WARNINGS = ("unknown_listed_genes", "empty_samples", "constant_samples")


class Ledger:
    """Collects the counts and the notices of one preparation."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.notices: list[Notice] = []

    def count(self, rule: str, count: int, **details: Any) -> None:
        if count:
            self.counts[rule] = count
            noun, sentence = _RULES[rule]
            text = sentence.format(counted(count, noun), **details)
            self.notices.append(Notice(text, warning=rule in _WARNINGS))

    def name(self, rule: str, names: Sequence[str]) -> None:
        self.count(rule, len(names), names=listed(names))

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
