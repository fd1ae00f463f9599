"""From a consensus to a partition."""

import numpy as np

from tumordask.kernels.ncut import biased_cut, plain_cut
from tumordask.kernels.ridge import label_scores
from tumordask.kernels.settle import settle
from tumordask.kernels.soft_kmeans import one_hot
from tumordask.kernels.spectrum import Spectrum, low_spectrum
from tumordask.pipeline.engine import Ensemble, Partition, Weigh, combine
from tumordask.pipeline.picking import some_rows
from tumordask.pipeline.weights import labelled_share
from tumordask.values.arrays import Array
from tumordask.values.ensemble import Member
from tumordask.values.notice import Notice
from tumordask.values.problem import Problem

_VOTE_WEIGHT = 0.3  # votes have seen the knowledge, so they count for less than left-out evidence
_LABEL_WEIGHT = 3.5  # in nats, for a ridge score of 1; accuracy is flat from 2 to 5
_MOST_LABELS = 500


def pilot_clusters(members: list[Member], problem: Problem, weigh: Weigh) -> Array:
    """Return a quick partition of the members' consensus: the target of the criteria."""
    rng = problem.rng("pilot")
    spectrum = low_spectrum(combine(members, problem, weigh).affinity, problem.k, rng)
    return plain_cut(spectrum, problem.k, problem.prior, rng)


def votes_for(clusters: Array, ensemble: Ensemble, k: int) -> Array:
    """Return each sample's (k, n) mean consensus with each cluster, as shares."""
    indicator = one_hot(clusters, k)
    votes = (ensemble.affinity @ indicator.T).T / np.maximum(indicator.sum(axis=1), 1)[:, None]
    return votes / np.maximum(votes.sum(axis=0), 1e-30)


def biased_clusters(ensemble: Ensemble, problem: Problem) -> tuple[Array, tuple[Notice, ...]]:
    """Return the biased normalized cut of the consensus, and what to say about it."""
    k, prior, rng = problem.k, problem.prior, problem.rng("cut")
    spectrum = low_spectrum(ensemble.affinity, 2 * k, rng)
    first = plain_cut(spectrum, k, prior, rng)
    fit = votes_for(first, ensemble, k)
    clusters = biased_cut(spectrum, first, fit, prior.labels, problem.settings.gamma)
    return clusters, _tie_notices(spectrum, k)


def cut_and_settle(ensemble: Ensemble, problem: Problem) -> Partition:
    """Cut, then weigh each sample's left-out evidence against what is known about it."""
    clusters, notices = biased_clusters(ensemble, problem)
    evidence = _evidence(clusters, ensemble, problem.k)
    votes = votes_for(clusters, ensemble, problem.k)
    scores = np.log(evidence + 0.003) + _VOTE_WEIGHT * np.log(votes + 0.01)
    if share := labelled_share(problem.prior, problem.k):
        scores += _LABEL_WEIGHT * share * _by_labels_alone(problem)
    membership, error_rate = settle(scores, problem.prior)
    return Partition(membership, evidence, error_rate, notices)


def _by_labels_alone(problem: Problem) -> Array:
    """Give a second opinion. Members teach themselves, and can drift from the labels together."""
    labels = problem.prior.labels
    known = np.flatnonzero(labels >= 0)
    taught = known[some_rows(len(known), _MOST_LABELS, problem.rng("labels"))]
    return label_scores(problem.values, labels, taught, problem.k)


def _evidence(clusters: Array, ensemble: Ensemble, k: int) -> Array:
    """Return what expression alone says of each sample, in terms of the final clusters."""
    indicator = one_hot(clusters, k)
    total = np.zeros_like(indicator)
    for member, weight in zip(ensemble.members, ensemble.weights.tolist(), strict=True):
        belief = member.belief.astype(np.float32, copy=False)
        overlap = indicator @ belief.T + 1e-6
        overlap *= weight / overlap.sum(axis=0)
        total += overlap @ (belief if member.evidence is None else member.evidence)
    return total


def _tie_notices(spectrum: Spectrum, k: int) -> tuple[Notice, ...]:
    if len(spectrum.values) <= k or spectrum.values[k] - spectrum.values[k - 1] > 1e-4:
        return ()
    text = f"The consensus does not single out {k} clusters: other partitions fit it equally well."
    return (Notice(text, warning=True),)
