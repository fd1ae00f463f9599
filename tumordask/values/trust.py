"""How far a result can be trusted."""

from dataclasses import dataclass

from tumordask.values.arrays import Array

AMBIGUOUS = 0.6  # a call with a lower confidence is flagged
DOUBTED = 0.25  # knowledge with a higher doubt is named, even where the run kept it
UNSTABLE = 0.6  # a cluster with a lower stability is warned of (Hennig 2007)


@dataclass(frozen=True)
class Support:
    """Whether expression, seen without the prior knowledge, bears that knowledge out."""

    verdict: str  # "supported", "unsupported", or "untested" where too little is known
    p: float  # the chance of so good a fit if the knowledge were unrelated to expression
    text: str  # the verdict in a sentence or two


@dataclass(frozen=True, eq=False)
class Trust:
    """What a fit makes of its prior knowledge."""

    support: Support
    pair_doubt: Array  # (p,) the estimated chance that each pair is wrong
    label_doubt: Array  # (n,) the same for each label; NaN where there is none
    by_expression: Array  # (n,) each sample's likeliest cluster, its own knowledge left out


@dataclass(frozen=True, eq=False)
class Stability:
    """Whether the clusters come back in other samples, and whether gaps lie between them."""

    jaccard: Array  # (k,) mean overlap with the best match in a resample; NaN if empty
    gradients: Array  # (g, 2) neighbouring clusters with no dip in density between them
