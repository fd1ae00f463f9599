"""The automatic k, and the names of the clusters."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.trust.cases import fitted, gradient, labels_of, pairs_of, planted, warned
from tumordask.analysis.choice import choose_k
from tumordask.pipeline.methods import METHODS
from tumordask.values.errors import InputError
from tumordask.workflows import fit


@pytest.mark.parametrize("k", range(1, 7))
def test_the_planted_k_is_found_despite_outliers(k):
    values, _ = planted(k, 150, seed=k)
    values[:3] += np.random.default_rng(k).normal(0, 2, values[:3].shape)
    choice = fitted(values).choice
    assert choice.k == k
    assert choice.candidates.tolist() == list(range(1, 11))
    assert {len(each) for each in choice.evidence.values()} == {10}


def test_a_cohort_larger_than_the_sample_that_is_examined():
    values, classes = planted(4, 1200)
    assert fitted(values, labels_of(classes, "ABC", 2)).choice.k == 4


def test_no_subtypes_is_said_and_random_marks_do_not_change_it():
    values, _ = planted(1)
    result = fitted(values, pairs_of(np.arange(90) % 3))
    assert result.cluster_names == ("1",)
    assert any("No subtypes" in each.text for each in result.notices)
    assert not result.calibrated


def test_must_links_join_what_expression_would_split():
    values, classes = planted(4, 120)
    assert fitted(values).choice.k == 4
    assert fitted(values, pairs_of(classes // 2)).choice.k == 2
    assert fitted(values, labels_of(classes // 2, each=12)).choice.k == 2


def test_pairs_reveal_subtypes_that_expression_alone_does_not():
    values, classes = planted(3, 150, effect=0.6)
    assert fitted(values).choice.k == 1
    choice = fitted(values, pairs_of(classes, 450)).choice
    assert choice.k == 3
    assert "pairs" in next(iter(choice.evidence))


@pytest.mark.parametrize("kind", ["must_link", "cannot_link"])
def test_pairs_of_one_kind_do_not_pull_k(kind):
    values, classes = planted()
    assert fitted(values, {kind: pairs_of(classes)[kind]}).choice.k == 3


@pytest.mark.parametrize("each", [1, 6])
@pytest.mark.parametrize("names", ["A", "AB", "13"])
def test_an_unlabelled_subtype_gets_its_own_cluster_and_no_class_name(names, each):
    values, classes = planted()
    result = fitted(values, labels_of(classes, names, each), n_members=30)
    assert result.cluster_names == (*names, "unnamed-1", "unnamed-2")[:3]
    assert (result.clustering.labels == classes).mean() > 0.97  # the classes are in order of size


def test_a_class_may_be_called_unnamed():
    values, classes = planted()
    names = fitted(values, labels_of(classes, ["Unnamed-1"]), n_clusters=2).cluster_names
    assert names == ("Unnamed-1", "new-unnamed-1")


def test_a_choice_at_the_top_of_the_range_is_flagged():
    values, _ = planted(5, 150)
    assert warned(fitted(values, max_clusters=5), "top of the range")
    assert warned(fitted(values, max_clusters=3), "top of the range")
    assert not warned(fitted(values), "top of the range")


def test_a_gradient_is_called_one():
    result = fitted(gradient())
    assert result.choice.k == 1 or warned(result, "gradient")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_an_automatic_k(method):
    values, classes = planted(n=60, effect=5)
    known = labels_of(classes) if "labels" in METHODS[method].knowledge else {}
    result = fitted(values, known, method=method)
    assert result.choice.k == 3
    assert adjusted_rand_score(classes, result.clustering.labels) > 0.5
    assert result.calibrated == (method == "ss-sbnc")


@pytest.mark.parametrize("shape", [(2, 3), (5, 1), (11, 2), (12, 1), (13, 40), (30, 2)])
def test_tiny_inputs(shape):
    values = np.random.default_rng(0).normal(size=shape)
    assert fitted(values).choice.k == 1
    assert fitted(values, labels_of(np.arange(shape[0]) % 2)).choice.k == 2


def test_copies_of_a_few_samples():
    values, classes = planted(n=30)
    result = fitted(values[np.unique(classes, return_index=True)[1]][classes])
    assert adjusted_rand_score(classes, result.clustering.labels) == 1


def test_hard_constraints_set_the_least_k():
    apart = {"cannot_link": [(0, 1), (1, 2), (0, 2)]}
    result = fitted(planted(1)[0], apart, constraints="hard")
    assert result.choice.k == len(set(result.clustering.labels[:3])) == 3
    with pytest.raises(InputError, match="cannot all be kept with k = 2"):
        fitted(planted(1)[0], apart, constraints="hard", n_clusters=2)


def test_an_impossible_k_is_refused():
    values, classes = planted(n=30)
    with pytest.raises(InputError, match=r"k is 31.*30"):
        fitted(values, n_clusters=31)
    with pytest.raises(InputError, match=r"k is 2.*3: 'A', 'B', 'C'"):
        fitted(values, labels_of(classes), n_clusters=2)


def test_a_chosen_k_leaves_no_cluster_empty(monkeypatch):
    values, classes = planted(3, 60)
    known = pairs_of(classes, 600)
    assert len(np.unique(fitted(values, known, n_clusters=6).clustering.labels)) < 6
    monkeypatch.setattr(fit, "choose_k", lambda *given: replace(choose_k(*given), k=6))
    result = fitted(values, known)
    assert len(np.unique(result.clustering.labels)) == len(result.cluster_names) == result.choice.k
