"""Annotations against the clusters, and the warnings that follow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.report.planted import clinical, planted
from tumordask.analysis.associations import PRIOR
from tumordask.analysis.findings import Findings
from tumordask.analysis.roles import confounding_role
from tumordask.values.reporting import Reporting


def findings_of(annotate, n=150, k=3, **options):
    return Findings(planted(n, k, 20, annotate), Reporting(**options))


def warnings_of(findings):
    return " ".join(each.text for each in findings.notices if each.warning)


def test_text_columns_give_the_p_values_of_their_typed_originals():
    findings = findings_of(lambda classes: clinical(classes).astype(str))
    labels = findings.result.clustering.labels
    typed, table = clinical(labels), findings.associations.set_index("annotation")
    ages = [group for _, group in typed["age"].groupby(labels)]
    assert table.at["age", "p"] == pytest.approx(stats.kruskal(*ages).pvalue)
    for name in ("grade", "sex", "batch"):
        assert table.at[name, "p"] == pytest.approx(
            stats.chi2_contingency(pd.crosstab(labels, typed[name])).pvalue
        )
    tested = table.dropna(subset="p")
    np.testing.assert_allclose(tested["q"], multipletests(tested["p"], method="fdr_bh")[1])
    assert list(tested.index[tested["q"] < 0.05]) == ["grade"]
    assert table.at["OS_MONTHS", "not_tested"] == "a survival outcome"
    assert not warnings_of(findings)


def test_a_sparse_table_gets_nearly_the_exact_p_value():
    def annotate(classes):
        mutated = (classes == 1) & (np.cumsum(classes == 1) <= 4)
        return pd.DataFrame({"TP53": np.where(mutated, "mutant", "wild type")})

    findings = findings_of(annotate, n=21, k=2)
    counts = pd.crosstab(
        findings.result.clustering.labels, findings.result.annotations["TP53"].to_numpy()
    )
    assert findings.associations["p"][0] == pytest.approx(
        stats.fisher_exact(counts).pvalue, rel=0.5
    )


def test_noise_is_significant_no_more_often_than_it_should_be():
    def noise(classes):
        rng, n = np.random.default_rng(1), len(classes)
        rare = {
            f"g{index}": rng.choice(list("abcd"), n, p=[0.8, 0.1, 0.05, 0.05])
            for index in range(60)
        }
        return pd.DataFrame(rare | {f"m{index}": rng.lognormal(size=n) for index in range(40)})

    table = findings_of(noise, n=60).associations
    assert 1 <= (table["p"] < 0.05).sum() <= 10
    assert table["q"].min() > 0.05


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("BatchID", "batch"),
        ("tissue_source_site", "site"),
        ("Gender", "sex"),
        ("SAMPLE_TYPE", "tissue type"),
        ("ABSOLUTE.purity", "tumour purity"),
        ("nCount_RNA", "sequencing depth"),
        ("lib.size", "sequencing depth"),
    ],
)
def test_clusters_that_follow_a_confounder_are_warned_of(name, role):
    def annotate(classes):
        spread = np.random.default_rng(0).random(len(classes)) * (
            " " in role and role != "tissue type"
        )
        return pd.DataFrame({name: (classes == 1) + spread})

    findings = findings_of(annotate)
    assert f"follow {role}," in warnings_of(findings)
    assert "cluster 2 has" in warnings_of(findings)
    (unchecked,) = (each.text for each in findings.notices if "could not be checked" in each.text)
    assert role not in unchecked
    assert unchecked.count(",") == 4


@pytest.mark.parametrize(
    "name", ["platelet_count", "depth_of_invasion", "histological_type", "percent"]
)
def test_lookalike_names_are_no_confounders(name):
    assert confounding_role(name) is None


def test_a_strong_link_in_too_few_samples_is_not_cleared():
    findings = findings_of(lambda classes: pd.DataFrame({"batch": classes}), n=5, k=2)
    assert (findings.confounders[0].role, findings.confounders[0].answer) == ("batch", "unclear")


def test_one_small_cluster_that_is_a_batch_is_not_lost_among_the_others():
    def annotate(classes):
        return pd.DataFrame({"batch": np.where(classes == 14, 99, np.arange(len(classes)) % 20)})

    findings = findings_of(annotate, n=1500, k=15)
    assert findings.associations["effect"][0] < 0.3
    assert "cluster 15 has 100% '99'" in warnings_of(findings)


def test_named_confounders_measured_depth_barcodes_and_sex_genes_are_checked():
    result = planted(120, 2, 20, lambda classes: pd.DataFrame({"operator": classes}))
    labels, values = result.clustering.labels, result.prepared.values.copy()
    values[:, :2] += 20 * labels[:, None]
    prepared = replace(
        result.prepared,
        values=values,
        genes=["RPS4Y1", "DDX3Y|8653", *result.prepared.genes[2:]],
        library_sizes=1e6 * (1 + labels) + np.arange(120),
    )
    samples = [f"TCGA-A1-{row:04}-{label}1A-11R-A00{label}-07" for row, label in enumerate(labels)]
    findings = Findings(
        replace(result, prepared=prepared, samples=samples), Reporting(confounders=("operator",))
    )
    followed = {each.role for each in findings.confounders if each.answer == "yes"}
    assert followed == {"a named confounder", "sequencing depth", "batch", "tissue type", "sex"}


def test_prior_columns_and_copies_of_the_labels_are_marked_and_not_tested():
    def annotate(classes):
        return pd.DataFrame(
            {"given": classes, "copy": np.array(["A", "B"])[classes], "batch": classes}
        )

    result = planted(60, 2, 20, annotate)
    prior = replace(result.prior, labels=result.clustering.labels, classes=("a", "b"))
    table = Findings(
        replace(result, prior=prior, prior_columns=("given",)), Reporting()
    ).associations
    assert dict(zip(table["annotation"], table["not_tested"], strict=True)) == {
        "batch": "",
        "given": PRIOR,
        "copy": PRIOR,
    }
    assert table["p"].count() == 1


def test_a_trait_of_the_patient_counts_once_and_ids_are_not_tested():
    def annotate(classes):
        patients = np.arange(len(classes)) // 3
        return pd.DataFrame(
            {
                "patient": patients,
                "age": patients + 30,
                "rin": classes,
                "vial": [f"v{row}" for row in range(150)],
            }
        )

    table = findings_of(annotate).associations.set_index("annotation")
    assert table.loc[["age", "rin"], "samples"].tolist() == [50, 150]
    assert table.at["vial", "not_tested"] == "150 different values in 150 samples"
