"""LCE's similarities against plain loops over their definitions, and SS-NMF's loss."""

from itertools import product

import numpy as np
import pytest

from tumordask.kernels import link_similarity
from tumordask.kernels.simulate import draw_pairs
from tumordask.kernels.ssnmf import guide, tri_factorize
from tumordask.values.prior import Prior

N, B, DECAY = 11, 4, 0.8


@pytest.fixture(params=range(3))
def solutions(request):
    return 2 * np.random.default_rng(request.param).integers(0, [[2], [3], [4], [5]], (B, N))


def clusters_of(solutions):
    return {
        (member, value): set(np.flatnonzero(row == value))
        for member, row in enumerate(solutions)
        for value in set(row)
    }


def jaccard_of(clusters):
    return {
        (a, b): len(clusters[a] & clusters[b]) / len(clusters[a] | clusters[b]) * (a != b)
        for a, b in product(clusters, repeat=2)
    }


def decayed(links):
    top = max(value for (a, b), value in links.items() if a != b)
    return {(a, b): 1 if a == b else DECAY * value / top for (a, b), value in links.items()}


def between_samples(solutions, links, members, scale):
    members = list(members)
    similarity = np.eye(N)
    for i, j in product(range(N), repeat=2):
        if i != j:
            pairs = [((s, solutions[s, i]), (t, solutions[t, j])) for s, t in members]
            similarity[i, j] = scale * sum(links[pair] for pair in pairs)
    return similarity


def test_connected_triples(solutions):
    clusters = clusters_of(solutions)
    weight = jaccard_of(clusters)
    links = {
        (a, b): sum(min(weight[a, c], weight[b, c]) for c in clusters)
        for a, b in weight
        if a[0] == b[0]
    }
    expected = between_samples(solutions, decayed(links), [(s, s) for s in range(B)], 1 / B)
    np.testing.assert_allclose(link_similarity.connected_triples(solutions), expected, rtol=1e-5)


def test_simrank(solutions):
    clusters = clusters_of(solutions)
    links = {(a, b): float(a == b) for a, b in product(clusters, repeat=2)}
    for _ in range(5):
        expected = between_samples(solutions, links, product(range(B), repeat=2), DECAY / B**2)
        for a, b in links:
            mean = np.mean([expected[i, j] for i in clusters[a] for j in clusters[b]])
            links[a, b] = 1 if a == b else DECAY * mean
    np.testing.assert_allclose(link_similarity.simrank(solutions), expected, rtol=1e-5)


def test_approximate_simrank(solutions):
    clusters = clusters_of(solutions)
    weight = jaccard_of(clusters)
    degree = {a: sum(weight[a, c] > 0 for c in clusters) for a in clusters}
    links = {
        (a, b): sum(weight[a, c] * weight[b, c] for c in clusters) / (degree[a] * degree[b])
        for a, b in weight
    }
    expected = between_samples(solutions, decayed(links), product(range(B), repeat=2), 1 / B**2)
    np.testing.assert_allclose(link_similarity.approximate_simrank(solutions), expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_loss_of_ss_nmf_is_the_residual_and_never_rises(seed):
    rng = np.random.default_rng(seed)
    similarity = np.corrcoef(rng.normal(size=(30, 6)))
    guide(similarity, Prior(*draw_pairs(np.arange(30) % 3, 40, rng), np.full(30, -1)), 1.0)
    start = rng.random((30, 2 + seed % 4)) + 0.01
    losses = tri_factorize(similarity, start, 200, tolerance=-np.inf)[2]
    assert (np.diff(losses) <= 1e-9).all()
    assert losses[-1] < 0.9 * losses[1]
    loadings, core, _ = tri_factorize(similarity, start, 7, tolerance=-np.inf)
    assert losses[7] == pytest.approx(((similarity - loadings @ core @ loadings.T) ** 2).sum())


def test_knowledge_raises_and_lowers_the_similarity():
    similarity = np.full((4, 4), 0.5)
    pairs, same = np.array([[0, 1], [3, 0]]), np.array([True, False])
    guide(similarity, Prior(pairs, same, np.array([-1, 0, 0, 1]), ("a", "b")), 1.0)
    expected = [[0.5, 1.5, 0.5, 0], [1.5, 0.5, 1.5, 0], [0.5, 1.5, 0.5, 0], [0, 0, 0, 0.5]]
    np.testing.assert_array_equal(similarity, expected)
