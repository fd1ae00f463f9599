import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import NearestNeighbors

from tumordask.kernels.metric import Components
from tumordask.kernels.neighbours import graph_embedding, nearest
from tumordask.kernels.projection import View, fit_axes, gene_components, project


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
    found = parts.left_out_fit(targets.T[None])[0].T + targets.mean(0)
    np.testing.assert_allclose(found, expected, atol=1e-8)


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
