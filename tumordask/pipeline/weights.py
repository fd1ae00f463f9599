"""How much each of the default method's members counts."""

import numpy as np

from tumordask.values.arrays import Array
from tumordask.values.ensemble import Member
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem


def informed_share(prior: Prior, k: int) -> float:
    """Return the share of the members that the knowledge leads, which grows with its amount."""
    return _share(len(prior.pairs) + _label_facts(prior), k)


def labelled_share(prior: Prior, k: int) -> float:
    """Return how far the labels alone can be relied on to tell all k classes apart, in 0..1."""
    return _share(_label_facts(prior), k) if len(prior.classes) == k else 0


def _label_facts(prior: Prior) -> int:
    contrasts = (prior.labels >= 0).sum() - len(prior.classes) if len(prior.classes) > 1 else 0
    return 5 * int(contrasts)


def _share(facts: int, k: int) -> float:
    return float(np.clip((facts / k - 2.5) / 5, 0, 1))


def confidence_factors(members: list[Member], problem: Problem) -> Array:
    """Weigh members by how well their left-out evidence predicts the pairs."""
    prior = problem.prior
    if not prior.has_pairs:
        return np.ones(len(members))
    fit = np.array([_pair_fit(member, prior) for member in members])
    weights = np.zeros(len(members))
    learned = np.array([member.evidence is not None for member in members])
    for kind in (learned, ~learned):
        if kind.any():
            own = np.exp(min(20, 0.15 * len(prior.pairs)) * (fit[kind] - fit[kind].max()))
            weights[kind] = own / own.mean()
    return weights


def _pair_fit(member: Member, prior: Prior) -> float:
    """Return the mean log-chance of the pairs."""
    if member.evidence is not None:
        return member.pair_fit
    together = member.labels[prior.pairs[:, 0]] == member.labels[prior.pairs[:, 1]]
    return float(np.log(np.where(together == prior.same, 0.95, 0.05)).mean())
