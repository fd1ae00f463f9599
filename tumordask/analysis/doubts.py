"""Which pairs and labels are most likely to be wrong."""

import numpy as np

from tumordask.analysis.spaces import probes
from tumordask.kernels.messages import PairMessages
from tumordask.kernels.metric import learn_metric
from tumordask.kernels.soft_kmeans import FIRST_ERROR_RATE, one_hot
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.views import project_views
from tumordask.values.arrays import Array
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.result import Clustering
from tumordask.values.trust import Support, Trust

_OPEN_MIND = 0.02  # the share of a sample's evidence that is spread over all clusters


def left_out_evidence(clustering: Clustering, problem: Problem, tasks: Tasks) -> Array:
    """Return what expression says of each sample, (k, n), without the sample's own call."""
    if clustering.evidence is not None:
        return clustering.evidence.T
    if problem.k == 1:
        return clustering.membership.T
    parts = probes(project_views(problem, tasks), 3, problem.rng("probes"))
    calls = np.stack([one_hot(clustering.labels, problem.k)] * len(parts.ridge))
    members = learn_metric(parts, calls, Prior.empty(len(problem.values)), 1)
    return np.array([member.evidence for member in members]).mean(axis=0)


def weigh_knowledge(evidence: Array, error_rate: float, prior: Prior, support: Support) -> Trust:
    """Judge each pair and label by expression and by all the other knowledge."""
    k, known = len(evidence), prior.labels >= 0
    local = (1 - _OPEN_MIND) * evidence + _OPEN_MIND / k
    wrong = FIRST_ERROR_RATE / max(k - 1, 1)
    stated = np.where(one_hot(prior.labels, k), 1 - FIRST_ERROR_RATE, wrong)
    rate = np.array([max(error_rate, 0.02)])
    messages = PairMessages(prior.pairs, prior.same, 1, k)
    belief = messages.beliefs((local * stated)[None], rate, 8)[0]
    in_class = belief[prior.labels, np.arange(len(known))] / belief.sum(axis=0)
    label_doubt = np.where(known, 1 - in_class, np.nan)
    pair_doubt = messages.chance_wrong(rate)[0].clip(0, 1)
    return Trust(support, pair_doubt, label_doubt, evidence.argmax(axis=0))
