"""Turns pairs and labels, as callers give them, into a `Prior`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tumordask.io.cells import as_text
from tumordask.io.ids import match_ids, no_match
from tumordask.io.labels import Labels, as_label, labels_by_id
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.prior import Prior
from tumordask.values.settings import MAX_CLUSTERS
from tumordask.values.wording import counted, listed, quoted


def build_prior(
    cohort: Cohort, must_link: Any = None, cannot_link: Any = None, known_labels: Any = None
) -> tuple[Prior, tuple[Notice, ...]]:
    """Check prior knowledge against a cohort.

    Parameters
    ----------
    cohort : Cohort
    must_link, cannot_link : array-like of shape (n_pairs, 2), optional
        Integers are positions, and text is sample ids.
    known_labels : sequence of length n_samples, Series or dict, optional
        -1, None and NaN mean unknown. A Series or a dict goes by id.

    Returns
    -------
    prior : Prior
        A pair that was given both ways is in it twice: a soft run overrules one of the two.
    notices : tuple of Notice
    """
    notices: list[Notice] = []
    must = _distinct_pairs(_positions(must_link, "must_link", cohort, notices))
    cannot = _distinct_pairs(_positions(cannot_link, "cannot_link", cohort, notices))
    if len(alone := cannot[cannot[:, 0] == cannot[:, 1], 0]):
        names = listed(cohort.samples[row] for row in alone)
        raise InputError(f"A cannot-link needs two samples, but pairs {names} with itself.")
    must = must[must[:, 0] != must[:, 1]]
    pairs = np.concatenate([must, cannot])
    notices += _contradictions(pairs, cohort.samples)
    codes, classes = _encoded(_labels(known_labels, cohort, notices), len(cohort.samples))
    return Prior(pairs, np.arange(len(pairs)) < len(must), codes, classes), tuple(notices)


def _positions(given: Any, name: str, cohort: Cohort, notices: list[Notice]) -> Array:
    pairs = _two_columns(() if given is None else given, name)
    if pairs.dtype.kind not in "iu":
        return _by_id([as_text(each) for each in pairs.ravel()], name, cohort, notices)
    n = len(cohort.samples)
    numbers = [str(each) for each in np.unique(pairs)] if cohort.named_samples else []
    could_be_ids = bool(numbers) and set(numbers) <= set(cohort.samples)
    if len(outside := pairs[(pairs < 0) | (pairs >= n)]):
        if could_be_ids:
            return _by_id(list(map(str, pairs.ravel())), name, cohort, notices)
        raise InputError(
            f"{name} holds the position {outside[0]}, but positions go from 0 to {n - 1}."
        )
    if could_be_ids and any(cohort.samples[int(each)] != each for each in numbers):
        text = f"The numbers in {name} were taken as positions. If they are ids, pass them as text."
        notices.append(Notice(text, warning=True))
    return pairs.astype(np.int64)


def _two_columns(given: Any, name: str) -> Array:
    """Return (p, 2) integers if every entry is a whole number, and otherwise objects."""
    if not hasattr(given, "shape") and np.iterable(given):
        given = [list(pair) if isinstance(pair, set | frozenset) else pair for pair in given]
    pairs = np.asarray(given, dtype=None if hasattr(given, "shape") else object)
    if pairs.size == 0:
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"{name} has the shape {pairs.shape}, but must have (n_pairs, 2).")
    if pairs.dtype.kind == "O":
        typed = np.array(pairs.tolist())
        pairs = typed if typed.dtype.kind in "iuf" else pairs
    whole = pairs.dtype.kind == "f" and (np.abs(pairs) < 2**53).all() and not (pairs % 1).any()
    return pairs.astype(np.int64) if whole else pairs


def _by_id(ids: list[str], name: str, cohort: Cohort, notices: list[Notice]) -> Array:
    if not cohort.named_samples:
        raise InputError(f"{name} holds {quoted(ids[0])}, but X has no ids: give whole positions.")
    match = match_ids(ids, cohort.samples, distinct=False)
    if (match.positions < 0).all():
        raise no_match(name, ids, cohort.samples)
    if strange := dict.fromkeys(ids[place] for place in np.flatnonzero(match.positions < 0)):
        raise InputError(
            f"In {name}, {counted(len(strange), 'id')} matched no sample: {listed(strange)}."
        )
    notices += match.notices(name)
    return match.positions.reshape(-1, 2)


def _pair_codes(pairs: Array) -> Array:
    return pairs[:, 0] << 32 | pairs[:, 1]


def _distinct_pairs(pairs: Array) -> Array:
    """Sort the pairs, so that the order in which they were written changes no result."""
    ordered = np.sort(pairs, axis=1)
    return ordered[np.unique(_pair_codes(ordered), return_index=True)[1]]


def _contradictions(pairs: Array, samples: list[str]) -> list[Notice]:
    _, first, counts = np.unique(_pair_codes(pairs), return_index=True, return_counts=True)
    both = [f"{samples[a]} & {samples[b]}" for a, b in pairs[first[counts > 1]]]
    text = f"Given both as must-link and as cannot-link: {listed(both)}."
    return [Notice(text, warning=True)] if both else []


def _labels(given: Any, cohort: Cohort, notices: list[Notice]) -> Labels | None:
    if given is None:
        return None
    n = len(cohort.samples)
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    if isinstance(given, Mapping) or (isinstance(given, pd.Series) and _goes_by_id(given, cohort)):
        items = ((as_text(key), value) for key, value in given.items())
        labels, found = labels_by_id(items, cohort.samples, "known_labels")
        notices += found
        return labels
    values = np.asarray(given, dtype=object)
    if values.shape != (n,):
        raise InputError(
            f"known_labels has the shape {values.shape}, but needs one entry for each of the "
            f"{n:,} samples, with -1 or None where unknown; or pass a dict by id."
        )
    names = {value: as_label(value) for value in set(values)}
    return [names[value] for value in values]


def _goes_by_id(series: pd.Series, cohort: Cohort) -> bool:
    n = len(cohort.samples)
    if series.index.equals(pd.RangeIndex(n)):
        return set(map(str, range(n))) == set(cohort.samples)
    if len(series) == n and not cohort.named_samples:
        raise InputError(
            "known_labels is a Series with an index of its own, but X has no ids to match it by. "
            "Pass known_labels.to_numpy() if it is in the order of X, or give X the same index."
        )
    return True


def _encoded(labels: Labels | None, n_samples: int) -> tuple[Array, tuple[str, ...]]:
    classes = sorted({label for label in labels or () if label is not None}, key=_class_order)
    if len(classes) > MAX_CLUSTERS:
        raise InputError(
            f"The labels have {len(classes):,} classes, but the limit is {MAX_CLUSTERS}: "
            f"{listed(classes)}. Is that the right column?"
        )
    code: dict[str | None, int] = {name: index for index, name in enumerate(classes)}
    codes = [code.get(label, -1) for label in labels] if labels else [-1] * n_samples
    return np.array(codes, np.int64), tuple(classes)


def _class_order(name: str) -> tuple[bool, int, str, str]:
    """Put numbers first and in their order, 2 before 10."""
    return not name.isdecimal(), len(name) * name.isdecimal(), name.casefold(), name
