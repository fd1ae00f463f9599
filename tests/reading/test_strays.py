"""Numbers that are not expression are set aside, whatever they are called, and nothing else is."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.writers import assert_holds, said, save
from tumordask import InputError, read_expression

RNG = np.random.default_rng(0)
SAMPLES = [a + b for a in ("Ka", "Lu", "Mi") for b in ("ra", "si", "to", "va")]
GENES = ["A2M", "TP53", "ESR1", "KRT5", *(f"{a}{b}Q" for a in "BCDEFGHIJK" for b in "LMNOPRSTUV")]
LEVELS = RNG.lognormal(2, 2.5, len(GENES))
COUNTS = pd.DataFrame(RNG.poisson(LEVELS * RNG.lognormal(0, 0.4, (12, 104))), SAMPLES, GENES)
LOGS = np.log2(COUNTS + RNG.uniform(1, 2, COUNTS.shape)).round(3)
ENTREZ = RNG.choice(200_000_000, len(GENES), replace=False)
ABOUT_GENES = {
    "ids": ENTREZ,
    "some ids": pd.array(np.where(ENTREZ % 9, ENTREZ, None), "Int64"),
    "lengths": RNG.integers(300, 9000, len(GENES)),
    "shares": RNG.uniform(0.3, 0.7, len(GENES)),
}
ABOUT_SAMPLES = {
    "er_score": RNG.uniform(0, 8, 12).round(2),
    "TUMOUR_SIZE": RNG.integers(5, 60, 12),
    "Age (years)": RNG.integers(30, 80, 12),
    "y": [0, 1] * 6,
    "TP53 status": [0, 1, 1] * 4,
}


def with_column(frame, name, cells, at_start):
    frame = frame.copy()
    frame.insert(0 if at_start else frame.shape[1], name, cells)
    return frame


def read(frame, folder, **options):
    return read_expression(save(folder / "x.csv", frame.to_csv()), **options)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("at_start", [True, False])
@pytest.mark.parametrize("values", [COUNTS, LOGS], ids=["counts", "logs"])
class TestUnderAnUnknownName:
    @pytest.mark.parametrize("kind", ABOUT_GENES)
    def test_what_describes_genes(self, kind, values, at_start, turned, tmp_path):
        table = with_column(values.T, "EG", ABOUT_GENES[kind], at_start)
        cohort = read(table.T if turned else table, tmp_path)
        assert_holds(cohort, values)
        assert "'EG'" in said(cohort, warning=True)

    @pytest.mark.parametrize("name", ABOUT_SAMPLES)
    def test_what_annotates_samples(self, name, values, at_start, turned, tmp_path):
        table = with_column(values, name, ABOUT_SAMPLES[name], at_start)
        cohort = read(table.T if turned else table, tmp_path)
        assert_holds(cohort, values)
        np.testing.assert_allclose(cohort.annotations[name], ABOUT_SAMPLES[name])


def test_whole_numbers_under_a_name_like_a_genes(tmp_path):
    assert_holds(read(LOGS.assign(Ki67=range(12)), tmp_path), LOGS)


def test_numbered_ids_with_gaps_in_the_first_column(tmp_path):
    table = COUNTS.T.set_axis(ABOUT_GENES["some ids"]).rename_axis("EG")
    cohort = read(table, tmp_path)
    np.testing.assert_array_equal(cohort.values, COUNTS)
    assert [cohort.genes[at] for at in np.flatnonzero(ENTREZ % 9)] == [
        str(number) for number in ENTREZ if number % 9
    ]


@pytest.mark.parametrize(
    "first",
    [RNG.poisson(50 * LEVELS), RNG.poisson(0.05, 104), RNG.permutation(COUNTS.iloc[0]), 0],
    ids=["deep", "failed", "another tissue", "empty"],
)
def test_an_unusual_sample_stays(first, tmp_path):
    frame = COUNTS.T.assign(Kara=first).T
    assert_holds(read(frame.T, tmp_path), frame)


def test_the_only_sample_with_fractions_stays(tmp_path):
    frame = (COUNTS + 10).T.assign(Kara=COUNTS.iloc[0] * 1.13 + 10).T.round(2)
    assert_holds(read(frame.T, tmp_path), frame)


@pytest.mark.parametrize(
    "genes",
    [
        ["5S_rRNA", "7SK", *GENES[2:-3], "Y_RNA", "snoU13", "p53"],
        [*(f"ENSG{at:011d}" for at in range(102)), "ENSGR0000263980", "ERCC-00002"],
        ["TP53 isoform 2", *GENES[1:]],
        [gene.title() for gene in GENES],
    ],
)
def test_unusual_genes_stay(genes, tmp_path):
    frame = COUNTS.set_axis(genes, axis=1)
    cohort = read(frame.T, tmp_path, orientation="genes")
    assert_holds(cohort, frame)
    assert not said(cohort, warning=True)


def test_the_user_has_the_last_word(tmp_path):
    frame = LOGS.assign(Vimentin=LOGS["A2M"])
    assert_holds(read(frame, tmp_path), LOGS)
    assert_holds(read(frame, tmp_path, expression_columns=["Vimentin"]), frame)


@pytest.mark.parametrize("naming", ["{sample}_{measure}", "{measure}.{sample}"])
def test_several_measures_of_each_sample(naming, tmp_path):
    table = pd.concat(
        frame.rename(lambda sample, name=measure: naming.format(sample=sample, measure=name))
        for measure, frame in {"FPKM": LOGS, "count": COUNTS}.items()
    ).T
    assert_holds(read(table, tmp_path), COUNTS)
    assert_holds(read(table, tmp_path, layer="fpkm"), LOGS)
    with pytest.raises(InputError, match="no measure 'tpm', only 'fpkm', 'count'"):
        read(table, tmp_path, layer="tpm")


@pytest.mark.parametrize("turned", [False, True])
def test_without_telling_ids_the_genes_levels_give_the_orientation(turned, tmp_path):
    frame = COUNTS.set_axis(list(map(str, ENTREZ)), axis=1)
    cohort = read(frame.T if turned else frame, tmp_path)
    assert_holds(cohort, frame)
    assert "--orientation" in said(cohort, warning=True)
