"""A code for missing is read as missing, and a measurement that resembles one is kept."""

import numpy as np
import pytest

from tests.reading.writers import FRAME, assert_holds, said, write_csv, write_transposed
from tumordask import read_expression

LOGS = np.log2(FRAME).round(2)
GAPS = np.eye(*FRAME.shape, dtype=bool)


@pytest.mark.parametrize("write", [write_csv, write_transposed])
@pytest.mark.parametrize(
    ("frame", "code"),
    [(LOGS, -999), (LOGS - 7, -99.9), (LOGS, 99), (LOGS, 9999), (FRAME.round(), -9999)],
)
def test_a_code_is_missing(frame, code, write, tmp_path):
    cohort = read_expression(write(frame.mask(GAPS, code), tmp_path))
    assert_holds(cohort, frame.mask(GAPS))
    assert f"Read {code} as a code for missing, in 6 cells" in said(cohort)


def test_larger_annotations_do_not_hide_a_code(tmp_path):
    frame = LOGS.mask(GAPS, 999).assign(time=np.arange(8) * 400)
    assert_holds(read_expression(write_transposed(frame, tmp_path)), LOGS.mask(GAPS))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.mask(GAPS, 999),  # not the extreme
        FRAME.clip(upper=900).mask(GAPS, 999),  # with neighbours
        (FRAME - 900).mask(GAPS, -999),  # as in MAS4's differences
        LOGS.round().mask(GAPS, 99),  # a count
    ],
)
def test_a_measurement_of_nines_is_kept(frame, tmp_path):
    assert_holds(read_expression(write_csv(frame, tmp_path)), frame)
