import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from tumordask.estimators.pckmeans import PCKMeans
from tumordask.values.errors import InputError


@parametrize_with_checks([PCKMeans(n_init=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_pckmeans_weighs_pairs_by_id_against_distance():
    X = pd.DataFrame({"gene": [0.0, 1, 2, 10, 11, 12]}, index=list("abcdef"))
    free = PCKMeans(2, penalty=1, random_state=0).fit(X, must_link=[("c", "d")])
    bound = PCKMeans(2, penalty=100, random_state=0).fit(X, must_link=[("c", "d")])
    assert free.labels_[2] != free.labels_[3]
    assert free.objective_ == pytest.approx(2 + 1)
    assert bound.labels_[2] == bound.labels_[3]
    np.testing.assert_array_equal(free.predict(X), free.labels_)


def test_pckmeans_numbers_clusters_by_their_classes():
    X = [[0], [1], [10], [11], [20], [21]]
    labels = PCKMeans(3, random_state=0).fit_predict(X, known_labels=[1, -1, -1, -1, 0, -1])
    assert labels.tolist() == [1, 1, 2, 2, 0, 0]


@pytest.mark.parametrize("given", [{"n_clusters": 5}, {"penalty": -1}, {"n_init": 0}])
def test_pckmeans_refuses_bad_parameters(given):
    with pytest.raises(InputError, match=next(iter(given))):
        PCKMeans(**{"n_clusters": 2, **given}).fit(np.eye(4))
