from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from tumordask import TumorClustering
from tumordask.kernels.memberships import around_means
from tumordask.kernels.simulate import draw_pairs, simulate_expression
from tumordask.kernels.soft_kmeans import softmax
from tumordask.pipeline.diversity import mutual_ari
from tumordask.pipeline.engine import combine, equal_weights, run_method
from tumordask.pipeline.methods import METHODS, method_for
from tumordask.pipeline.paper_cuts import by_pckmeans
from tumordask.pipeline.paper_members import hard_member, shares_kept
from tumordask.pipeline.tasks import Tasks
from tumordask.values.errors import InputError
from tumordask.values.prior import Prior
from tumordask.values.problem import Problem
from tumordask.values.settings import SELECTIONS, Settings

X, CLASSES = simulate_expression(60, 200, 3, effect=4, nuisance=0.3)
PAIRS, SAME = draw_pairs(CLASSES, 60, np.random.default_rng(0))
LINKS = {"must_link": PAIRS[SAME], "cannot_link": PAIRS[~SAME]}
OTHERS = [name for name in METHODS if name != "ss-sbnc"]
WITH_LABELS = [name for name in OTHERS if "labels" in METHODS[name].knowledge]


def problem_of(prior=None, n=60, k=3, **settings):
    return Problem(X[:n], "log", k, prior or Prior.empty(n), Settings(k, **settings))


@pytest.mark.parametrize("name", OTHERS)
def test_every_method_finds_plain_classes(name):
    knowledge = LINKS if "pairs" in METHODS[name].knowledge else {}
    model = TumorClustering(3, method=name, n_members=16).fit(X, **knowledge)
    assert normalized_mutual_info_score(CLASSES, model.labels_) >= 0.9
    np.testing.assert_allclose(model.membership_.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(model.membership_.argmax(axis=1), model.labels_)


@pytest.mark.parametrize("name", WITH_LABELS)
def test_labelled_classes_keep_their_numbers_and_another_is_found(name):
    labels = np.where((np.arange(60) < 20) & (CLASSES > 0), 2 - CLASSES, -1)
    problem = problem_of(replace(Prior.empty(60), labels=labels, classes=("a", "b")), n_members=8)
    np.testing.assert_array_equal(run_method(METHODS[name], problem, Tasks()).labels, 2 - CLASSES)


@pytest.mark.parametrize("name", [name for name in OTHERS if name != "som"])
@pytest.mark.parametrize("rows", [[0, 1, 2], [0, 0, 0, 0, 1, 1]])
def test_as_many_clusters_as_distinct_samples_or_more(name, rows):
    problem = replace(problem_of(n=len(rows), n_members=2), values=X[rows])
    found = run_method(METHODS[name], problem, Tasks())
    np.testing.assert_allclose(found.membership.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "knowledge", "message"),
    [
        ({"method": "kce"}, LINKS, "kce cannot use pairs, but was given 60.*pckce"),
        ({"method": "seeded-kmeans"}, LINKS, "cannot use pairs"),
        ({"method": "som"}, {"known_labels": CLASSES}, "cannot use labels"),
        ({"penalty": 1.0}, {}, "penalty is 1.0, but ss-sbnc would ignore it"),
        ({"method": "fs-ssce", "gamma": -1}, {}, "gamma"),
        ({"method": "kce", "criteria": ["mim"]}, {}, "criteria"),
        ({"method": "ds-ssce", "n_selected": 3}, {}, "n_selected"),
        ({"selection": "all", "n_selected": 3}, {}, "with selection all would ignore"),
        ({"method": "spectral", "selection": "aces"}, {}, "selection"),
        ({"method": "lce-cts", "n_members": 5000}, {}, "at most 3,000"),
    ],
)
def test_what_a_method_would_ignore_is_refused(options, knowledge, message):
    with pytest.raises(InputError, match=message):
        TumorClustering(3, **options).fit(X, **knowledge)


@pytest.mark.parametrize("name", ["lce-srs", "ss-nmf", "spectral"])
def test_square_methods_refuse_large_cohorts(name):
    with pytest.raises(InputError, match="10,000 samples, but the cohort has 10,001"):
        method_for(Settings(3, method=name), Prior.empty(10_001))


