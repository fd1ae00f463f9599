"""How a member gets its genes."""

from dataclasses import dataclass

import numpy as np

from tumordask.kernels.criteria import relevance, select_features, tertiles
from tumordask.values.arrays import Array

_MAX_ROWS = 500  # enough for tables of three levels by k classes
_ROW_SHARE, _GENE_SHARE = 0.8, 0.3  # what each member sees, so that members differ
_FEWEST_GENES = 8


def random_half(genes: Array, rng: np.random.Generator) -> Array:
    """Return half of `genes`, but never a handful only."""
    return rng.permutation(genes)[: max(len(genes) // 2, _FEWEST_GENES)]


def some_rows(n_samples: int, most: int, rng: np.random.Generator) -> Array | slice:
    """Return an index to at most `most` random samples, in order."""
    return slice(None) if n_samples <= most else np.sort(rng.choice(n_samples, most, replace=False))


@dataclass(frozen=True, eq=False)
class GenePicker:
    """Picks genes that tell the clusters of a pilot apart."""

    codes: Array  # (rows, m) tertiles
    pilot: Array  # (rows,)

    @classmethod
    def against(cls, values: Array, pilot: Array, rng: np.random.Generator) -> GenePicker:
        rows = some_rows(len(values), _MAX_ROWS, rng)
        return cls(tertiles(values[rows]), pilot[rows])

    def pick(self, criterion: str, count: int, rng: np.random.Generator) -> Array:
        """Return up to `count` genes, picked among the most relevant of a random pool."""
        n, m = self.codes.shape
        rows = rng.permutation(n)[: int(np.ceil(_ROW_SHARE * n))]
        pool = rng.permutation(m)[
            : max(int(_GENE_SHARE * m), min(2 * count, m // 2), _FEWEST_GENES)
        ]
        codes, pilot = self.codes.take(rows, axis=0).take(pool, axis=1), self.pilot[rows]
        best = np.argsort(-relevance(codes, pilot), kind="stable")[: 2 * count]
        count = min(count, max(len(best) // 2, _FEWEST_GENES))
        return pool[best[select_features(codes.take(best, axis=1), pilot, count, criterion)]]
