"""What report.html says, and the files beside it."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.report.pages import MARKED_UP_OPTIONS, MARKUP, Page, marked_up
from tests.report.planted import clinical, planted
from tumordask.report.figures.columns import MAX_COLUMNS, columns_of
from tumordask.values.reporting import Reporting
from tumordask.values.result import KChoice
from tumordask.values.trust import Stability, Support, Trust
from tumordask.workflows.report import write_batch_index, write_report


def test_the_page_opens_with_its_conclusion_and_links_every_file(tmp_path):
    result = planted(annotate=lambda classes: clinical(classes).assign(batch=classes))
    write_report(result, tmp_path, Reporting(covariates=("age",), figure_format="pdf"))
    page = Page(tmp_path)
    opening = page.text[: page.text.index("Most raised genes")]
    assert "3 clusters in 90 samples" in opening
    assert "The clusters follow batch" in opening
    assert "The clusters differ in overall survival" in opening
    assert page.sections == [
        "consensus",
        "embedding",
        "confidence",
        "markers",
        "survival",
        "annotations",
        "methods",
    ]
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert {link for link in page.links if "/" in link} == files
    assert (tmp_path / "figures/survival.pdf").read_bytes().startswith(b"%PDF")
    assert "adjusted for age; Efron" in page.text
    assert "confidence" not in page.text.lower().replace("confidence.pdf", "")


def test_only_a_calibrated_figure_is_called_confidence(tmp_path):
    write_report(replace(planted(30), calibrated=True), tmp_path)
    assert "Mean confidence" in Page(tmp_path).text
    assert "agreement" not in Page(tmp_path).text.lower()


def test_stability_gradients_support_and_suspects_are_shown(tmp_path):
    result = planted(30)
    labels = result.clustering.labels
    given = np.where(np.arange(30) == 4, (labels + 1) % 3, labels)
    doubt = np.where(np.arange(30) == 9, 0.45, 0.01)
    result = replace(
        result,
        confidence=np.where(np.arange(30) == 20, 0.41, result.confidence),
        prior=replace(result.prior, labels=given, classes=result.cluster_names),
        trust=Trust(Support("unsupported", 0.5, "No support."), np.empty(0), doubt, labels),
        stability=Stability(np.array([0.93, 0.72, 0.31]), np.array([[1, 2]])),
    )
    write_report(result, tmp_path)
    text = Page(tmp_path).text
    opening = text[: text.index("Most raised genes")]
    for finding in ("2 of 3 clusters", "2 look like pieces", "not support it", "overruled 1 of 30"):
        assert finding in opening
    assert all(value in text for value in ("No support.", "0.93", "0.72", "0.31"))
    text = text[text.index("The least sure calls") :]
    assert text.index("S021") < text.index("S005") < text.index("S010") < text.index("S001")
    assert pd.read_csv(tmp_path / "tables/suspects.csv")["sample_a"][0] == "S005"


def test_a_cohort_without_subtypes_gets_no_markers_or_tests(tmp_path):
    choice = KChoice(1, "By a rule.", np.arange(1, 5), {"gap": np.array([np.nan, 0.1, 0.2, 0.1])})
    write_report(replace(planted(40, 1, annotate=clinical), choice=choice), tmp_path)
    page = Page(tmp_path)
    assert "No subtypes found in 40 samples" in page.text
    assert page.sections == ["choice", "embedding", "methods"]


@pytest.mark.parametrize(("n", "k", "genes"), [(3, 2, 2), (4, 4, 3), (60, 25, 30)])
def test_tiny_cohorts_and_many_clusters_with_an_empty_one_are_reported(tmp_path, n, k, genes):
    result = planted(n, k, genes, clinical)
    membership = np.pad(result.clustering.membership, ((0, 0), (0, 1)))
    result = replace(result, clustering=replace(result.clustering, membership=membership))
    stability = replace(result.stability, jaccard=np.append(result.stability.jaccard, np.nan))
    names = (*result.cluster_names, "empty")
    write_report(replace(result, cluster_names=names, stability=stability), tmp_path)
    assert pd.read_csv(tmp_path / "tables/clusters.csv")["samples"].sum() == n
    assert " nan" not in Page(tmp_path).text


def test_markup_in_names_stays_text_in_the_page_the_figures_and_the_tables(tmp_path):
    write_report(marked_up(), tmp_path, Reporting(**MARKED_UP_OPTIONS))
    page = Page(tmp_path)
    assert not page.tags & {"i", "img", "script"}
    assert all(f"{kind}{MARKUP}" in page.text for kind in "hskncgtw")
    for path in tmp_path.glob("figures/*.svg"):
        assert f"k{MARKUP}" in "".join(ElementTree.parse(path).getroot().itertext()), path
    assert pd.read_csv(tmp_path / "tables/clusters.csv")["cluster"][2].startswith("'=")


def test_the_same_result_gives_the_same_bytes(tmp_path):
    for name in "ab":
        write_report(planted(20), tmp_path / name)
    assert (tmp_path / "a/report.html").read_bytes() == (tmp_path / "b/report.html").read_bytes()


@pytest.mark.parametrize("layout", [np.asfortranarray, sparse.csr_array])
def test_the_heatmap_of_a_large_cohort_holds_the_means_of_blocks_of_the_consensus(layout):
    result = planted(2 * MAX_COLUMNS, 40, 5)
    factor = result.clustering.factor
    columns = columns_of(
        replace(result, clustering=replace(result.clustering, factor=layout(factor)))
    )
    order = columns.pooling.indices
    blocks = (factor @ factor.T)[np.ix_(order, order)].reshape(MAX_COLUMNS, 2, MAX_COLUMNS, 2)
    means = columns.means(layout(factor))
    np.testing.assert_allclose(means @ means.T, blocks.mean(axis=(1, 3)), atol=1e-6)
    assert (np.diff(result.clustering.labels[columns.middles]) >= 0).all()


def test_a_plain_report_loads_no_slow_library(tmp_path):
    script = (
        "import sys; from tests.report.planted import planted;"
        "from tumordask.workflows.report import write_report;"
        "write_report(planted(20), sys.argv[1]);"
        "print({'scipy.stats', 'statsmodels', 'sklearn', 'matplotlib.pyplot'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert (
        subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=root, text=True)
        == "set()\n"
    )


def test_the_batch_index_links_the_finished_and_gives_the_cause_of_the_failed(tmp_path):
    summary = pd.DataFrame(
        {
            "name": ["javascript:a #1", "broken"],
            "status": ["ok", "failed"],
            "k": pd.array([3, None], "Int64"),
            "warnings": [f"w{MARKUP}", ""],
            "error": ["", f"e{MARKUP}"],
        }
    )
    write_batch_index(summary, tmp_path)
    page = Page(tmp_path)
    assert page.links == {"./javascript%3Aa%20%231/report.html", "summary.csv"}
    assert "1 of 2 datasets finished" in page.text
    assert f"broken: e{MARKUP}" in page.text
    assert f"w{MARKUP}" in page.text
