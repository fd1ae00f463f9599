"""A methods paragraph for a paper, and the table of parameters, from what the run really did."""

from tumordask.analysis.findings import Findings
from tumordask.analysis.stability import MAX_ROWS, MEMBERS, RESAMPLES, SHARE
from tumordask.pipeline.methods import METHODS
from tumordask.report.conclusion import knowledge_used
from tumordask.report.phrases import joined, p_value
from tumordask.values.options import options_of
from tumordask.values.prepared import SEQUENCING, UNLOGGED, Prepared
from tumordask.values.result import Result
from tumordask.values.settings import Settings
from tumordask.values.version import __version__
from tumordask.values.wording import counted

_RULES = {  # the rules of preparation that a reader needs in order to repeat it
    "empty_samples": "Empty or nearly empty samples ({}) were left out.",
    "constant_samples": "Samples with one value for every gene ({}) were left out.",
    "excluded_genes": "Genes on a given list ({}) were excluded.",
    "repeated_genes": "Genes with several rows ({}) were averaged.",
    "listed_genes": "Only genes on a given list ({}) were eligible.",
    "missing_genes": "Genes with too many missing values ({}) were left out.",
    "constant_genes": "Constant genes ({}) were left out.",
    "filled_values": "Missing values ({}) were replaced by the mean of their gene.",
}


def methods_paragraph(findings: Findings) -> str:
    result = findings.result
    sentences = [*_preparation(result.prepared), *_clustering(result)]
    if findings.has_subtypes:
        sentences += [*_checks(result), *_analyses(findings)]
    return " ".join(sentences)


def parameters(result: Result) -> dict[str, str]:
    """Return each setting by its flag, and the hash of the input."""
    shown = {}
    for name, option in options_of(result.settings).items():
        value = getattr(result.settings, name)
        if value is not None:
            shown[option.flag] = ",".join(value) if isinstance(value, tuple) else str(value)
    return shown | ({"hash of the input": result.input_hash} if result.input_hash else {})


def _preparation(prepared: Prepared) -> list[str]:
    recipe, genes = prepared.recipe, len(prepared.genes)
    scale, steps = recipe.scale, []
    if recipe.profile is not None:
        steps.append(
            "normalised for "
            + ("sequencing depth" if scale.name in SEQUENCING else "overall level")
        )
    if scale.floor:
        steps.append(f"floored at {scale.floor:.3g}")
    logarithm = f"log2(x{f' + {scale.pseudocount:.3g}' * bool(scale.pseudocount)})"
    if scale.name in UNLOGGED:
        steps.append(f"transformed as {logarithm}")
    elif recipe.profile is not None:  # depth is removed from abundances, not from their logarithms
        steps = ["unlogged", *steps, f"logged again as {logarithm}"]
    done = joined(steps) if steps else "used on the scale they came in"
    sentences = [f"Expression values were {done}."]
    sentences += [
        text.format(f"{recipe.counts[rule]:,}")
        for rule, text in _RULES.items()
        if rule in recipe.counts
    ]
    total = len(recipe.columns)
    if genes == total:
        return [*sentences, f"All {total:,} genes were kept."]
    which = f"the {genes:,} most variable" if "variable_genes" in recipe.counts else f"{genes:,}"
    return [*sentences, f"Of {total:,} genes, {which} were kept."]


def _clustering(result: Result) -> list[str]:
    settings, k = result.settings, len(result.cluster_names)
    samples = counted(len(result.prepared.rows), "sample")
    knowledge = knowledge_used(result)
    if k == 1:  # then no method ran
        if result.choice is None:
            return [f"The {samples} were not clustered, since k was fixed at 1."]
        return [
            f"The {samples} were searched for subtypes with tumordask {__version__} (random seed "
            f"{settings.seed}; {knowledge or 'no prior knowledge'}), which gave",
            result.choice.rule,
        ]
    return [
        f"The {samples} were clustered with tumordask {__version__} by {settings.method}, "
        f"{METHODS[settings.method].description} ({_parameters_in_words(settings)}).",
        f"Prior knowledge was {knowledge}, as {settings.constraints} constraints."
        if knowledge
        else "No prior knowledge was used.",
        f"The number of clusters was chosen automatically, as {result.choice.rule}"
        if result.choice
        else f"The number of clusters was fixed at {k}.",
    ]


def _parameters_in_words(settings: Settings) -> str:
    method = METHODS[settings.method]
    parts = {
        counted(settings.n_members, "member"): method.is_ensemble,
        f"criteria {', '.join(settings.criteria)}": "criteria" in method.parameters,
        f"solutions selected by the rule {settings.selection}": settings.selection != "auto",
        f"{settings.n_selected} solutions kept": settings.n_selected is not None,
        f"penalty w = {settings.penalty}": settings.penalty is not None,
        f"γ = {settings.gamma}": settings.gamma is not None,
        f"random seed {settings.seed}": True,
    }
    return "; ".join(text for text, applies in parts.items() if applies)


def _checks(result: Result) -> list[str]:
    """Describe what lies behind the report's verdicts on the knowledge and on stability."""
    sentences = []
    if result.trust and (support := result.trust.support).verdict != "untested":
        verb = "supported" if support.verdict == "supported" else "did not support"
        sentences.append(
            f"Expression {verb} the prior knowledge (permutation test, {p_value(support.p)})."
        )
    if result.stability:
        settings = result.settings
        smaller = METHODS[settings.method].is_ensemble and settings.n_members > MEMBERS
        pool = f"{MAX_ROWS:,} of " * (len(result.prepared.rows) > MAX_ROWS)
        sentences.append(
            "Stability was each cluster's mean Jaccard index with its best match in "
            f"{RESAMPLES} reclusterings{f' with {MEMBERS} members' * smaller}, each on a random "
            f"{SHARE:.0%} of {pool}the samples."
        )
    return sentences


def _analyses(findings: Findings) -> list[str]:
    sentences = [
        "Markers were ranked by Hedges' g of each cluster against the rest, without p-values, "
        "since the same genes defined the clusters."
    ]
    if tested := int(findings.associations["q"].count()):
        sentences.append(
            "Annotations were tested against the clusters by chi-square (with a permutation "
            "p-value where an expected count was below 5) or Kruskal-Wallis, with the "
            f"Benjamini-Hochberg correction over {counted(tested, 'test')}."
        )
    if findings.survival and findings.comparisons:
        covariates = findings.annotations.covariates
        adjusted = f"adjusted for {joined(covariates)}" if covariates else "unadjusted"
        sets = joined(f"{each.title} (n = {len(each.patients):,})" for each in findings.comparisons)
        sentences.append(
            f"{findings.survival.endpoint.name.capitalize()} was compared by Kaplan-Meier curves, "
            f"the log-rank test and a Cox model ({adjusted}; Efron's method for ties), counting "
            f"each patient once, in {sets}."
        )
    return sentences
