"""What an expert should judge next."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from tumordask.kernels.links import must_link_groups
from tumordask.kernels.soft_kmeans import one_hot, unit_columns, weighted_means
from tumordask.values.arrays import Array
from tumordask.values.options import check_choice, check_integer
from tumordask.values.result import Result

MAX_QUESTIONS = 100_000
_SHORTLIST = 200  # of a cluster's samples, among which the partners are found
_ANSWERED = 0.3  # what is left of a sample's doubt once it is must-linked or labelled
_DOUBTS_A_SPOT_CHECK = 3


def suggest(result: Result, count: int | None = None, kind: str = "pairs") -> pd.DataFrame:
    """List the pairs or samples whose answers would help most, the most useful first.

    The table does not show the run's own calls, so that they cannot sway the expert.

    Parameters
    ----------
    result : Result
    count : int, optional
        By default a tenth of the samples, between 10 and 100. There is about one question a
        sample, so fewer may be returned.
    kind : {"pairs", "samples"}

    Returns
    -------
    DataFrame
        `sample_a`, `sample_b` and a blank `relation`; or `sample` and a blank `label`. Filled in,
        these are a file of constraints and a file of labels.
    """
    check_choice("kind", kind, ("pairs", "samples"))
    samples = np.array(result.clustered_samples, object)
    count = int(np.clip(len(samples) // 10, 10, 100)) if count is None else count
    check_integer("count", count, 1, MAX_QUESTIONS)
    if kind == "samples":
        return pd.DataFrame({"sample": samples[_samples_to_label(result)[:count]], "label": ""})
    pairs = np.array(list(islice(_pairs_to_judge(result), count)), int).reshape(-1, 2)
    first, second = samples[pairs.T]
    return pd.DataFrame({"sample_a": first, "sample_b": second, "relation": ""})


def _most_doubtful_first(result: Result, answered: Array) -> Array:
    doubt = (1 - result.clustering.membership.max(axis=1)) * np.where(answered, _ANSWERED, 1)
    ties = np.random.default_rng(result.settings.seed).permutation(len(doubt))
    return np.lexsort((ties, answered, -doubt))


def _samples_to_label(result: Result) -> Array:
    """Ask first for the surest sample of each cluster without a label, since that names it."""
    labels, known = result.clustering.labels, result.prior.labels >= 0
    order = _most_doubtful_first(result, known)
    order = order[~known[order]]
    surest = [order[labels[order] == c][-1] for c in np.setdiff1d(labels, labels[known])]
    return np.r_[surest, order[~np.isin(order, surest)]].astype(int)


def _pairs_to_judge(result: Result) -> Iterator[tuple[int, int]]:
    """Ask whether neighbouring clusters differ at all, and then where doubtful samples belong.

    A partner that is must-linked to others carries the answer to all of them. Partners take turns,
    so that one misjudged sample cannot spoil many answers.
    """
    prior, labels, membership = result.prior, result.clustering.labels, result.clustering.membership
    groups, known = _known_groups(result), prior.labels >= 0
    sizes = np.bincount(groups)[groups]
    turns = np.bincount(prior.pairs.ravel(), minlength=len(labels))
    merit = sizes + membership.max(axis=1) - 0.1 * turns
    best = np.argsort(-merit, kind="stable")
    shortlists = {c: best[labels[best] == c][:_SHORTLIST] for c in np.unique(labels)}
    settled = set(map(frozenset, groups[prior.pairs].tolist()))

    def is_open(sample: int, partner: int) -> bool:
        """Say whether the answer is unknown and not yet asked for, and mark it as asked."""
        question = frozenset(groups[[sample, partner]].tolist())
        fresh = len(question) == 2 and question not in settled
        settled.add(question)
        return fresh and not known[[sample, partner]].all()

    anchors = ((shortlists[a][0], shortlists[b][0]) for a, b in _neighbouring_clusters(result))
    yield from (pair for pair in anchors if is_open(*pair))
    for sample, cluster in _placings_to_try(result, turns, (sizes > 1) | known):
        near = shortlists.get(cluster, best[:0])
        for partner in (*near[np.argsort(-merit[near], kind="stable")], *best[:_SHORTLIST]):
            if is_open(sample, partner):
                merit[partner] -= 0.1
                yield sample, partner
                break


def _placings_to_try(result: Result, turns: Array, answered: Array) -> Iterator[tuple[int, int]]:
    """Yield each sample to ask about, and the cluster to hold it against.

    A first question tries the runner-up: a must-link there corrects the run, and a cannot-link
    still confirms it. Spot checks of any sample find the errors that the run is sure of.
    """
    labels, membership = result.clustering.labels, result.clustering.membership
    others = np.where(one_hot(labels, membership.shape[1]).T, -1, membership)
    fresh = (turns == 0) & ~answered
    spots = np.random.default_rng([result.settings.seed, turns.sum()]).permutation(len(labels))
    unasked = (spot for spot in spots if fresh[spot])
    for count, sample in enumerate(_most_doubtful_first(result, answered), 1):
        yield sample, others[sample].argmax() if fresh[sample] else labels[sample]
        fresh[sample] = False
        if count % _DOUBTS_A_SPOT_CHECK == 0:
            yield from ((spot, labels[spot]) for spot in islice(unasked, 1))


def _neighbouring_clusters(result: Result) -> Array:
    """Pair each cluster with the one that is most like it, the most alike first."""
    values, labels = result.prepared.values, result.clustering.labels
    present = np.unique(labels)
    centres = weighted_means(values.T, one_hot(labels, present[-1] + 1)[present])
    directions = unit_columns((centres - values.mean(axis=0)).T)
    likeness = directions.T @ directions - 3 * np.eye(len(present))
    ends = np.column_stack([present, present[likeness.argmax(axis=1)]])
    return ends[np.argsort(-likeness.max(axis=1), kind="stable")]


def _known_groups(result: Result) -> Array:
    """Number the samples, with one number for those that must-links or a label join."""
    prior, n = result.prior, len(result.prior.labels)
    known = np.flatnonzero(prior.labels >= 0)
    joins = np.vstack([prior.pairs[prior.same], np.column_stack([known, n + prior.labels[known]])])
    return must_link_groups(n + len(prior.classes), joins)[:n]
