import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.utils.estimator_checks import parametrize_with_checks

from tumordask import InputError, TumorClustering
from tumordask.cli.main import main
from tumordask.kernels.simulate import draw_pairs, simulate_expression


def inapplicable_checks(estimator):
    names = ("check_estimator_sparse_array", "check_estimator_sparse_matrix")
    reason = "they want one column of predict_proba for each class of y, which a clusterer ignores"
    return dict.fromkeys(names if estimator.n_clusters == "auto" else (), reason)


@parametrize_with_checks(
    [TumorClustering(n_members=4), TumorClustering(2, n_members=4)],
    expected_failed_checks=inapplicable_checks,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def pairs_of(classes, count, seed=0):
    pairs, same = draw_pairs(classes, count, np.random.default_rng(seed))
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


def labels_of(classes, labelled, each):
    known = np.full(len(classes), None)
    for c in labelled:
        known[np.flatnonzero(classes == c)[:each]] = f"class {c}"
    return {"known_labels": known}


KNOWLEDGE = {
    "none": lambda y: {},
    "five pairs": lambda y: pairs_of(y, 5),
    "pairs": lambda y: pairs_of(y, 120),
    "must": lambda y: {"must_link": pairs_of(y, 120)["must_link"]},
    "cannot": lambda y: {"cannot_link": pairs_of(y, 120)["cannot_link"]},
    "one each": lambda y: labels_of(y, range(4), 1),
    "labels": lambda y: labels_of(y, range(4), 12),
    "one class": lambda y: labels_of(y, [2], 6),
    "two classes": lambda y: labels_of(y, [1, 3], 8),
    "both": lambda y: pairs_of(y, 60) | labels_of(y, [0, 2], 4),
}


@pytest.mark.parametrize("kind", KNOWLEDGE)
def test_planted_subtypes_are_found_with_every_kind_of_knowledge(kind):
    values, classes = simulate_expression(120, 600, 4)
    knowledge = KNOWLEDGE[kind](classes)
    model = TumorClustering(4, n_members=30).fit(values, **knowledge)
    assert nmi(classes, model.labels_) > 0.95
    np.testing.assert_allclose(model.membership_.sum(1), 1, atol=1e-5)
    for name in set(knowledge.get("known_labels", ())) - {None}:
        called = model.labels_ == model.cluster_names_.index(name)
        assert np.mean(called == (classes == int(name[-1]))) > 0.97


@pytest.mark.parametrize("kind", ["pairs", "labels"])
def test_knowledge_finds_subtypes_that_stronger_variation_hides(kind):
    values, classes = simulate_expression(120, 1000, 4, effect=1.0)
    values += np.random.default_rng(0).normal(0, 0.2, (4, 1000))[np.arange(120) % 4]  # batches
    unguided = nmi(classes, TumorClustering(4).fit(values).labels_)
    guided = nmi(classes, TumorClustering(4).fit(values, **KNOWLEDGE[kind](classes)).labels_)
    assert guided > max(0.9, unguided + 0.2)


def test_the_truth_passed_as_y_leaks_nothing_and_the_input_is_untouched():
    values, classes = simulate_expression(60, 200, effect=0.5)
    before = values.copy()
    with_y, without = (TumorClustering(3, n_members=10).fit(values, y) for y in (classes, None))
    np.testing.assert_array_equal(with_y.membership_, without.membership_)
    np.testing.assert_array_equal(values, before)


def test_a_large_cohort_is_cut_without_its_consensus_matrix():
    values, classes = simulate_expression(4500, 120, effect=3)
    model = TumorClustering(3, n_members=8).fit(values)
    assert nmi(classes, model.labels_) > 0.95
    factor = model.result_.clustering.factor
    np.testing.assert_allclose(model.consensus_[:5, :], factor[:5] @ factor.T, atol=1e-5)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 31}, "31.*30"),
        ({"n_clusters": 2.5}, "2.5.*whole number"),
        ({"n_members": 0}, "n_members is 0"),
        ({"method": "magic"}, "'magic'.*ss-sbnc"),
        ({"random_state": -1}, "seed is -1"),
    ],
)
def test_bad_parameters_are_refused_with_the_value_and_the_bound(parameters, message):
    with pytest.raises(InputError, match=message):
        TumorClustering(**parameters).fit(simulate_expression(30, 50)[0])


def test_the_demo_says_it_is_simulated_and_shows_both_results(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    without, guided = (float(part[:4]) for part in printed.split(": NMI ")[1:])
    assert "SIMULATED" in printed
    assert guided > max(0.9, without + 0.2)
    assert "follow batch" in (tmp_path / "no-pairs" / "report.html").read_text()
    assert (tmp_path / "with-pairs" / "report.html").exists()


def test_the_demo_spares_a_users_file_of_the_same_name(tmp_path):
    (tmp_path / "expression.csv").write_text("mine")
    assert main(["demo", "-o", str(tmp_path)]) == 2
    assert (tmp_path / "expression.csv").read_text() == "mine"
