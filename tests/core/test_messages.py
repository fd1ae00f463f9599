from itertools import product

import numpy as np
import pytest

from tumordask.kernels.messages import PairMessages
from tumordask.kernels.settle import settle
from tumordask.kernels.simulate import draw_pairs
from tumordask.values.prior import Prior


@pytest.mark.parametrize("seed", range(8))
def test_beliefs_and_doubts_on_a_tree_equal_enumeration(seed):
    rng = np.random.default_rng(seed)
    n, k, error_rate = 6, int(rng.integers(2, 5)), rng.uniform(0.01, 0.3, 1)
    pairs = np.array([(rng.integers(child), child) for child in range(1, n)])
    same, local = rng.random(n - 1) < 0.5, rng.dirichlet(np.ones(k), n).T
    states = np.array(list(product(range(k), repeat=n)))
    broken = (states[:, pairs[:, 0]] == states[:, pairs[:, 1]]) != same
    chance = local[states, np.arange(n)].prod(1) * np.where(
        broken, error_rate, 1 - error_rate
    ).prod(1)
    chance /= chance.sum()

    messages = PairMessages(pairs, same, 1, k)
    beliefs = messages.beliefs(local[None], error_rate, n)[0]

    np.testing.assert_allclose(beliefs, [chance @ (states == c) for c in range(k)], atol=1e-5)
    np.testing.assert_allclose(messages.chance_wrong(error_rate)[0], chance @ broken, atol=1e-5)


def test_a_sample_with_hundreds_of_pairs_does_not_underflow():
    pairs = np.column_stack([np.zeros(600, int), np.arange(1, 601)])
    local = np.tile([[0.7], [0.3]], 601)[None]
    beliefs = PairMessages(pairs, np.ones(600, bool), 1, 2).beliefs(local, np.array([0.001]), 3)
    assert (beliefs[0, 0] > 0.99).all()


def evidence_for(classes, k, sureness):
    return np.log(np.where(classes == np.arange(k)[:, None], sureness, (1 - sureness) / (k - 1)))


@pytest.mark.parametrize("flipped", [0, 0.1])
def test_the_share_of_wrong_pairs_is_learned(flipped):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=400)
    pairs, same = draw_pairs(classes, 400, rng)
    same[: int(400 * flipped)] ^= True
    membership, error_rate = settle(
        evidence_for(classes, 3, 0.995), Prior(pairs, same, np.full(400, -1))
    )
    assert error_rate == pytest.approx(flipped, abs=0.02)
    assert (membership.argmax(0) == classes).mean() > 0.99


@pytest.mark.parametrize(("n_labels", "overruled"), [(30, True), (4, False)])
def test_a_swapped_label_is_overruled_only_where_its_class_has_enough_others(n_labels, overruled):
    classes = np.arange(60) % 2
    labels = np.where(np.arange(60) < n_labels, classes, -1)
    labels[0] = 1
    prior = Prior(np.empty((0, 2), int), np.empty(0, bool), labels, ("a", "b"))
    membership, _ = settle(evidence_for(classes, 2, 0.999), prior)
    assert (membership[:, 0].argmax() == 0) == overruled