def test_the_penalty_decides_whether_a_wrong_pair_is_kept():
    pair = [np.flatnonzero(CLASSES == 0)[0], np.flatnonzero(CLASSES == 1)[0]]
    for penalty, together in ((1e-3, False), (1e6, True)):
        labels = (
            TumorClustering(3, method="pckmeans", penalty=penalty).fit(X, must_link=[pair]).labels_
        )
        assert (labels[pair[0]] == labels[pair[1]]) == together


@pytest.mark.parametrize("name", ["ss-sbnc", "mds-ssce"])
@pytest.mark.parametrize("selection", SELECTIONS[1:])
def test_every_selection_gives_the_size_asked_for(name, selection):
    size = None if selection in ("all", "union", "aces") else 3
    prior = Prior(PAIRS, SAME, np.full(60, -1))
    problem = problem_of(prior, method=name, n_members=8, selection=selection, n_selected=size)
    found = run_method(method_for(problem.settings, prior), problem, Tasks())
    assert normalized_mutual_info_score(CLASSES, found.labels) >= 0.9
    assert found.factor.shape[1] // 3 in (range(4, 9) if selection == "union" else [size or 8])


def ever_noisier(shares):
    rng = np.random.default_rng(0)
    random = rng.integers(3, size=(len(shares), 60))
    noisy = np.where(np.arange(60) < 60 * np.array(shares)[:, None], random, CLASSES)
    return [hard_member(labels, 3) for labels in noisy]


def selected(members, selection, size):
    problem = problem_of(method="kce", selection=selection, n_selected=size)
    method = method_for(problem.settings, problem.prior)
    return [members.index(each) for each in method.select(members, problem, Tasks(), equal_weights)]


@pytest.mark.parametrize("measure", ["nmi", "ari"])
def test_diversity_ranks_solutions_by_their_noise(measure):
    members = ever_noisier([0, 0, 0.4, 0.4, 1, 1])
    found = [selected(members, f"{level}-{measure}", 2) for level in ("low", "medium", "high")]
    assert found == [[0, 1], [2, 3], [4, 5]]


def test_aces_keeps_a_stable_ensemble_and_the_stray_half_of_another():
    assert selected(ever_noisier([0, 0, 0, 0.3]), "aces", None) == [0, 1, 2, 3]
    assert selected(ever_noisier([0.3, 0.3, 0.3, 1, 1, 1]), "aces", None) == [3, 4, 5]


def test_the_rand_indices_are_scikit_learns():
    codes = np.random.default_rng(0).integers(0, [1, 2, 3, 7], (40, 4))
    expected = [[adjusted_rand_score(a, b) for a in codes.T] for b in codes.T]
    np.testing.assert_allclose(mutual_ari(codes), expected, atol=1e-12)


def test_the_confidence_factor_is_the_share_of_knowledge_kept():
    prior = Prior(
        np.array([[0, 1], [1, 2], [0, 2]]), np.array([1, 0, 0], bool), np.array([0, -1, -1])
    )
    members = [hard_member(np.array(labels), 2) for labels in ([0, 0, 1], [1, 1, 0], [1, 1, 1])]
    assert shares_kept(members, problem_of(prior)).tolist() == [1, 0.75, 0.25]


def test_the_consensus_rows_cluster_alike_without_their_matrix():
    factored = combine(ever_noisier([0.5, 0.8, 1, 1]), problem_of(), equal_weights)
    dense = replace(factored, affinity=factored.factor @ factored.factor.T)
    first, second = (by_pckmeans(each, problem_of()).membership for each in (factored, dense))
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_memberships_around_means_are_the_gaussian_posterior():
    rng = np.random.default_rng(0)
    labels, means = np.arange(30_000) % 3, np.array([[0, 0, 9], [4, 0, 9], [0, 5, 9]])
    points = means[labels] + rng.normal(size=(30_000, 3)) * [2, 2, 7]
    expected = softmax(-np.square(points[:, :2] - means[:, None, :2]).sum(axis=2) / 8)
    assert np.abs(around_means(points, labels, 3) - expected).mean() < 0.02
