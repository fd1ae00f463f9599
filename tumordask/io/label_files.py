"""Known classes from files: tables, CLS, or a column of the annotations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tumordask.io.cells import folded, spelling_key, usual_spellings
from tumordask.io.files import Lines, format_suffix, open_text
from tumordask.io.formats.gct import read_cls
from tumordask.io.headings import heads_rows
from tumordask.io.labels import Labels, as_label, labels_by_id
from tumordask.io.sample_tables import SampleTable, column_named, join_key
from tumordask.io.tables import is_numbering
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed, quoted

_LABEL_HEADINGS = (("label", "labels"), ("class", "subtype", "cluster"))  # in order of preference


@dataclass(frozen=True)
class ClassList:
    """The classes of a CLS file, which has no ids."""

    path: Path
    classes: list[str]
    notices: list[Notice]


def load_labels(path: Path) -> SampleTable | ClassList:
    if format_suffix(path) != ".cls":
        return SampleTable.read(path)
    with open_text(path) as text:
        return ClassList(path, *read_cls(Lines(text)))


def labels_of(
    sources: Sequence[SampleTable | ClassList], column: str | None, cohort: Cohort
) -> tuple[Labels, list[Notice]]:
    """Join the labels of the sources; without any, take the annotation `column`."""
    notices: list[Notice] = []
    labels: Labels = [None] * len(cohort.samples)
    if column is not None and not sources:
        name = column_named(column, list(cohort.annotations), "the annotations")
        labels = list(map(as_label, cohort.annotations[name]))
        if not any(labels):
            raise InputError(f"The annotation {quoted(name)} is unknown for every sample.")
    for source in sources:
        if isinstance(source, ClassList):
            found = _by_position(source, cohort, notices)
        else:
            found = _by_id(source, column, cohort, notices)
        notices += _corrections(labels, found, source.path.name, cohort.samples)
        labels = [new or old for old, new in zip(labels, found, strict=True)]
    return _one_spelling(labels, notices), notices


def _by_position(source: ClassList, cohort: Cohort, notices: list[Notice]) -> Labels:
    if len(source.classes) != len(cohort.samples):
        raise InputError(
            f"{source.path.name} is matched by position, but has "
            f"{counted(len(source.classes), 'label')} for {counted(len(cohort.samples), 'sample')}."
        )
    notices.append(Notice(f"{source.path.name} has no ids, and was matched by position."))
    notices += source.notices
    return list(map(as_label, source.classes))


def _by_id(
    source: SampleTable, column: str | None, cohort: Cohort, notices: list[Notice]
) -> Labels:
    table, name = source.with_names(cohort.samples), source.path.name
    key, patients = join_key(table, name, cohort.samples, cohort.annotations)
    column = column_named(column, list(table), name) if column else _label_column(table, key, name)
    _check_classes(table[column].tolist(), cohort.samples, name)
    labels, found = labels_by_id(
        zip(table[key], table[column], strict=True), cohort.samples, name, patients
    )
    notices += found
    if blank := sum(as_label(cell) is None for cell in table[column]):
        text = f"Skipped {counted(blank, 'row')} of {name} with a blank or unknown label."
        notices.append(Notice(text, warning=blank == len(table)))
    if {*labels} - {None} <= {"1", "+1"} and (table[column] == "-1").any():
        text = f"In {name}, -1 was read as unknown. If it is the second class, rename it."
        notices.append(Notice(text, warning=True))
    return labels


def _check_classes(cells: list[str], samples: list[str], source: str) -> None:
    """Refuse a file of pairs, or one with a column of samples for each class."""
    ids = sorted(cell for cell in set(cells).intersection(samples) if not cell.isdecimal())
    if len(ids) > 1 and 2 * len(ids) > len(set(cells)):
        raise InputError(
            f"The labels of {source} are ids of samples: {listed(ids, 3)}. It needs the columns "
            "sample and label. Pairs go to --constraints."
        )


def _label_column(table: pd.DataFrame, key: str, source: str) -> str:
    others = [name for name in table if name != key]
    if len(others) > 1:  # row numbers and further ids are no labels
        others = [
            name
            for name in others
            if not (table[name].is_unique and (heads_rows(name) or name == "column 1"))
            and not is_numbering(table[name])
        ]
    for headings in _LABEL_HEADINGS:
        if named := [name for name in others if folded(name) in headings]:
            others = named
            break
    if not others:
        raise InputError(f"{source} needs two columns, the sample and its label, but has one.")
    if len(others) > 1:
        raise InputError(
            f"{source} has several columns that could hold the labels: {listed(others, 20)}. "
            "Choose one with --label-column."
        )
    return str(others[0])


def _corrections(earlier: Labels, later: Labels, source: str, samples: list[str]) -> list[Notice]:
    changed = [
        sample
        for sample, old, new in zip(samples, earlier, later, strict=True)
        if old and new and spelling_key(old) != spelling_key(new)
    ]
    text = f"{source} replaces the earlier label of {listed(changed)}."
    return [Notice(text, warning=True)] if changed else []


def _one_spelling(labels: Labels, notices: list[Notice]) -> Labels:
    usual = usual_spellings(filter(None, labels))
    if merged := [name for name in usual if usual[name] != name]:
        text = f"Taken as other spellings of a class: {listed(merged)}."
        notices.append(Notice(text, warning=True))
    return [label and usual[label] for label in labels]


def repeats_labels(column: pd.Series, labels: list[str]) -> bool:
    """Whether an annotation is the known labels again, give or take a few corrections."""
    cells = (spelling_key(as_label(cell) or "") for cell in column)
    agreeing = sum(cell == spelling_key(label) for cell, label in zip(cells, labels, strict=True))
    return agreeing > 0.8 * len(labels)
