"""Do samples that are said to belong together look alike? A permutation test.

The similarities never see the knowledge, and the weights of the pairs never see expression. So
all of the knowledge is held out, and pairs that merely agree with each other prove nothing.
"""

import numpy as np
from scipy.sparse import coo_array, triu

from tumordask.values.arrays import Array

MAX_PAIRS = 2000
_MAX_CHAINS = 6000
_DECAY = 0.7  # of a chain's weight, for each further link
_POOL = 300  # samples whose similarities stand in for those of unrelated samples
_PERMUTATIONS = 199


def implied_pairs(pairs: Array, same: Array) -> tuple[Array, Array]:
    """Return the pairs, and those that follow from chains of two or three, with their weights.

    A weight says how much likelier than usual it is that the two samples share a class.
    """
    base = same.mean() if 0 < same.sum() < len(same) else 0.5
    weights = np.where(same, 1 - base, -base) / max(base, 1 - base)
    links = coo_array((weights, tuple(pairs.T)), shape=(pairs.max() + 1,) * 2).tocsr()
    total = chains = links = links + links.T
    for _ in range(2):
        if np.diff(chains.indptr) @ np.diff(links.indptr).astype(float) > _MAX_CHAINS:
            break
        chains = _DECAY * chains @ links
        total = total + chains
    upper = triu(total, 1)
    return np.column_stack([upper.row, upper.col]), upper.data.astype(np.float32)


def agreement_p(
    spaces: list[Array], pairs: Array, weights: Array, rng: np.random.Generator
) -> float:
    """Return the p-value of the space that best fits weighted pairs, under shuffled samples.

    Each space is (n, r), and the similarity of two samples in it is their dot product.
    """
    involved, ends = np.unique(pairs, return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    observed = [np.vecdot(*space[pairs.T]) @ weights for space in spaces]
    pool = rng.permutation(len(spaces[0]))[:_POOL]
    similarity = np.column_stack([(space[pool] @ space[pool].T).ravel() for space in spaces])
    similarity[:: len(pool) + 1] = 0  # where seats are shared, a pair may get one sample twice
    seats: Array = np.arange(max(len(pool), len(involved))) % len(pool)
    seats = rng.permuted(np.tile(seats, (_PERMUTATIONS, 1)), axis=1)
    null = [weights @ similarity.take(s[first] * len(pool) + s[second], axis=0) for s in seats]
    scores = np.array([observed, *null])
    best = ((scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6)).max(axis=1)
    return float((best >= best[0] - 1e-3).mean())
