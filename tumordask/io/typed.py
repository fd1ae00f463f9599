"""Gives annotations their types: numbers where all are numbers, and NaN where unknown."""

import math
import re
from contextlib import suppress

import pandas as pd

from tumordask.io.cells import is_unknown, usual_spellings
from tumordask.io.notation import find_notation

_NUMERIC_ID = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")  # a float would not give its text back
_MOST_CATEGORIES = 30  # more distinct values are names, which may differ in case alone


def as_annotations(columns: dict[str, list[str]], samples: list[str]) -> pd.DataFrame:
    index = pd.Index(samples, name="sample")
    typed = {name: _typed(cells, index) for name, cells in columns.items()}
    return pd.DataFrame(typed, index=index)


def _typed(cells: list[str], index: pd.Index) -> pd.Series:
    known = {cell: cell.strip() for cell in dict.fromkeys(cells) if not is_unknown(cell)}
    if not any(map(_NUMERIC_ID.fullmatch, known.values())):
        with suppress(ValueError):  # text, or numbers whose decimal mark is in doubt
            notation = find_notation(list(known.values())[:1000], ",")
            numbers = {cell: notation.number(text) for cell, text in known.items()}
            if all(map(math.isfinite, numbers.values())):
                return pd.Series([numbers.get(cell) for cell in cells], index, dtype=float)
    if len(known) <= _MOST_CATEGORIES:
        usual = usual_spellings(known[cell] for cell in cells if cell in known)
        known = {cell: usual[text] for cell, text in known.items()}
    return pd.Series([known.get(cell, math.nan) for cell in cells], index, dtype=object)
