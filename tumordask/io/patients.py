"""Which patient a sample came from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from tumordask.io.cells import as_text, folded, is_unknown

_BARCODE = re.compile(
    r"(TCGA)[-._](\w\w)[-._]([A-Z0-9]{4})(?:[-._](\d\d)([A-Z]?)(?:[-._].*)?)?", re.IGNORECASE
)
_PATIENT_COLUMNS = (
    "patientid", "patient", "caseid", "bcrpatientbarcode", "casesubmitterid", "subjectid",
    "subject", "donorid", "donor", "participantid", "individual",
)  # fmt: skip


class Barcode(NamedTuple):
    """The parts of a TCGA barcode."""

    patient: str
    tissue: int | None  # the sample-type code: 1 to 9 tumour, 10 to 19 normal, 20 up controls
    vial: str

    @property
    def is_normal(self) -> bool:
        return self.tissue is not None and 10 <= self.tissue <= 19


def tcga_barcode(sample: str) -> Barcode | None:
    """Parse a TCGA barcode of any length, also with R's dots; None for any other id."""
    found = _BARCODE.fullmatch(sample.strip().upper())
    if found is None:
        return None
    tissue = None if found[4] is None else int(found[4])
    return Barcode("-".join(found.group(1, 2, 3)), tissue, found[5] or "")


def patient_column(annotations: pd.DataFrame) -> str | None:
    """Return the name of the annotation that identifies patients, if there is one."""
    names = {folded(name): name for name in annotations.columns}
    return next((names[key] for key in _PATIENT_COLUMNS if key in names), None)


def patients_of(samples: Sequence[str], annotations: pd.DataFrame | None = None) -> list[str]:
    """Return each sample's patient: by its TCGA barcode, else an annotation, else its own id.

    `annotations` has one row for each of `samples`, in order.
    """
    stated = [None] * len(samples)
    if annotations is not None and (column := patient_column(annotations)) is not None:
        stated = annotations[column].tolist()
    return [_patient(sample, patient) for sample, patient in zip(samples, stated, strict=True)]


def _patient(sample: str, stated: object) -> str:
    name = sample if is_unknown(stated) else as_text(stated)
    barcode = tcga_barcode(sample) or tcga_barcode(name)
    return barcode.patient if barcode else name
