import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, zscore
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import NearestNeighbors

from tumordask import TumorClustering
from tumordask.kernels.alternation import _exp, left_out_fit, leverages
from tumordask.kernels.metric import Components, learn_metric
from tumordask.kernels.neighbours import graph_embedding, nearest
from tumordask.kernels.projection import View, fit_axes, gene_components, project
from tumordask.kernels.ridge import label_scores
from tumordask.kernels.simulate import simulate_expression
from tumordask.values.prior import Prior


def gram(directions, squares):
    return directions.T * squares @ directions


@pytest.mark.parametrize("shape", [(30, 200), (200, 30)])
@pytest.mark.parametrize("view", [View(0, 0), View(0.5, 0.5), View(0, 1)])
def test_a_member_gets_the_components_of_its_own_genes(shape, view):
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, shape).astype(np.float32)
    seen = 2 ** (view.power * values.astype(float)) if view.power else values.astype(float)
    seen = (seen - seen.mean(0)) / seen.std(0) ** view.evenness
    seen /= np.sqrt(seen.var(0).mean())
    own = seen[:, ::2]
    projection = project(values, view, fit_axes(values, view, 50, rng))
    found = gram(*projection.components(np.arange(0, shape[1], 2)))
    np.testing.assert_allclose(found, own @ own.T, atol=0.01)


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_the_left_out_fit_equals_refitting_without_each_sample(shape):
    rng = np.random.default_rng(1)
    values, targets = rng.normal(size=shape), rng.random((shape[0], 3))
    directions, squares = gene_components((values - values.mean(0)).T)
    parts = Components(directions[None], squares[None, :, None], np.full((1, 1, 1), 7.0))
    expected = cross_val_predict(Ridge(7.0), values, targets, cv=LeaveOneOut())
    shrunk, rows = parts.shrunk[0], np.ascontiguousarray(targets.T, np.float32)
    found = left_out_fit(shrunk, leverages(shrunk), rows).T + targets.mean(0)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_nearest_anchors_agree_with_scikit_learn():
    queries, anchors = np.split(np.random.default_rng(2).normal(size=(800, 6)).astype("f4"), [700])
    distances, positions = NearestNeighbors(n_neighbors=5).fit(anchors).kneighbors(queries)
    found = nearest(queries, anchors, 5)
    np.testing.assert_array_equal(found[0], positions)
    np.testing.assert_allclose(found[1], distances, atol=1e-4)


def test_samples_that_are_not_anchors_land_in_their_own_group():
    rng = np.random.default_rng(3)
    groups = rng.integers(4, size=3000)
    points = (10 * np.eye(4)[groups] + rng.normal(size=(3000, 4))).T.astype(np.float32)
    embedding = graph_embedding(points, 4, 10, rng)
    together = embedding.T @ embedding[:, :50] > 0.5
    np.testing.assert_array_equal(together, groups[:, None] == groups[:50])


@pytest.mark.parametrize("k", [2, 5])
def test_a_step_of_the_compiled_loop_equals_shrunken_discriminant_analysis(k):
    values, classes = simulate_expression(50, 30, k, effect=0.8, seed=k)
    directions, squares = gene_components((values - values.mean(0)).T)
    parts = Components(directions[None], squares[None, :, None], np.full((1, 1, 1), 40.0))
    belief = np.eye(k)[classes]
    (member,) = learn_metric(parts, belief.T[None], Prior.empty(50), 1)
    fit = cross_val_predict(Ridge(40.0), values.astype(float), belief, cv=LeaveOneOut())
    points, sizes = zscore(fit), belief.sum(0) + 1
    centres = belief.T @ points / sizes[:, None]
    within = (points.T @ points - centres.T * sizes @ centres) / 50
    covariance = 0.6 * within + (0.05 + 0.4 * np.trace(within) / (k - 1)) * np.eye(k)
    densities = [multivariate_normal(centre, covariance).logpdf(points) for centre in centres]
    expected = softmax(1.1 * np.array(densities) + np.log(sizes)[:, None], axis=0)
    np.testing.assert_allclose(member.evidence, expected, atol=2e-3)


@pytest.mark.parametrize("sizes", [(150, 25), (140, 25, 25)])
def test_as_many_labels_for_each_class_do_not_even_out_the_clusters(sizes):
    rng = np.random.default_rng(4)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(classes), 300)) + 0.3 * rng.normal(size=(3, 300))[classes]
    within_class = np.concatenate([np.arange(size) for size in sizes])
    labels = np.where(within_class < 10, classes, -1)
    found = TumorClustering(len(sizes), n_members=20).fit(values, known_labels=labels).labels_
    assert np.mean(found == classes) > 0.97


def test_label_scores_equal_ridge_regression_with_each_label_left_out():
    values, classes = simulate_expression(60, 80, 3, seed=5)
    taught, others = np.arange(20), np.arange(20, 60)
    standardised, targets = zscore(values.astype(float)), np.eye(3)[classes[taught]]
    peer = Ridge(standardised[taught].var(axis=0).sum())
    left_out = cross_val_predict(peer, standardised[taught], targets, cv=LeaveOneOut())
    predicted = peer.fit(standardised[taught], targets).predict(standardised[others])
    found = label_scores(values, classes, taught, 3).T
    np.testing.assert_allclose(found, np.vstack([left_out, predicted]), atol=1e-4)


def hidden_groups(k, seed):
    """Groups that differ by little, but exactly, under programmes that vary far more."""
    rng = np.random.default_rng(seed)
    classes = np.arange(60 * k) % k
    shared = 2 * rng.normal(size=(len(classes), 4)) @ rng.normal(size=(4, 400))
    return shared + rng.normal(size=(k, 400))[classes] + rng.normal(size=shared.shape), classes


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("n_clusters", ["given", "auto"])
def test_groups_with_wide_gaps_are_found_under_stronger_programmes(k, n_clusters):
    values, classes = hidden_groups(k, seed=k)
    assert adjusted_rand_score(classes, KMeans(k, random_state=0).fit_predict(values)) < 0.2
    model = TumorClustering(k if n_clusters == "given" else "auto", n_members=20, random_state=0)
    assert adjusted_rand_score(classes, model.fit(values).labels_) > 0.95


def test_groups_with_wide_gaps_take_the_names_of_their_labelled_samples():
    values, classes = hidden_groups(4, seed=0)
    labels = np.where(np.arange(len(classes)) < 4, classes, -1)
    found = TumorClustering(4, n_members=20, random_state=0).fit(values, known_labels=labels)
    assert np.mean(found.labels_ == classes) > 0.98


def test_the_vectorised_exponential_has_five_digits():
    x = np.linspace(-30, 0, 1001, dtype=np.float32)
    np.testing.assert_allclose(_exp(x), np.exp(x.astype(float)), rtol=5e-5)
