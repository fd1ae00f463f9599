"""Chooses samples by their annotations, and points out those that are not independent tumours."""

import operator
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tumordask.io.cells import as_text, is_unknown
from tumordask.io.patients import patients_of, tcga_barcode
from tumordask.io.sample_tables import column_named
from tumordask.kernels.twins import find_twins
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed, quoted

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def choose_samples(
    cohort: Cohort, keep: Sequence[str], drop: Sequence[str]
) -> tuple[Array, list[Notice]]:
    """Return the rows that meet every choice in `keep` and none in `drop`, such as "sex=F"."""
    chosen, notices = np.ones(len(cohort.samples), bool), []
    for choice, wanted in [*((each, True) for each in keep), *((each, False) for each in drop)]:
        before = int(chosen.sum())
        chosen &= _matching(choice, _choosable(cohort)) == wanted
        left, verb = int(chosen.sum()), "Keeping" if wanted else "Dropping"
        if not left:
            raise InputError(f"{verb} {quoted(choice)} leaves none of {counted(before, 'sample')}.")
        text = (
            f"{verb} {quoted(choice)} left out {counted(before - left, 'sample')}; {left:,} remain."
        )
        notices.append(Notice(text))
    return np.flatnonzero(chosen), notices


def sample_notices(cohort: Cohort) -> list[Notice]:
    """Warn of normal tissue among tumours, of repeated patients, and of near-identical profiles."""
    texts = (_normal_tissue(cohort), _repeated_patients(cohort), _twins(cohort))
    return [Notice(text, warning=True) for text in texts if text]


def _tissue(sample: str) -> str | None:
    barcode = tcga_barcode(sample)
    if barcode is None or barcode.tissue is None:
        return None
    return "tumour" if barcode.tissue < 10 else "normal" if barcode.is_normal else "control"


def _choosable(cohort: Cohort) -> pd.DataFrame:
    """Return the annotations, with the ids and what TCGA barcodes say of the tissue."""
    derived: dict[str, Sequence[str | None]] = {"sample": cohort.samples}
    if any(tissues := list(map(_tissue, cohort.samples))):
        derived["tcga_tissue"] = tissues
    return cohort.annotations.assign(
        **{k: v for k, v in derived.items() if k not in cohort.annotations}
    )


def _spelling(value: object) -> str:
    text = as_text(value).strip().casefold().replace("tumor", "tumour")
    return "unknown" if is_unknown(value) else text


def _matching(choice: str, table: pd.DataFrame) -> Array:
    parts = re.fullmatch(r"([^=<>!]+)(=|[<>]=?)(.*)", choice)
    if parts is None:
        raise InputError(f"{quoted(choice)} must look like NAME=VALUE, NAME=A,B or NAME>=NUMBER.")
    column = table[column_named(parts[1].strip(), list(table), "the annotations")]
    if parts[2] != "=":
        return _compared(choice, column, parts[2], parts[3])
    cells = list(map(_spelling, column))
    values = [parts[3]] if _spelling(parts[3]) in cells else parts[3].split(",")
    if absent := [value for value in values if _spelling(value) not in cells]:
        present = listed(map(as_text, column.value_counts().index), 12) or "all unknown"
        raise InputError(
            f"No sample has {quoted(column.name)} equal to {listed(absent)}. "
            f"Its values are {present}."
        )
    return np.isin(cells, list(map(_spelling, values)))


def _compared(choice: str, column: pd.Series, sign: str, bound: str) -> Array:
    try:
        matching = _COMPARISONS[sign](column.to_numpy(float, na_value=np.nan), float(bound))
    except ValueError as error:
        raise InputError(f"{quoted(choice)} compares what is not a number ({error}).") from error
    if not matching.any():
        raise InputError(
            f"No sample has {quoted(choice)}: the values go from {column.min()} to {column.max()}."
        )
    return np.asarray(matching)


def _normal_tissue(cohort: Cohort) -> str | None:
    tissues = Counter(map(_tissue, cohort.samples))
    if not (tissues["normal"] and tissues["tumour"]):
        return None
    return (
        f"The TCGA barcodes mix {counted(tissues['normal'], 'normal sample')} with "
        f"{counted(tissues['tumour'], 'tumour')}, and normal tissue tends to cluster apart. "
        "To cluster the tumours alone, pass --keep-samples tcga_tissue=tumour."
    )


def _repeated_patients(cohort: Cohort) -> str | None:
    counts = Counter(patients_of(cohort.samples, cohort.annotations))
    repeated = [patient for patient, count in counts.items() if count > 1]
    text = (
        f"There are several samples of {counted(len(repeated), 'patient')}: {listed(repeated, 10)}."
    )
    return text if repeated else None


def _twins(cohort: Cohort) -> str | None:
    pairs = [
        f"{quoted(cohort.samples[a])} & {quoted(cohort.samples[b])}"
        for a, b in find_twins(cohort.values)
    ]
    rest = f" and {len(pairs) - 10:,} more" if len(pairs) > 10 else ""
    text = f"Near-identical profiles, perhaps one sample twice, in {counted(len(pairs), 'pair')}: "
    return f"{text}{', '.join(pairs[:10])}{rest}." if pairs else None
