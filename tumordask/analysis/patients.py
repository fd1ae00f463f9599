"""Which samples share a patient, and which one of them stands for that patient."""

import re

import numpy as np
import pandas as pd

from tumordask.analysis.roles import TISSUE, confounding_role
from tumordask.io.patients import Barcode, patient_column, patients_of, tcga_barcode
from tumordask.values.arrays import Array

_TISSUES = {1: "primary tumour", 2: "recurrence", 3: "primary blood cancer", 6: "metastasis"}
_NOT_TUMOUR = (
    r"(?i)(?<!genetically )\b(?:normal|healthy|adjacent|non[- ]?tumou?r(?:al)?)\b"
    r"(?![- ]?(?:like|karyotyp|cytogen))"  # these describe tumours
)


def barcode_columns(samples: pd.Index) -> pd.DataFrame:
    """Return the site, sample type and plate that TCGA barcodes spell out, if these are such."""
    rows = {}
    for sample in samples:
        if barcode := tcga_barcode(sample):
            parts = re.split(r"[-._]", sample)
            rows[sample] = parts[1], _tissue(barcode), parts[5] if len(parts) > 5 else None
    names = [f"{part} (barcode)" for part in ("source site", "sample type", "plate")]
    table = pd.DataFrame(list(rows.values()), list(rows), names).dropna(axis=1, how="all")
    return table.reindex(samples)


def _tissue(barcode: Barcode) -> str | None:
    if barcode.tissue is None:
        return None
    return "normal" if barcode.is_normal else _TISSUES.get(barcode.tissue, f"{barcode.tissue:02}")


def patient_codes(text: pd.DataFrame, column: str | None) -> tuple[Array, str | None]:
    """Return a number for each sample's patient, and what told patients apart, if anything."""
    source = column or patient_column(text)
    stated = text[[source]].set_axis(["patient"], axis=1) if source else None
    codes, _ = pd.factorize(np.array(patients_of(list(text.index), stated), object))
    return codes, source or ("TCGA barcodes" if any(map(tcga_barcode, text.index)) else None)


def tissue_ranks(text: pd.DataFrame) -> Array:
    """Return 0 for a primary tumour, 2 for normal tissue, and 1 for all else."""
    primary, normal = np.zeros((2, len(text)), bool)
    for name in text:
        if confounding_role(name) == TISSUE:
            words = text[name].astype("string").str.replace("_", " ")
            primary |= words.str.contains("primary", case=False, na=False).to_numpy(bool)
            normal |= words.str.contains(_NOT_TUMOUR, na=False).to_numpy(bool)
    return np.where(normal, 2, np.where(primary, 0, 1))


def one_each(patients: Array, ranks: Array, usable: Array) -> Array:
    """Return the position of one usable sample of each patient: the first of the lowest rank."""
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(ranks[rows], kind="stable")]
    return np.sort(rows[np.unique(patients[rows], return_index=True)[1]])
