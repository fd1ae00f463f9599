"""The first lines of the report: what was found, and how far it can be trusted."""

import numpy as np

from tumordask.analysis.associations import SIGNIFICANT
from tumordask.analysis.confounders import NO, UNCHECKED, UNCLEAR, YES
from tumordask.analysis.findings import Findings
from tumordask.pipeline.methods import METHODS
from tumordask.report.phrases import confidence_word, joined, p_value, percent
from tumordask.values.result import KChoice, Result
from tumordask.values.trust import AMBIGUOUS, UNSTABLE
from tumordask.values.wording import counted

_NAMED_ANNOTATIONS = 4
# Each sample pulls its cluster's mean towards itself, which decides where genes outnumber samples.
_OF_ONE_SOLUTION = " With one solution, agreement is only nearness to a mean: noise can score high."
_CONFOUNDING = {
    YES: "The clusters follow {}.",
    UNCLEAR: "Too few samples to rule out {}.",
    NO: "No strong link with {}.",
    UNCHECKED: "Could not be checked: {}.",
}
_SUPPORT = {
    "supported": "Expression supports it.",
    "unsupported": "Expression does not support it.",
    "untested": "There is too little to test against expression.",
}


def headline(findings: Findings) -> str:
    samples, k = counted(int(findings.sizes.sum()), "sample"), np.count_nonzero(findings.sizes)
    if k == 1 and (choice := findings.result.choice):
        found = f"No subtypes found in {samples}"
        return found if _was_searched(choice) else f"Too few to look for subtypes: {samples}"
    return f"{counted(int(k), 'cluster')} in {samples}"


def knowledge_used(result: Result) -> str:
    """Count the prior knowledge in words; empty if there was none."""
    prior = result.prior
    counts = {
        "labelled sample": int((prior.labels >= 0).sum()),
        "must-link pair": int(prior.same.sum()),
        "cannot-link pair": int((~prior.same).sum()),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    return joined(parts) if parts else ""


def verdicts(findings: Findings) -> dict[str, str]:
    """Return one answer to each of a reader's first questions that this run can answer."""
    answers = {"Number of clusters": _number(findings)}
    method = METHODS[findings.result.settings.method]
    if findings.has_subtypes:
        answers |= {
            "Stability": _stability(findings),
            "Calls": _calls(findings.result) + _OF_ONE_SOLUTION * (not method.is_ensemble),
            "Confounders": _confounders(findings),
            "Survival": _survival(findings),
            "Annotations": _associations(findings),
        }
    answers["Prior knowledge"] = _knowledge(findings)
    return {question: answer for question, answer in answers.items() if answer}


def _number(findings: Findings) -> str:
    choice, prior = findings.result.choice, findings.result.prior
    if choice is None:
        return f"k = {len(findings.sizes)} was given, so whether subtypes exist was not tested."
    most = choice.candidates.max()
    if choice.k == 1 and not _was_searched(choice):
        return "No split was tried, so this says nothing on whether subtypes exist."
    if choice.k == 1:
        return (
            f"No split into 2{f' to {most}' * bool(most > 2)} clusters had enough support. "
            "Subtypes that are subtle, or rare for a cohort of this size, may still exist."
        )
    if choice.k == len(prior.classes):
        further = "No further group was found" if choice.k < most else "No larger k was allowed"
        return f"k = {choice.k} is the number of labelled classes. {further}."
    source = "expression and the prior knowledge" if _bore_on_k(findings.result) else "expression"
    return f"k = {choice.k} was chosen from {source}, among 1 to {most}."


def _was_searched(choice: KChoice) -> bool:
    """Whether any k above 1 was measured."""
    return any(np.isfinite(values[1:]).any() for values in choice.evidence.values())


def _bore_on_k(result: Result) -> bool:
    """Soft pairs have no say in k unless expression supports them."""
    supported = result.trust is not None and result.trust.support.verdict == "supported"
    binding = result.prior.has_pairs and result.settings.constraints == "hard"
    return result.prior.has_labels or supported or binding


def _stability(findings: Findings) -> str:
    stability, filled = findings.result.stability, findings.sizes > 0
    if stability is None:
        return ""
    stable, k = (stability.jaccard[filled] >= UNSTABLE).sum(), filled.sum()
    text = f"Stable when the samples are resampled: {stable} of {k} clusters."
    if pieces := len(np.unique(stability.gradients)):
        text += f" {pieces} look like pieces of a gradient, with no gap between them."
    return text


def _calls(result: Result) -> str:
    ambiguous, word = result.confidence < AMBIGUOUS, confidence_word(result)
    if not ambiguous.any():
        return f"None is ambiguous ({word} below {AMBIGUOUS})."
    share = f"{ambiguous.sum():,} of {len(ambiguous):,} ({percent(ambiguous.mean())})"
    return f"Ambiguous, with {word} below {AMBIGUOUS}: {share}."


def _knowledge(findings: Findings) -> str:
    prior, trust = findings.result.prior, findings.result.trust
    given = len(prior.pairs) + int((prior.labels >= 0).sum())
    kept = f"The run overruled {findings.overruled:,} of {given:,}."
    return f"{_SUPPORT[trust.support.verdict] if trust else ''} {kept}".strip() if given else ""


def _confounders(findings: Findings) -> str:
    groups = {
        text: [check.role for check in findings.confounders if check.answer == answer]
        for answer, text in _CONFOUNDING.items()
    }
    return " ".join(text.format(", ".join(roles)) for text, roles in groups.items() if roles)


def _survival(findings: Findings) -> str:
    if not findings.survival or not findings.comparisons:
        return ""
    first, *others = findings.comparisons
    name = findings.survival.endpoint.name.partition(" (")[0]
    opening = (
        f"The clusters differ in {name}"
        if first.p < SIGNIFICANT
        else f"No clear difference in {name}"
    )
    alone = [
        f"; {p_value(each.p)} in the {len(each.patients):,} without prior knowledge"
        for each in others
    ]
    everyone = f"{p_value(first.p)} in {counted(len(first.patients), 'patient')}"
    return f"{opening} (log-rank {everyone}{''.join(alone)})."


def _associations(findings: Findings) -> str:
    tested = findings.associations.dropna(subset="q")
    linked = list(tested["annotation"][tested["q"] < SIGNIFICANT])
    if not linked:
        return f"No association among {len(tested):,} tested." if len(tested) else ""
    named = ", ".join(linked[:_NAMED_ANNOTATIONS])
    lead = ", most strongly" if len(linked) > _NAMED_ANNOTATIONS else ":"
    return f"Associated with {len(linked):,} of {len(tested):,} tested{lead} {named}."
