"""Does expression support the prior knowledge?"""

import numpy as np

from tumordask.kernels.agreement import MAX_PAIRS, agreement_p, implied_pairs
from tumordask.kernels.projection import Projection
from tumordask.kernels.simulate import draw_pairs
from tumordask.kernels.soft_kmeans import unit_columns
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.trust import Support
from tumordask.values.wording import counted

LEVEL = 0.05
_FEWEST = {"pair": 10, "label": 5}  # with fewer, the test could hardly succeed
_PLENTY = {"pair": 50, "label": 20}


def judge_support(views: list[Projection], prior: Prior, rng: np.random.Generator) -> Support:
    """Test the pairs and the labels, each alone. The weaker of the two gives the verdict."""
    spaces = _spaces(views)
    counts = {"pair": len(prior.pairs), "label": int((prior.labels >= 0).sum())}
    facts = {"pair": _some_pairs(prior, rng), "label": _pairs_of_labels(prior, rng)}
    tested = {
        kind: agreement_p(spaces, *implied_pairs(*facts[kind]), rng)
        for kind in facts
        if counts[kind] >= _FEWEST[kind] and (kind == "pair" or _has_contrast(prior))
    }
    if not tested:
        text = "There is too little prior knowledge to test whether expression supports it."
        return Support("untested", float("nan"), text)
    weakest = max(tested, key=lambda kind: tested[kind])
    p = tested[weakest]
    if p > LEVEL:
        return Support("unsupported", p, _denial(weakest, counts[weakest], p))
    known = " and ".join(counted(counts[kind], kind) for kind in tested)
    text = f"Expression supports the prior knowledge ({known}; permutation test, p = {p:.2g})."
    return Support("supported", p, text)


def _spaces(views: list[Projection]) -> list[Array]:
    """Return each view's (n, r) directions, and the first view's with its weak axes raised."""
    scores = [view.scores for view in views]
    scores.append(scores[0] / (np.linalg.norm(scores[0], axis=1, keepdims=True) + 1e-20) ** 0.75)
    return [(unit := unit_columns(each)).T - unit.mean(axis=1) for each in scores]


def _denial(kind: str, count: int, p: float) -> str:
    text = (
        f"Expression does not support the prior knowledge: the {counted(count, kind)} fit it no "
        f"better than after shuffling the samples (p = {p:.2g}). Clusters that follow the {kind}s "
        "may have been forced onto noise. Check that the sample ids match."
    )
    if kind == "pair":
        text += " Hard cases, such as `suggest` lists, often fail this test even when judged right."
    return text + f" With so few {kind}s, a weak link can be missed." * (count < _PLENTY[kind])


def _has_contrast(prior: Prior) -> bool:
    """Whether some samples share a label, and others lack it."""
    largest = np.bincount(prior.labels[prior.labels >= 0]).max()
    return bool(1 < largest < len(prior.labels))


def _some_pairs(prior: Prior, rng: np.random.Generator) -> tuple[Array, Array]:
    kept = rng.permutation(len(prior.pairs))[:MAX_PAIRS]
    return prior.pairs[kept], prior.same[kept]


def _pairs_of_labels(prior: Prior, rng: np.random.Generator) -> tuple[Array, Array]:
    known = np.flatnonzero(prior.labels >= 0)
    pairs, same = draw_pairs(prior.labels[known], MAX_PAIRS, rng)
    return known[pairs], same
