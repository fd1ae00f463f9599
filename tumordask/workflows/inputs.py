"""Reads everything that one run is given, and checks the files against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tumordask.io.annotations import attach_tables, load_tables
from tumordask.io.constraints import PairTable, pairs_of
from tumordask.io.expression import read_cohort
from tumordask.io.label_files import ClassList, labels_of, load_labels, repeats_labels
from tumordask.io.sample_tables import SampleTable
from tumordask.pipeline.knowledge import build_prior
from tumordask.pipeline.samples import choose_samples, sample_notices
from tumordask.values.cohort import Cohort
from tumordask.values.notice import Notice
from tumordask.values.prior import Prior
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Inputs:
    cohort: Cohort  # the chosen samples; its notices tell all that was understood
    prior: Prior
    prior_columns: tuple[str, ...]  # the annotations that hold the known labels
    shape_as_read: tuple[int, int]  # before any sample was left out


def load_inputs(expression: Path, reading: Reading) -> Inputs:
    """Read an expression file with its labels, pairs and annotations, and choose its samples."""
    # The small files come first: a fault in them shows at once, and their ids tell the orientation.
    labels = list(map(load_labels, reading.labels))
    pairs = list(map(PairTable.read, reading.constraints))
    clinical = load_tables(reading.annotations)
    tables = [*clinical, *(source for source in labels if isinstance(source, SampleTable))]
    ids = [name for t in tables for name in t.possible_ids] + [
        name for t in pairs for name in t.ids
    ]
    cohort = read_cohort(expression, reading, ids, [])
    shape = cohort.shape
    size = Notice(f"Read {counted(shape[0], 'sample')} and {counted(shape[1], 'gene')}.")
    annotations, notices = attach_tables(clinical, cohort.samples, cohort.annotations)
    cohort = replace(cohort, annotations=annotations, notices=(size, *cohort.notices, *notices))
    cohort, prior = _with_prior(cohort, labels, pairs, reading)
    cohort = _with_further_columns(cohort, labels)
    cohort, prior = _chosen(cohort, prior, reading)
    cohort = cohort.noting(*_summary(prior), *sample_notices(cohort))
    return Inputs(cohort, prior, _prior_columns(cohort, prior), shape)


def _with_prior(
    cohort: Cohort,
    label_sources: Sequence[SampleTable | ClassList],
    pair_tables: Sequence[PairTable],
    reading: Reading,
) -> tuple[Cohort, Prior]:
    labels, on_labels = labels_of(label_sources, reading.label_column, cohort)
    must, cannot, on_pairs = pairs_of(pair_tables, cohort.samples, reading.skip_unknown_pairs)
    prior, on_prior = build_prior(replace(cohort, named_samples=False), must, cannot, labels)
    return cohort.noting(*on_labels, *on_pairs, *on_prior), prior


def _with_further_columns(cohort: Cohort, sources: Sequence[SampleTable | ClassList]) -> Cohort:
    """Take a wide table of labels for a clinical table too, if it is about the whole cohort."""
    tables = [
        source
        for source in sources
        if isinstance(source, SampleTable)
        and source.cells.shape[1] > 2
        and len(source.cells) > 0.9 * len(cohort.samples)
    ]
    annotations, _ = attach_tables(tables, cohort.samples, cohort.annotations)
    added = annotations.columns[cohort.annotations.shape[1] :]
    notice = Notice(f"The columns of the labels also serve as annotations: {listed(added)}.")
    return replace(cohort, annotations=annotations).noting(notice) if len(added) else cohort


def _chosen(cohort: Cohort, prior: Prior, reading: Reading) -> tuple[Cohort, Prior]:
    rows, notices = choose_samples(cohort, reading.keep_samples, reading.drop_samples)
    if len(rows) == len(cohort.samples):
        return cohort.noting(*notices), prior
    kept = prior.restricted_to(rows)
    n_labels = int((prior.labels >= 0).sum() - (kept.labels >= 0).sum())
    n_pairs = len(prior.pairs) - len(kept.pairs)
    if n_labels or n_pairs:
        lost = f"{counted(n_labels, 'label')} and {counted(n_pairs, 'pair')}"
        notices.append(Notice(f"With those samples went {lost}."))
    return cohort.restricted_to(rows).noting(*notices), kept


def _summary(prior: Prior) -> list[Notice]:
    texts = []
    if prior.has_labels:
        sizes = np.bincount(prior.labels[prior.labels >= 0])
        classes = ", ".join(f"{quoted(c)} {n:,}" for c, n in zip(prior.classes, sizes, strict=True))
        texts.append(f"Known labels for {counted(int(sizes.sum()), 'sample')}: {classes}.")
    if prior.has_pairs:
        must, cannot = int(prior.same.sum()), int((~prior.same).sum())
        texts.append(
            f"Known pairs: {counted(must, 'must-link')}, {counted(cannot, 'cannot-link')}."
        )
    return list(map(Notice, texts))


def _prior_columns(cohort: Cohort, prior: Prior) -> tuple[str, ...]:
    """Find the annotations that repeat the known labels, under whatever name they came."""
    rows = np.flatnonzero(prior.labels >= 0)
    labels = [prior.classes[label] for label in prior.labels[rows]]
    return tuple(
        name
        for name, column in cohort.annotations.items()
        if repeats_labels(column.iloc[rows], labels)
    )
