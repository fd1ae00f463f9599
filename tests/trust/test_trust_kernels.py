"""The statistics behind the verdicts, each against an independent computation."""

import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tumordask.analysis.stability import best_jaccard
from tumordask.kernels import structure
from tumordask.kernels.agreement import agreement_p, implied_pairs
from tumordask.kernels.gaps import dip_depth, left_out_positions
from tumordask.kernels.mixture import Mixtures, fit_mixtures
from tumordask.kernels.simulate import draw_pairs
from tumordask.kernels.soft_kmeans import one_hot, unit_columns


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_silhouettes_are_scikit_learns(rng):
    points = unit_columns(rng.normal(size=(5, 40)))
    partitions = np.array([rng.integers(2, size=40), np.r_[4, rng.integers(3, size=39)]])
    expected = [silhouette_score(points.T, labels) for labels in partitions]
    assert structure.mean_silhouettes(points, partitions) == pytest.approx(expected, abs=1e-5)


def test_structureless_sets_have_the_observed_covariance(rng):
    scores = structure.without_outliers(rng.gamma(2, size=(6, 50)).astype(np.float32), 4)[1]
    for null in structure.structureless_like(scores, 3, rng):
        assert np.cov(null) == pytest.approx(np.cov(scores), abs=1e-4)


def test_outliers_are_set_aside_and_a_small_cluster_is_not(rng):
    scores = rng.normal(size=(20, 200)).astype(np.float32)
    scores[:, :3] *= 8
    scores[0, -8:] += 15
    assert set(range(200)) - set(structure.without_outliers(scores, 10)[0]) == {0, 1, 2}


def test_the_neighbour_spectrum_is_that_of_the_dense_laplacian(rng):
    scores = rng.normal(size=(4, 60)).astype(np.float32)
    distance = cdist(scores.T, scores.T)
    reach = np.sort(distance)[:, 7]
    near = (distance <= reach[:, None]) | (distance <= reach)
    graph = np.exp(-(distance**2) / np.outer(reach, reach)) * near
    expected = np.linalg.eigvalsh(laplacian(graph, normed=True))[:5]
    assert structure.neighbour_spectrum(scores, 5)[0] == pytest.approx(expected, abs=2e-3)


def test_the_mixture_likelihood_is_a_sum_of_gaussian_densities(rng):
    labels = rng.integers(3, size=90)
    raw = rng.normal(size=(90, 4)) + 2 * np.eye(3, 4)[labels]
    points = np.linalg.qr(raw - raw.mean(axis=0))[0] * 90**0.5
    residuals = points - np.array([points[labels == c].mean(axis=0) for c in range(3)])[labels]
    within = multivariate_normal(cov=np.cov(residuals.T, bias=True)).logpdf(residuals).sum()
    shares = np.log(np.bincount(labels)[labels] / 90).sum()
    expected = within + shares - multivariate_normal(cov=np.eye(4)).logpdf(points).sum()
    found = Mixtures.of(points.T, one_hot(labels, 3)[None]).likelihood[0]
    assert found == pytest.approx(expected, abs=1)  # it has a slight ridge


def test_mixtures_find_a_narrow_gap_beside_stronger_noise(rng):
    labels = rng.integers(2, size=150)
    raw = np.vstack([2 * rng.normal(size=(3, 150)), 3 * labels + 0.2 * rng.normal(size=150)])
    kept, scores = structure.without_outliers(raw.astype(np.float32), 4)
    fits = fit_mixtures(scores, 5, rng)[0]
    assert (
        adjusted_rand_score(labels[kept], fits.members[fits.likelihood.argmax()].argmax(axis=0))
        == 1
    )


def test_chains_imply_pairs():
    pairs, weights = implied_pairs(np.array([[0, 1], [1, 2], [2, 3]]), np.array([1, 1, 0], bool))
    signs = dict(zip(map(tuple, pairs.tolist()), np.sign(weights), strict=True))
    assert signs == {(0, 1): 1, (1, 2): 1, (0, 2): 1, (2, 3): -1, (1, 3): -1, (0, 3): -1}


@pytest.mark.parametrize("n", [40, 450])
def test_p_values_are_uniform_for_classes_unrelated_to_clustered_data(n, rng):
    space = rng.normal(size=(n, 6)) + 3 * np.eye(6)[rng.integers(3, size=n)]
    space = (space - space.mean(axis=0)).astype(np.float32)
    drawn = (draw_pairs(rng.integers(2, size=n), n, rng) for _ in range(100))
    p = np.array([agreement_p([space], *implied_pairs(*each), rng) for each in drawn])
    assert (p <= 0.05).mean() <= 0.1
    assert 0.4 < p.mean() < 0.6


def test_left_out_positions_are_those_of_refitted_ridge_regressions(rng):
    scores, second = rng.normal(size=(6, 30)), np.arange(30) < 12
    ridge = Ridge(scores.var(axis=1).sum())
    expected = cross_val_predict(ridge, scores.T, second - second.mean(), cv=LeaveOneOut())
    assert left_out_positions(scores, second) == pytest.approx(expected)


def test_an_even_line_has_no_dip_and_two_blobs_have_one(rng):
    line, second = np.linspace(0, 1, 400), np.arange(400) >= 200
    assert dip_depth(line, second) == pytest.approx(1, abs=0.03)
    assert dip_depth(8 * second + rng.normal(size=400), second) < 0.05


def test_jaccard_by_counting():
    found = best_jaccard(np.array([0, 0, 0, 1, 1]), np.array([2, 2, 0, 0, 0]), 3)
    assert found == pytest.approx([2 / 3, 2 / 3, np.nan], nan_ok=True)
