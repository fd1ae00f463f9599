"""Labels by sample: from a table, from CLS, or from what a Python caller passes."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from tumordask.io.cells import as_text, is_unknown
from tumordask.io.ids import match_ids, no_match
from tumordask.io.patients import tcga_barcode
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed, quoted

Labels = list[str | None]  # one for each sample of the cohort; None where it is unknown
_NO_CLASS = ("-1", "none", "unclassified", "unassigned")


def as_label(value: object) -> str | None:
    """Return the name of a class, or None for -1 and the other ways to say "unknown"."""
    text = re.sub(r"^(-?\d+)\.0$", r"\1", as_text(value).strip())
    return None if is_unknown(text) or text.casefold() in _NO_CLASS else text


def labels_by_id(
    given: Iterable[tuple[str, object]],
    samples: Sequence[str],
    source: str,
    patients: Sequence[str] = (),
) -> tuple[Labels, list[Notice]]:
    """Give each sample the label that `source` has for its id, or else for its patient's."""
    by_id = _one_label_each(given, source)
    ids = list(by_id)
    match = match_ids(patients or samples, ids)
    if ids and (match.positions < 0).all():
        raise no_match(source, ids, samples)
    labels = [by_id[ids[place]] if place >= 0 else None for place in match.positions]
    notices = match.notices(source)
    # A patient's subtype is that of the tumour, not of the normal tissue beside it.
    normals = [
        row
        for row, place in enumerate(match.positions)
        if labels[row] is not None and _is_normal(samples[row]) and not _is_normal(ids[place])
    ]
    for row in normals:
        labels[row] = None
    if normals:
        notices.append(
            Notice(f"A patient's label was not given to {counted(len(normals), 'normal sample')}.")
        )
    unused = np.setdiff1d(np.arange(len(ids)), match.positions)
    if strange := [ids[place] for place in unused if by_id[ids[place]] is not None]:
        text = f"In {source}, {counted(len(strange), 'id')} matched no sample: {listed(strange)}."
        notices.append(Notice(text, warning=True))
    return labels, notices


def _is_normal(sample: str) -> bool:
    barcode = tcga_barcode(sample)
    return barcode is not None and barcode.is_normal


def _one_label_each(given: Iterable[tuple[str, object]], source: str) -> dict[str, str | None]:
    by_id: dict[str, str | None] = {}
    for name, value in given:
        label, earlier = as_label(value), by_id.get(name)
        if label and earlier and label.casefold() != earlier.casefold():
            raise InputError(
                f"In {source}, {quoted(name)} is both {quoted(earlier)} and {quoted(label)}."
            )
        by_id[name] = earlier or label
    return by_id
