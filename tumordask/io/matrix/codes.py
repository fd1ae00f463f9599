"""Numbers that stand for a missing value, as -999 does in exports of SPSS and SAS."""

from dataclasses import replace

import numpy as np

from tumordask.io.matrix.grid import Grid, has_fractions
from tumordask.values.wording import counted

_CODES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 99999, 999999], np.float32)
_GAP = 3  # a measured extreme has neighbours; at this gap, 99 stands clear of all logarithms


def with_codes_missing(grid: Grid) -> Grid:
    """Take an extreme made of nines as missing, if no other value comes near it."""
    for extreme, sign in ((np.fmin, -1), (np.fmax, 1)):
        code = extreme.reduce(grid.values, axis=None, initial=0)
        if sign * code not in _CODES:
            continue
        if code > 0 and not has_fractions(grid.values):
            continue  # among counts, it can be one
        coded = grid.values == code
        values = np.where(coded, np.float32("nan"), grid.values)
        if abs(extreme.reduce(values, axis=None, initial=0)) * _GAP < abs(code):
            text = (
                f"Read {code:g} as a code for missing, in {counted(int(coded.sum()), 'cell')}: "
                "no other value comes near it."
            )
            grid = replace(grid, values=values).noting(text, warning=True)
    return grid
