"""The samples as the columns of a heatmap: in order, and averaged in blocks where they are many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tumordask.report.canvas import Canvas, short
from tumordask.report.palette import look_of
from tumordask.values.arrays import Array, Matrix
from tumordask.values.result import Result

MAX_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Columns:
    pooling: sparse.csr_array  # (c, n): each row averages one block of samples
    middles: Array  # (c,) the sample in the middle of each block
    edges: Array  # (k + 1,) where the clusters start and end, from 0 to 1

    def means(self, values: Matrix) -> Array:
        """Average the rows of `values`, (n, any), by block."""
        return _pooled(self.pooling, values)

    def spans(self, start: float, length: float) -> Iterator[tuple[int, float, float]]:
        """Yield each cluster that has samples, and where it begins and ends along a side."""
        for cluster in np.flatnonzero(np.diff(self.edges)):
            begin, end = start + length * self.edges[cluster : cluster + 2]
            yield int(cluster), begin, end

    def draw_bar(self, canvas: Canvas, box: Sequence[float], names: Sequence[str]) -> None:
        """Draw the clusters' colours side by side, with each name that has room above its own."""
        left, top, width, height = box
        for cluster, begin, end in self.spans(left, width):
            middle = [top + height / 2] * 2
            canvas.stroke([begin, end], middle, color=look_of(cluster).colour, lw=72 * height)
            room = int((end - begin) / 0.065)
            if names and room >= min(len(names[cluster]), 4):
                canvas.write(
                    (begin + end) / 2, top - 0.09, short(names[cluster], room), ha="center"
                )


def columns_of(result: Result) -> Columns:
    """Order the samples by cluster, and within one from the surest call to the least sure."""
    labels, n = result.clustering.labels, len(result.clustering.labels)
    order = np.lexsort((-_closeness(result), -result.confidence.round(2), labels))
    blocks = np.arange(n) * min(n, MAX_COLUMNS) // n
    counts = np.bincount(blocks)
    pooling = sparse.csr_array(((1 / counts[blocks]).astype(np.float32), (blocks, order)))
    sizes = np.bincount(labels, minlength=len(result.cluster_names))
    edges = np.append(0, np.cumsum(sizes)) / n
    return Columns(pooling, order[np.cumsum(counts) - 1 - counts // 2], edges)


def _closeness(result: Result) -> Array:
    """Return each sample's total consensus with its own cluster."""
    labels, factor = result.clustering.labels, result.clustering.factor
    rows = np.arange(len(labels))
    members = sparse.csr_array((np.ones(len(labels), np.float32), (labels, rows)))
    return (factor @ _pooled(members, factor).T)[rows, labels]


def _pooled(pooling: sparse.csr_array, values: Matrix) -> Array:
    if not isinstance(values, np.ndarray):
        return (pooling @ values).toarray()
    # A few columns at a time, since scipy copies a matrix that is not in C order.
    return np.hstack([pooling @ values[:, at : at + 32] for at in range(0, values.shape[1], 32)])
