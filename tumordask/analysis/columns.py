"""Annotation columns, which may arrive as text, read as numbers or as groups."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
import pandas as pd

from tumordask.io import cells
from tumordask.values.errors import InputError

_STRAY_TEXT = 0.1  # the share of cells such as ">89" that a column of measurements may hold


def words_of(name: str) -> list[str]:
    """Split a column's name at punctuation and at camel case, in lower case."""
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_column(names: Iterable[str], wanted: str, option: str) -> str:
    """Return the name that `wanted` means, in any letter case, or refuse it."""
    names = [str(name) for name in names]
    matches = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if wanted in names or len(matches) == 1:
        return wanted if wanted in names else matches[0]
    if not names:
        raise InputError(f"{option} names {wanted!r}, but there are no annotations.")
    closest = ", ".join(get_close_matches(wanted, names, n=10, cutoff=0))
    raise InputError(f"{option} names {wanted!r}, which is no annotation. The closest: {closest}.")


def as_text(column: pd.Series) -> pd.Series:
    """Return the cells as text without stray spaces, and None where they are unknown."""
    codes, distinct = pd.factorize(column.astype(object).map(cells.as_text, na_action="ignore"))
    texts = [re.sub(r"^(-?\d+)\.0$", r"\1", text.strip()) for text in distinct]
    known = [None if cells.is_unknown(text) else text for text in texts]
    return pd.Series(np.array([*known, None], object)[codes], column.index, object, column.name)


def as_numbers(text: pd.Series) -> pd.Series:
    """Return the finite numbers in a column of text, and NaN elsewhere."""
    known = text.dropna()
    # "12,5" has a decimal comma; "1,250" alone could be either, and stays unread.
    if known.str.fullmatch(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))").any():
        text = text.str.replace(",", ".")
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def as_typed(text: pd.Series, *, categorical: bool = False) -> pd.Series:
    """Return a column of text as floats where it holds measurements, and else as categories."""
    if not categorical:
        numbers = as_numbers(text)
        stray, distinct = text.count() - numbers.count(), numbers.nunique()
        if distinct > 2 and stray <= (distinct > 10) * _STRAY_TEXT * text.count():
            return numbers
    return _as_groups(text)


def holds_groups(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _as_groups(text: pd.Series) -> pd.Series:
    """Make categories in natural order. `Male` and `male` are one, under the first spelling."""
    spellings: dict[str, str] = {}
    merged = {each: spellings.setdefault(each.casefold(), each) for each in text.dropna().unique()}
    levels = sorted(spellings.values(), key=_natural_key)
    return text.map(merged).astype(pd.CategoricalDtype(pd.Index(levels, dtype=object)))


def _natural_key(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
