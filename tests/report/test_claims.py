"""The report and the commands claim only what the run did."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.report.pages import Page
from tests.report.planted import planted
from tumordask import PCKMeans, TumorClustering
from tumordask.analysis.dependence import compare_groups
from tumordask.analysis.findings import Findings
from tumordask.cli.main import main
from tumordask.kernels.simulate import simulate_expression
from tumordask.pipeline.prepare import prepare
from tumordask.report.conclusion import headline, verdicts
from tumordask.report.methods import methods_paragraph
from tumordask.report.phrases import interval
from tumordask.values.cohort import Cohort
from tumordask.values.errors import TumordaskWarning
from tumordask.values.preparing import Preparing
from tumordask.values.reporting import Reporting
from tumordask.values.result import KChoice
from tumordask.values.settings import Settings
from tumordask.values.trust import Support, Trust
from tumordask.workflows.report import write_report

CHOICE = KChoice(3, "k = 3: by a rule.", np.arange(1, 6), {"mixture score": np.arange(5.0)})


def found(result):
    return Findings(result, Reporting())


def with_a_pair(verdict, constraints="soft"):
    result = planted(30)
    support = Support(verdict, 0.01 if verdict == "supported" else 0.4, "")
    return replace(
        result,
        settings=Settings(constraints=constraints),
        choice=CHOICE,
        prior=replace(result.prior, pairs=np.array([[0, 1]]), same=np.array([True])),
        trust=Trust(support, np.zeros(1), np.full(30, np.nan), result.clustering.labels),
    )


@pytest.mark.parametrize(
    ("verdict", "constraints", "source"),
    [
        ("supported", "soft", "expression and the prior knowledge"),
        ("unsupported", "soft", "expression"),
        ("untested", "soft", "expression"),
        ("untested", "hard", "expression and the prior knowledge"),
    ],
)
def test_pairs_are_credited_with_k_only_where_they_had_a_say(verdict, constraints, source):
    answer = verdicts(found(with_a_pair(verdict, constraints)))["Number of clusters"]
    assert answer == f"k = 3 was chosen from {source}, among 1 to 5."


def test_a_search_that_was_not_made_is_no_negative_result():
    findings = found(TumorClustering().fit(simulate_expression(3, 50)[0]).result_)
    assert headline(findings) == "Too few to look for subtypes: 3 samples"
    assert verdicts(findings)["Number of clusters"].startswith("No split was tried")


@pytest.mark.parametrize(("method", "warned"), [("pckmeans", True), ("kce", False)])
def test_the_agreement_of_one_solution_comes_with_a_caveat(method, warned):
    result = replace(planted(30), settings=Settings(3, method=method))
    assert ("noise can score high" in verdicts(found(result))["Calls"]) == warned


def test_each_measure_of_the_choice_of_k_is_explained(tmp_path):
    result = TumorClustering(n_members=10).fit(simulate_expression(40, 60)[0]).result_
    write_report(result, tmp_path)
    text = Page(tmp_path).text
    assert all(f"{name.capitalize()}: how" in text for name in result.choice.evidence)


def test_the_methods_name_no_method_where_none_ran():
    text = methods_paragraph(found(planted(20, 1)))
    assert text.endswith("The 20 samples were not clustered, since k was fixed at 1.")


def test_the_methods_give_each_step_of_preparation():
    counts = np.random.default_rng(0).poisson(np.outer(np.arange(1, 31), np.arange(60) / 9 + 0.1))
    values = np.log2(counts + 1.0)
    values[0] = np.nan
    result, genes = planted(29), [f"G{index}" for index in range(60)]
    cohort = Cohort(values, [f"S{index}" for index in range(30)], genes, pd.DataFrame())
    options = Preparing(scale="log-counts", depth="remove", genes=genes[:40], top_genes=25)
    prepared = replace(prepare(cohort, options), rows=np.arange(29))
    text = methods_paragraph(found(replace(result, prepared=prepared)))
    assert text.startswith(
        "Expression values were unlogged, normalised for sequencing depth and logged again as "
        "log2(x + 1). Empty or nearly empty samples (1) were left out. Only genes on a given list "
        "(40) were eligible. Of 60 genes, the 25 most variable were kept."
    )


def test_the_methods_describe_the_tests_of_support_and_stability():
    text = methods_paragraph(found(with_a_pair("unsupported")))
    assert "did not support the prior knowledge (permutation test, p = 0.4)" in text
    assert "8 reclusterings with 12 members, each on a random 80% of the samples." in text


def test_a_cluster_spread_over_rare_levels_is_described_by_the_level_it_lacks():
    sites = pd.Series([*"abcdefghij", *"x" * 18, "a", "b"], dtype="category")
    detail = compare_groups(sites, np.repeat([0, 1], [10, 20])).detail
    assert detail == "0% 'x', against 90% elsewhere"


def test_measured_totals_are_not_taken_for_depth_without_a_caveat():
    result = planted(60, 2)
    sizes = 1e6 * (1 + result.clustering.labels) + np.arange(60)
    notices = found(replace(result, prepared=replace(result.prepared, library_sizes=sizes))).notices
    assert notices[0].text.endswith("they can reflect biology and not depth.")


def test_a_narrow_hazard_ratio_keeps_its_interval():
    assert interval(2.061, 1.85, 2.3) == "2.06 (1.85–2.30)"
    assert interval(1.0012, 0.9981, 1.0043) == "1.001 (0.998–1.004)"
    assert interval(1.0003, 1.0001, 1.0005) == "1.0003 (1.0001–1.0005)"


def test_predict_says_what_its_probabilities_are_worth(tmp_path, capsys):
    table = pd.DataFrame(simulate_expression(30, 60)[0]).add_prefix("G").rename(index="S{}".format)
    table.to_csv(tmp_path / "new.csv")
    TumorClustering(1, store=tmp_path / "run").fit(table)
    assert main(["predict", str(tmp_path / "run"), str(tmp_path / "new.csv")]) == 0
    said = capsys.readouterr().err
    assert "not calibrated" in said and "one cluster and no subtypes" in said


def test_pckmeans_warns_in_the_category_of_the_library():
    table = pd.DataFrame(simulate_expression(20, 5)[0]).rename(index="S{}".format)
    with pytest.warns(TumordaskWarning) as caught:
        PCKMeans(2).fit(table, must_link=[("S0", "S1")], cannot_link=[("S0", "S1")])
    assert caught[0].filename == __file__
