"""Greedy feature selection by eight information criteria. It serves genes and solutions alike."""

import numpy as np

from tumordask.kernels.compiled import compiled
from tumordask.values.arrays import Array
from tumordask.values.settings import CRITERIA

_MIM, _MIFS, _MRMR, _JMI, _DISR, _CIFE, _ICAP, _CONDRED = range(len(CRITERIA))


def tertiles(values: Array) -> Array:
    """Code each column of (n, d) `values` as low, middle or high. Equal values share a code."""
    ordered = np.sort(values.T.copy(), axis=1)
    low, high = ordered[:, [(len(values) - 1) // 3, (2 * len(values) - 1) // 3]].T.copy()
    # Where the top value fills both cuts, what lies below it must still differ from it.
    above_low = np.where(low == ordered[:, -1], values >= low, values > low)
    return above_low.astype(np.uint8) + (values > high)


def relevance(codes: Array, target: Array) -> Array:
    """Return the mutual information, in nats, of each column of (n, d) `codes` with `target`."""
    table = _Table(codes, target)
    return table.relevance


def joint_entropies(codes: Array) -> Array:
    """Return the (d, d) joint entropies, in nats, of the columns of (n, d) `codes`."""
    table = _Table(codes, np.zeros(len(codes), np.int64))
    joint, unused = np.zeros((2, codes.shape[1], codes.shape[1]))
    for column, *sums in zip(table.codes.T.copy(), joint, unused, strict=True):
        _entropies(table.codes, table.levels, column, table.target, table.xlogx, *sums)
    return joint


def select_features(
    codes: Array, target: Array, count: int, criterion: str, first: int | None = None
) -> Array:
    """Return the positions of `count` columns of `codes`, in the order in which they were picked.

    `codes` is (n, d) and `target` (n,), both of integers in 0..255. The first pick is the most
    relevant column unless `first` is given.
    """
    table = _Table(codes, target)
    picked = np.empty(min(count, codes.shape[1]), np.int64)
    picked[0] = table.relevance.argmax() if first is None else first
    known = (table.h_x, table.h_xy, table.h_y)
    _pick(
        table.codes,
        table.levels,
        table.target,
        table.xlogx,
        *known,
        CRITERIA.index(criterion),
        picked,
    )
    return picked


class _Table:
    """Samples sorted by target, with the entropies that every criterion needs."""

    def __init__(self, codes: Array, target: Array) -> None:
        order = np.argsort(target, kind="stable")
        self.codes = np.ascontiguousarray(codes[order], np.uint8)
        self.target = target[order].astype(np.int64)
        self.levels = int(self.codes.max()) + 1
        shares = np.arange(len(target) + 1) / len(target)
        self.xlogx = -shares * np.log(np.maximum(shares, 1e-300))
        self.h_y = float(self.xlogx[np.bincount(self.target)].sum())
        self.h_x, self.h_xy = np.zeros((2, codes.shape[1]))
        nothing = np.zeros(len(target), np.uint8)
        _entropies(self.codes, self.levels, nothing, self.target, self.xlogx, self.h_x, self.h_xy)
        self.relevance = self.h_x + self.h_y - self.h_xy


@compiled
def _entropies(
    codes: Array, levels: int, z: Array, y: Array, xlogx: Array, h_xz: Array, h_xzy: Array
) -> None:
    """Add H(X, Z) and H(X, Z, Y) for every column X. Only the cells that occur are visited."""
    n, d = codes.shape
    cell, group = np.zeros((levels, d), np.uint32), np.zeros((levels, d), np.uint32)
    for z_level in range(levels):
        open_class = -1
        for i in range(n + 1):
            if i < n and z[i] != z_level:
                continue
            if open_class >= 0 and (i == n or y[i] != open_class):
                for level in range(levels):
                    for j in range(d):
                        h_xzy[j] += xlogx[cell[level, j]]
                    for j in range(d):  # apart from the look-ups, so that it vectorises
                        group[level, j] += cell[level, j]
                        cell[level, j] = 0
            if i < n:
                open_class = y[i]
                for level in range(levels):
                    code = np.uint8(level)
                    for j in range(d):
                        cell[level, j] += np.uint32(codes[i, j] == code)
        for level in range(levels if open_class >= 0 else 0):
            for j in range(d):
                h_xz[j] += xlogx[group[level, j]]
                group[level, j] = 0


@compiled
def _pick(
    codes: Array,
    levels: int,
    y: Array,
    xlogx: Array,
    h_x: Array,
    h_xy: Array,
    h_y: float,
    criterion: int,
    picked: Array,
) -> None:
    n, d = codes.shape
    total, h_xz, h_xzy, column = np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(n, np.uint8)
    if criterion == _MIFS or criterion == _MRMR:  # noqa: SIM109
        y = np.zeros(n, np.int64)  # they never condition on the target, so fewer cells will do
    for count in range(1, len(picked)):
        z, best = picked[count - 1], -np.inf
        total[z] = -np.inf
        if criterion != _MIM:
            for i in range(n):
                column[i] = codes[i, z]
            _entropies(codes, levels, column, y, xlogx, h_xz, h_xzy)
        for j in range(d):
            redundancy = h_x[j] + h_x[z] - h_xz[j]  # I(X;Z)
            conditional = h_xy[j] + h_xy[z] - h_xzy[j] - h_y  # I(X;Z|Y)
            joint = h_xz[j] + h_y - h_xzy[j]  # I(XZ;Y)
            if criterion == _MIFS or criterion == _MRMR:  # noqa: SIM109
                total[j] -= redundancy
            elif criterion == _JMI:
                total[j] += joint
            elif criterion == _DISR:
                total[j] += joint / max(h_xzy[j], 1e-12)
            elif criterion == _CIFE:
                total[j] += conditional - redundancy
            elif criterion == _ICAP:
                total[j] += min(0.0, conditional - redundancy)
            elif criterion == _CONDRED:
                total[j] += conditional
            merit = total[j] / count if criterion == _MRMR else total[j]
            if criterion != _JMI and criterion != _DISR:
                merit += h_x[j] + h_y - h_xy[j]
            if merit > best + 1e-12:  # rounding never breaks a tie
                best, picked[count] = merit, j
            h_xz[j] = h_xzy[j] = 0.0
