from itertools import combinations, product

import numpy as np
import pytest

from tumordask.kernels.simulate import draw_pairs
from tumordask.pipeline.hard import check_hard_constraints, enforce, fewest_clusters
from tumordask.values.errors import InputError, TumordaskError
from tumordask.values.prior import Prior
from tumordask.values.result import Clustering

IDS = [f"S{index}" for index in range(3000)]


def prior_of(n, must=(), cannot=(), labels=None):
    known = np.array([(labels or {}).get(index, -1) for index in range(n)])
    pairs = np.array([*must, *cannot], np.int64).reshape(-1, 2)
    return Prior(pairs, np.arange(len(pairs)) < len(must), known, tuple("ABC"[: known.max() + 1]))


def clustering_of(membership):
    return Clustering(membership.argmax(axis=1), membership, membership, membership)


def keeps(prior, labels):
    together = labels[..., prior.pairs[:, 0]] == labels[..., prior.pairs[:, 1]]
    as_labelled = (prior.labels < 0) | (prior.labels == labels)
    return (together == prior.same).all(axis=-1) & as_labelled.all(axis=-1)


def test_it_agrees_with_exhaustive_search():
    outcomes = []
    for seed in range(120):
        rng, n, k = np.random.default_rng(seed), 7, 2 + seed % 2
        pairs, _ = draw_pairs(np.zeros(n), rng.integers(3, 6 * k - 4), rng)
        same = rng.random(len(pairs)) < 0.2
        labels = {index: index % 2 for index in range(seed % 4)}
        prior = prior_of(n, pairs[same], pairs[~same], labels)
        membership = rng.dirichlet(np.ones(k), n)
        every = np.array(list(product(range(k), repeat=n)))
        every = every[keeps(prior, every)]
        outcomes.append(len(every) > 0)
        if not len(every):
            with pytest.raises(InputError, match="hard constraints"):
                check_hard_constraints(prior, k, IDS)
            continue
        check_hard_constraints(prior, k, IDS)
        found = enforce(clustering_of(membership), prior, IDS)
        assert keeps(prior, found.labels)
        np.testing.assert_array_equal(found.membership.argmax(axis=1), found.labels)
        likelihood = np.log(membership + 1e-3)
        best = likelihood[np.arange(n), every].sum(axis=1).max()
        assert likelihood[np.arange(n), found.labels].sum() == pytest.approx(best, abs=0.01)
    assert 30 < sum(outcomes) < 90


@pytest.mark.parametrize(
    ("prior", "k", "message"),
    [
        (prior_of(6, [(0, 3), (3, 1), (1, 5), (2, 3)], [(0, 5)]), 3, "S0 = S3 = S1 = S5"),
        (prior_of(4, [(0, 1)], [(0, 2)], {1: 0, 2: 0}), 3, r"S0 = S1 = \(label A\) = S2"),
        (prior_of(4, [(0, 1), (1, 2)], [], {0: 0, 2: 1}), 3, r"A\) = S0 = S1 = S2 = \(label B"),
        (
            prior_of(9, [(2, 3)], [(0, 1), (1, 2), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (8, 0)]),
            2,
            r"\): S0 != S1; S3 != S0; S1 != S2; S2 = S3\. Raise k",
        ),
    ],
)
def test_a_contradiction_is_refused_with_its_chain(prior, k, message):
    with pytest.raises(InputError, match=message):
        check_hard_constraints(prior, k, IDS)


def test_the_fewest_clusters_are_those_of_a_clique():
    assert fewest_clusters(prior_of(6, cannot=list(combinations(range(4), 2))), 10, IDS) == 4


def test_many_samples_with_many_conflicts_are_solved_exactly():
    rng = np.random.default_rng(0)
    classes = rng.integers(4, size=3000)
    prior = Prior(*draw_pairs(classes, 3000, rng), np.full(3000, -1))
    scores = np.exp(2.5 * np.eye(4)[classes] + rng.normal(size=(3000, 4)))
    before = clustering_of(scores / scores.sum(axis=1, keepdims=True))
    found = enforce(before, prior, IDS)
    assert keeps(prior, found.labels)
    assert (found.labels == classes).mean() > (before.labels == classes).mean()
    assert not any(notice.warning for notice in found.notices)


def test_a_time_limit_is_reported_as_such_and_not_as_a_contradiction():
    undecided = clustering_of(np.full((4, 2), 0.5))
    chain = prior_of(4, cannot=[(0, 1), (1, 2), (2, 3)])
    found = enforce(undecided, chain, IDS, seconds=0)
    assert keeps(chain, found.labels)
    assert "time limit of 0 s" in found.notices[-1].text
    ring = prior_of(4, cannot=[(0, 1), (1, 2), (2, 3), (3, 0)])
    with pytest.raises(TumordaskError, match="time limit") as caught:
        enforce(undecided, ring, IDS, seconds=0)
    assert not isinstance(caught.value, InputError)
