import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tumordask.estimators.ncut import biased_normalized_cut
from tumordask.estimators.pckmeans import PCKMeans
from tumordask.estimators.selector import InformationSelector
from tumordask.values.errors import InputError


@parametrize_with_checks([PCKMeans(n_init=2), InformationSelector(2)])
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


@pytest.mark.parametrize(("criterion", "second"), [("mim", "copy"), ("mrmr", "b"), ("jmi", "b")])
def test_only_the_plainest_criterion_picks_a_redundant_feature(criterion, second):
    a, b, noise = np.indices((3, 2, 5)).reshape(3, -1)
    X = pd.DataFrame({"noise": noise, "a": 10 * a, "copy": -a, "b": b})
    y = [f"class {first}{other}" for first, other in zip(a, b, strict=True)]
    selector = InformationSelector(2, criterion=criterion, discrete=True).fit(X, y)
    assert set(selector.get_feature_names_out()) == {"a", second}
    expected = [mutual_info_score(X[name], y) for name in X]
    np.testing.assert_allclose(selector.relevance_, expected, atol=1e-12)


def test_the_selector_finds_planted_genes():
    rng = np.random.default_rng(0)
    y, X = np.arange(90) % 3, rng.normal(size=(90, 200))
    X[:, [5, 50, 150]] += 2 * y[:, None]
    assert InformationSelector(3).fit(X, y).get_support(indices=True).tolist() == [5, 50, 150]


def three_blocks():
    blocks = np.arange(60) // 20
    weights = np.random.default_rng(0).random((60, 60)) * np.where(
        blocks == blocks[:, None], 1, 0.02
    )
    return weights + weights.T, blocks


@pytest.mark.parametrize("form", [np.asarray, coo_matrix, pd.DataFrame])
def test_the_cut_follows_its_seeds(form):
    affinity, blocks = three_blocks()
    cut = biased_normalized_cut(form(affinity), [[0, 1], blocks == 1, {59}], n_eigenvectors=4)
    np.testing.assert_array_equal(cut.inside, blocks == np.arange(3)[:, None])
    alone = biased_normalized_cut(form(affinity), [0, 1], n_eigenvectors=4)
    np.testing.assert_allclose(alone.vector, cut.vector[0], atol=1e-9)


def test_with_every_eigenvector_it_solves_the_linear_system():
    affinity, _ = three_blocks()
    degree, seeds = affinity.sum(axis=1), np.arange(60) < 3
    inside, outside = degree[seeds].sum(), degree[~seeds].sum()
    s = np.sqrt(inside * outside / degree.sum()) * np.where(seeds, 1 / inside, -1 / outside)
    expected = np.linalg.solve(np.diag(degree) * 1.5 - affinity, degree * s)
    found = biased_normalized_cut(affinity, seeds, n_eigenvectors=60, gamma=-0.5).vector
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize(
    ("affinity", "seeds", "options", "message"),
    [
        (np.ones((3, 4)), [0], {}, "square"),
        (np.triu(np.ones((3, 3))), [0], {}, "symmetric"),
        (-np.ones((3, 3)), [0], {}, "at least 0"),
        (np.diag([1, 1, 0]), [0], {}, "have none: '2'"),
        (np.ones((3, 3)), [3], {}, "from 0 to 2"),
        (np.ones((3, 3)), [], {}, "some and not all"),
        (np.ones((3, 3)), [0], {"gamma": 2}, "second eigenvalue"),
    ],
)
def test_the_cut_refuses_what_is_no_graph_or_no_seed_set(affinity, seeds, options, message):
    with pytest.raises(InputError, match=message):
        biased_normalized_cut(affinity, seeds, **options)
