"""Support, suspects, confidence, flags and stability, against a planted truth."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.trust.cases import fitted, gradient, labels_of, pairs_of, planted, warned
from tumordask.analysis.calls import assignments, cluster_stability, suspects
from tumordask.analysis.verdicts import on_fit
from tumordask.workflows.fit import examine


@pytest.mark.parametrize("knowledge", [pairs_of, labels_of])
@pytest.mark.parametrize("method", ["ss-sbnc", "pckmeans"])
def test_true_knowledge_is_supported_and_self_consistent_noise_is_not(knowledge, method):
    values, classes = planted()
    true = fitted(values, knowledge(classes), n_clusters=3, method=method)
    assert true.trust.support.verdict == "supported"
    assert not warned(true, "")
    false = fitted(values, knowledge(classes[::-1]), n_clusters=3, method=method)
    assert warned(false, "does not support")
    assert not false.calibrated


def test_true_pairs_do_not_cover_for_false_labels():
    values, classes = planted()
    result = fitted(values, pairs_of(classes) | labels_of(classes[::-1]), n_clusters=3)
    assert "18 labels" in warned(result, "does not support")[0]


def test_too_little_knowledge_gets_no_verdict():
    values, classes = planted()
    for known in (pairs_of(classes, 5), labels_of(classes, each=1)):
        result = fitted(values, known, n_clusters=3)
        assert result.trust.support.verdict == "untested"
        assert set(assignments(result)["confidence_is"]) == {"agreement"}


@pytest.mark.parametrize("method", ["ss-sbnc", "pckmeans"])
def test_flipped_pairs_rank_first_and_all_that_were_overruled_are_listed(method):
    values, classes = planted()
    result = fitted(values, pairs_of(classes, flipped=6), n_clusters=3, method=method)
    table = suspects(result)
    ends, must = table[["sample_a", "sample_b"]].to_numpy(int).T, table["kind"] == "must-link"
    assert len(table) == 90
    assert roc_auc_score(np.equal(*classes[ends]) != must, table["doubt"]) > 0.95
    broken = np.equal(*result.clustering.labels[ends]) != must
    assert table["overruled"].tolist() == broken.tolist() == sorted(broken, reverse=True)
    assert f"Overruled {broken.sum()} of 90 pairs" in warned(result, "Overruled")[0]
    flagged = assignments(result)["flags"].str.contains("pair overruled")
    assert set(np.flatnonzero(flagged)) == set(ends[:, broken].ravel())


@pytest.mark.parametrize("constraints", ["soft", "hard"])
def test_a_swapped_label_is_named(constraints):
    values, classes = planted()
    known, swapped = labels_of(classes, each=10), np.flatnonzero(classes == 0)[0]
    known["known_labels"][swapped] = "B"
    result = fitted(values, known, n_clusters=3, constraints=constraints)
    first, call = suspects(result).iloc[0], assignments(result).iloc[swapped]
    assert first[["sample_a", "label", "expression_a"]].tolist() == [str(swapped), "B", "A"]
    assert f"'{swapped}'." in warned(result, "1 of 30 labels")[0]
    assert "label" in call["flags"]
    assert call["cluster"] == "A" or call["confidence"] < 0.75


def test_confidence_ranks_the_calls_and_does_not_overstate():
    confidence, right = np.empty(0), np.empty(0, bool)
    for seed in range(3):
        values, classes = planted(3, 200, seed, effect=0.7)
        result = fitted(values, labels_of(classes, each=20), n_clusters=3, n_members=30)
        assert result.calibrated
        unknown = result.prior.labels < 0
        confidence = np.r_[confidence, result.confidence[unknown]]
        right = np.r_[right, (result.clustering.labels == classes)[unknown]]
    assert 0.6 < confidence.mean() < right.mean() + 0.03 < 1
    assert right[confidence >= 0.9].mean() >= 0.95
    assert roc_auc_score(right, confidence) > 0.75


def test_flags_and_the_warnings_that_go_with_them():
    values, classes = planted(n=30)
    values[4] = 1
    result = fitted(values, pairs_of(classes, 200), n_clusters=3)
    assert warned(result, "left out is not used")
    labels, confidence = np.r_[1, np.zeros(28, int)], np.r_[1, 0.55, np.ones(27)]
    result = replace(
        result,
        prior=result.prior.empty(29),
        trust=None,
        clustering=replace(result.clustering, labels=labels),
        confidence=confidence,
    )
    table = assignments(result)
    assert table["flags"][:6].tolist() == ["cluster of one", "ambiguous", "", "", "left out", ""]
    assert table["cluster"].isna().tolist() == [row == 4 for row in range(30)]
    result = replace(result, notices=on_fit(result))
    assert "Empty: '3'" in warned(result, "2 of the 3 clusters")[0]
    assert "'0'" in warned(result, "Alone")[0]
    assert suspects(result).empty


def test_real_clusters_are_stable_and_apart():
    result = examine(fitted(planted()[0], n_clusters=3))
    assert result.stability.jaccard.min() > 0.9
    assert not warned(result, "")
    assert examine(result) is result


def test_a_cluster_that_was_cut_in_two_is_the_one_that_is_doubted():
    values, classes = planted(2, 150, effect=4)
    result = examine(fitted(values, n_clusters=3))
    labels, table = result.clustering.labels, cluster_stability(result)
    whole = np.bincount(labels[classes == 1]).argmax()
    assert table["stability"][whole] > 0.9 > table["stability"].drop(whole).max()
    assert [bool(each) for each in table["gradient_with"]] == [c != whole for c in range(3)]


def test_pieces_of_a_gradient_are_stable_but_called_a_gradient():
    result = examine(fitted(gradient(), n_clusters=2))
    assert cluster_stability(result)["gradient_with"].tolist() == ["2", "1"]
    assert len(warned(result, "gradient")) == 1


def test_clusters_in_noise_are_unstable():
    values = np.random.default_rng(0).normal(size=(80, 200))
    assert warned(examine(fitted(values, n_clusters=4)), "Unstable")


def test_stability_of_a_large_cohort_keeps_the_pairs_that_define_its_clusters():
    values, classes = planted(4, 3000, effect=2)
    result = examine(fitted(values, pairs_of(classes % 2), n_clusters=2))
    assert result.stability.jaccard.min() > 0.9
