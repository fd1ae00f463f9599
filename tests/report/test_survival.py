"""Survival statistics against R's survival 3.5-3 and scipy.stats, and who is counted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.report.planted import clinical, planted
from tumordask.analysis.findings import Findings
from tumordask.values.reporting import Reporting

INDEX = np.arange(90)
CLUSTER = INDEX % 3
TABLE = pd.DataFrame(
    {
        "time": 1 + (INDEX**2 * 7 + INDEX) % 61 // (CLUSTER + 1),
        "event": (INDEX % 7 > 1).astype(int),
        "age": 40 + INDEX * 13 % 37,
        "sex": np.where(INDEX % 5 < 2, "f", "m"),
    }
)


def findings_of(table, labels=CLUSTER, samples=None, **options):
    result = planted(len(table), labels.max() + 1, 5)
    samples = samples or result.samples
    result = replace(
        result,
        samples=samples,
        annotations=table.astype(str).set_axis(samples),
        clustering=replace(result.clustering, labels=labels),
    )
    return Findings(result, Reporting(**options))


def test_curves_medians_and_log_rank_equal_those_of_r():
    (found,) = findings_of(TABLE).comparisons
    assert (found.statistic, found.freedom, found.p) == pytest.approx(
        (15.6202083, 2, 4.05615808e-4)
    )
    assert found.medians.to_numpy()[:, 1:].tolist() == [[30, 21, 30], [30, 21, 20], [30, 22, 12]]
    at_ten = found.curves[found.curves["time"] <= 10].groupby("cluster").last()
    assert at_ten["survival"].tolist() == pytest.approx([0.784254808, 0.687587413, 0.556521739])
    assert at_ten["standard_error"].tolist() == pytest.approx([0.07828033, 0.08669455, 0.09204518])
    assert found.hazards.p == pytest.approx(3.47454237e-4)


def test_adjusted_hazard_ratios_equal_those_of_r():
    hazards = findings_of(TABLE, covariates=["AGE", "sex"]).comparisons[0].hazards
    fitted = hazards.table[hazards.table["note"] == ""]
    assert fitted["level"].tolist() == ["2", "3", "per unit", "f"]
    expected = [
        [2.29732204, 1.121025412, 4.70791160, 0.023084168197],
        [4.36622345, 2.024078894, 9.41855937, 0.000171545295],
        [1.00262978, 0.978447230, 1.02741000, 0.833015465536],
        [1.06541233, 0.626101478, 1.81297038, 0.815289449822],
    ]
    np.testing.assert_allclose(fitted[["hazard_ratio", "lower", "upper", "p"]], expected, rtol=1e-6)
    assert hazards.p == pytest.approx(0.000456666563)


def test_a_cluster_without_events_has_no_ratio_and_the_others_equal_those_of_r():
    hazards = findings_of(TABLE.assign(event=TABLE["event"] * (CLUSTER < 2))).comparisons[0].hazards
    assert hazards.table["note"].tolist() == ["baseline", "", "no events"]
    assert hazards.table["hazard_ratio"][1] == pytest.approx(2.28462497)
    assert hazards.p == pytest.approx(3.18678531e-05, rel=1e-5)


def test_another_baseline_inverts_the_ratio_and_an_unknown_one_is_warned_of():
    def ratios(**options):
        table = findings_of(TABLE, **options).comparisons[0].hazards.table
        return table.set_index("level")["hazard_ratio"]

    assert ratios(baseline_cluster="3")["1"] == pytest.approx(1 / ratios()["3"])
    notices = findings_of(TABLE, baseline_cluster="nine").notices
    assert any(each.warning and "'nine'" in each.text for each in notices)


def test_a_covariate_that_gives_a_cluster_away_leaves_no_ratio_against_a_false_baseline():
    table = (
        findings_of(TABLE.assign(arm=CLUSTER == 0), covariates=["arm"]).comparisons[0].hazards.table
    )
    assert table["note"][:3].tolist() == ["baseline", "cannot be estimated", "cannot be estimated"]


@pytest.mark.parametrize("seed", range(25))
def test_tiny_tied_cohorts_agree_with_scipy_or_give_no_test(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(5, 14)
    labels = rng.permutation(np.arange(n) % 2)
    table = pd.DataFrame({"time": rng.permutation(n) // 2, "event": rng.integers(0, 2, n)})
    for found in findings_of(table, labels).comparisons:
        groups = [
            stats.CensoredData.right_censored(part["time"], part["event"] == 0)
            for _, part in table.groupby(labels)
        ]
        with np.errstate(all="ignore"):
            assert found.p == pytest.approx(stats.logrank(*groups).pvalue, nan_ok=True)
        assert not (found.hazards.table["upper"] > 1e6).any()


def test_each_patient_counts_once_by_the_primary_tumour_and_never_by_normal_tissue():
    samples = [f"TCGA-AB-{row:04}-{kind}" for kind in ("11", "06", "01") for row in INDEX]
    labels = np.concatenate([CLUSTER[::-1], np.roll(CLUSTER, 1), CLUSTER])
    findings = findings_of(pd.concat([TABLE] * 3), labels, samples)
    assert findings.comparisons[0].patients["sample"].tolist() == samples[180:]
    assert findings.comparisons[0].statistic == pytest.approx(15.6202083)
    assert any("90 of normal tissue; 90 whose patient" in each.text for each in findings.notices)


@pytest.mark.parametrize(
    ("column", "options"), [("PATIENT_ID", {}), ("who", {"patient_column": "who"})]
)
def test_a_column_of_patients_removes_their_repeats(column, options):
    twice = pd.concat([TABLE.assign(**{column: INDEX})] * 2)
    (found,) = findings_of(twice, np.tile(CLUSTER, 2), **options).comparisons
    assert found.statistic == pytest.approx(15.6202083)


def test_patients_with_a_label_or_in_a_pair_are_left_out_of_the_second_comparison():
    result = planted(annotate=clinical)
    labels = np.where(INDEX < 10, 0, -1)
    prior = replace(
        result.prior,
        labels=labels,
        classes=("1",),
        pairs=np.array([[10, 11]]),
        same=np.array([True]),
    )
    everyone, unguided = Findings(replace(result, prior=prior), Reporting()).comparisons
    assert len(everyone.patients) == 90
    assert unguided.patients["sample"].tolist() == result.samples[12:]


def test_times_that_only_the_dead_have_are_warned_of():
    notices = findings_of(TABLE.assign(time=TABLE["time"].where(TABLE["event"] == 1))).notices
    assert any(each.warning and "biased" in each.text for each in notices)
