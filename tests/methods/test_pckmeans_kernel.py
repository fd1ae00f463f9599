from itertools import product

import numpy as np
import pytest
from sklearn.cluster import KMeans

from tumordask.kernels.pckmeans import PairwiseKMeans
from tumordask.kernels.simulate import draw_pairs
from tumordask.values.prior import Prior


def noisy_problem(seed, n=40, k=3):
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % k
    points = rng.normal(size=(k, 4))[classes] + rng.normal(size=(n, 4))
    pairs, same = draw_pairs(classes, 2 * n, rng)
    labels = np.where((np.arange(n) < k) & (seed % 2 == 1), classes, -1)
    names = tuple(map(str, range(labels.max() + 1)))
    return points, Prior(pairs, same ^ (rng.random(len(same)) < 0.2), labels, names), rng


def objective(points, centres, labels, prior, penalty):
    total = sum(0.5 * ((x - centres[c]) ** 2).sum() for x, c in zip(points, labels, strict=True))
    for (a, b), same in zip(prior.pairs, prior.same, strict=True):
        total += penalty * ((labels[a] == labels[b]) != same)
    return total + penalty * ((prior.labels >= 0) & (prior.labels != labels)).sum()


@pytest.mark.parametrize("penalty", [0, 0.3, None, 1000])
def test_the_objective_is_the_defined_one_and_never_rises(penalty):
    for seed in range(25):
        points, prior, rng = noisy_problem(seed)
        solver = PairwiseKMeans(points, 3 + seed % 5, prior, penalty)
        labels, centres, objectives = solver.run(solver.start(rng, seed % 3 == 0))
        assert (np.diff(objectives) <= 1e-9).all()
        expected = objective(points, centres, labels, prior, solver.penalty)
        assert objectives[-1] == pytest.approx(expected)


def test_no_single_move_improves_the_result():
    for seed in range(4):
        points, prior, rng = noisy_problem(seed, n=20)
        labels, centres, objectives = PairwiseKMeans(points, 3, prior, 1.5).best_of(1, rng)
        for point, cluster in product(range(20), range(3)):
            moved = np.where(np.arange(20) == point, cluster, labels)
            assert objective(points, centres, moved, prior, 1.5) >= objectives[-1] - 1e-9


def test_without_knowledge_it_is_lloyds_k_means():
    points, _, _ = noisy_problem(0, n=200)
    ours = PairwiseKMeans(points, 4, Prior.empty(200)).run(points[:4])
    theirs = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    assert 2 * ours.objectives[-1] == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize(("penalty", "expected"), [(0, 1), (np.inf, 0)])
def test_a_wrong_label_is_dropped_when_seeded_and_kept_when_constrained(penalty, expected):
    points = np.array([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2]])
    prior = Prior(np.empty((0, 2), int), np.empty(0, bool), np.array([0, 0, -1, 0, 1, -1]), "ab")
    found = PairwiseKMeans(points, 2, prior, penalty).best_of(1, np.random.default_rng(0))
    assert found.labels.tolist() == [0, 0, 0, expected, 1, 1]


def test_units_and_offsets_change_nothing_in_float32():
    points, prior, _ = noisy_problem(2)
    plain, shifted = (
        PairwiseKMeans(values.astype(np.float32), 3, prior).best_of(3, np.random.default_rng(0))
        for values in (points, 50 * points + 20_000)
    )
    np.testing.assert_array_equal(plain.labels, shifted.labels)
