from collections import Counter
from math import log

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

from tumordask.kernels.criteria import relevance, select_features, tertiles
from tumordask.pipeline.selection import mutual_nmi
from tumordask.values.settings import CRITERIA


def entropy(*columns):
    n = len(columns[0])
    return -sum(
        count / n * log(count / n) for count in Counter(zip(*columns, strict=True)).values()
    )


def merit(criterion, x, picked, y):
    own = entropy(x) + entropy(y) - entropy(x, y)
    shared = np.array([entropy(x) + entropy(z) - entropy(x, z) for z in picked])
    given = np.array(
        [entropy(x, y) + entropy(z, y) - entropy(x, z, y) - entropy(y) for z in picked]
    )
    whole = np.array([entropy(x, z, y) for z in picked])
    joint = np.array([entropy(x, z) + entropy(y) for z in picked]) - whole
    return {
        "mim": own,
        "mifs": own - shared.sum(),
        "mrmr": own - shared.mean(),
        "jmi": joint.sum(),
        "disr": (joint / whole).sum(),
        "cife": own - shared.sum() + given.sum(),
        "icap": own - np.maximum(0, shared - given).sum(),
        "condred": own + given.sum(),
    }[criterion]


def noisy_copies(seed, levels):
    rng = np.random.default_rng(seed)
    target = rng.integers(levels, size=70)
    noise = rng.integers(levels, size=(70, 14))
    return np.where(rng.random((70, 14)) < rng.random(14), noise, target[:, None]), target


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("seed", "levels"), [(0, 2), (1, 3), (2, 6)])
def test_each_pick_has_the_highest_merit_by_counted_entropies(criterion, seed, levels):
    codes, target = noisy_copies(seed, levels)
    picked = select_features(codes, target, 7, criterion).tolist()
    assert picked[0] == np.argmax([mutual_info_score(x, target) for x in codes.T])
    for step in range(1, 7):
        left = set(range(14)) - set(picked[:step])
        merits = {j: merit(criterion, codes[:, j], codes.T[picked[:step]], target) for j in left}
        assert merits[picked[step]] == pytest.approx(max(merits.values()), abs=1e-9)


def test_relevance_and_nmi_agree_with_scikit_learn():
    codes, target = noisy_copies(3, 4)
    assert relevance(codes, target) == pytest.approx(
        [mutual_info_score(x, target) for x in codes.T]
    )
    expected = [[normalized_mutual_info_score(x, z) for x in codes.T] for z in codes.T]
    np.testing.assert_allclose(mutual_nmi(codes), expected, atol=1e-5)


def test_tertiles_are_thirds_and_keep_two_valued_genes_apart():
    values = np.array([np.arange(9), [0] * 8 + [5], [0] + [5] * 8, [2] * 9], float).T
    thirds, rare_high, rare_low, constant = tertiles(values).T
    assert thirds.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert [sorted(Counter(x).values()) for x in (rare_high, rare_low, constant)] == [
        [1, 8],
        [1, 8],
        [9],
    ]
