import numpy as np
import pytest

from tests.prepare.cohorts import counts, named, prepared
from tumordask.kernels.simulate import simulate_expression
from tumordask.values.errors import InputError
from tumordask.values.preparing import SCALES

LOGS = simulate_expression(40, 60)[0]


def said(result):
    return " ".join(notice.text for notice in result.notices)


def test_the_most_variable_genes_are_kept_in_their_order():
    values = simulate_expression(150, 3000)[0]
    expected = np.sort(np.argsort(-values.astype(float).var(axis=0))[:2500])
    result = prepared(values)
    np.testing.assert_array_equal(result.values, values[:, expected])
    assert result.recipe.counts == {"variable_genes": 2500}
    assert "2,500 most variable genes of 3,000" in said(result)


def test_missing_values_are_filled_and_gappy_genes_left_out():
    values = LOGS.copy()
    values[:8, 0] = values[:9, 1] = np.nan
    result = prepared(values)
    assert result.genes[:2] == ["0", "2"]
    np.testing.assert_allclose(result.values[:8, 0], LOGS[8:, 0].mean(), rtol=1e-6)
    assert result.recipe.counts == {"missing_genes": 1, "all_genes": 59, "filled_values": 8}
    assert len(prepared(values, max_missing=0.5).genes) == 60
    assert np.isnan(values).sum() == 17


def test_repeated_genes_are_averaged_but_nameless_ones_are_not():
    frame = named(LOGS.copy())
    frame.columns = ["A", "", "A", "", "A", *frame.columns[5:]]
    frame.iloc[0, 2] = np.nan
    result = prepared(frame)
    assert result.genes[:4] == ["A", "", "", "G5"]
    np.testing.assert_allclose(result.values[:, 0], frame["A"].mean(axis=1), rtol=1e-6)
    assert result.recipe.counts["repeated_genes"] == 1


def test_a_constant_gene_is_left_out_although_depth_would_make_it_vary():
    reads = counts(fold=5, mean=50, n_genes=100)[0]
    reads[:, 3], reads[:, 4] = 7, 0
    result = prepared(reads)
    assert not {"3", "4"} & set(result.genes)
    assert result.recipe.counts["constant_genes"] == 2


def test_empty_and_constant_samples_are_left_out_by_name():
    reads = counts()[0]
    reads[1], reads[2], reads[3, 20:], reads[4, 400:], reads[5] = 0, np.nan, 0, np.nan, 3
    result = prepared(named(reads))
    np.testing.assert_array_equal(result.rows, [0, *range(6, 80)])
    warnings = [notice.text for notice in result.notices if notice.warning]
    assert "'S1', 'S2', 'S3', 'S4'" in warnings[0]
    assert "'S5'" in warnings[1]
    np.testing.assert_array_equal(result.values, prepared(reads[result.rows]).values)
    assert 3 in prepared(reads, min_detected=0).rows


@pytest.mark.parametrize("n_genes", [1, 2, 3, 5])
def test_tiny_arrays_keep_every_sample(n_genes):
    values = np.random.default_rng(0).integers(0, 3, (12, n_genes))
    values[0], values[1] = 0, 2
    np.testing.assert_array_equal(prepared(values).values, values)


@pytest.mark.parametrize(
    "text",
    [
        "G3\nG1\nABSENT\n",
        "\ufeffGene Symbol\r\ng3\r\n\r\n G1 \r\nABSENT\r\n",
        "G3,G1,ABSENT\n",
        "rank;gene\n1;G3\n2;G1\n3;ABSENT\n",
        '"","x"\n"1","G3"\n"2","G1"\n"3","ABSENT"\n',
    ],
)
def test_a_gene_list_is_read_as_it_was_saved(text, tmp_path):
    path = tmp_path / "genes.csv"
    path.write_bytes(text.encode())
    result = prepared(named(LOGS), genes=path)
    np.testing.assert_array_equal(result.values, LOGS[:, [1, 3]])
    assert result.recipe.counts == {"listed_genes": 2, "unknown_listed_genes": 1, "all_genes": 2}


def test_lists_match_across_ensembl_versions_and_tcga_ids():
    assert prepared(named(LOGS, "ENSG0{}.7"), genes=["ENSG03.9"]).genes == ["ENSG03.7"]
    assert prepared(named(LOGS, "G{0}|10{0}"), genes=["G3", 104]).genes == ["G3|103", "G4|104"]


def test_excluded_genes_are_as_good_as_absent():
    frame = named(counts()[0])
    frame["G0"] *= 1000
    result = prepared(frame, exclude_genes=["G0", "G9"])
    np.testing.assert_array_equal(result.values, prepared(frame.drop(columns=["G0", "G9"])).values)
    assert "Left out 2 genes, as asked" in said(result)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (named(LOGS), {"genes": ["TP53"]}, "'TP53'.*'G0'"),
        (named(LOGS), {"exclude_genes": ["TP53"]}, "'TP53'.*'G0'"),
        (named(LOGS[:, :1]), {"exclude_genes": ["G0"]}, "among those to leave out"),
        (named(LOGS), {"genes": "no-such-file.txt"}, "no-such-file"),
        (LOGS[:1], {}, "1 sample"),
        (np.zeros((5, 20)), {}, "constant"),
        (np.full((5, 20), np.nan), {}, "empty"),
    ],
)
def test_a_choice_that_leaves_nothing_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        prepared(values, **options)


def test_any_table_gives_finite_values_or_an_input_error():
    finite = 0
    for seed in range(600):
        rng = np.random.default_rng(seed)
        shape = rng.choice([1, 2, 5, 30]), rng.choice([1, 3, 12, 90])
        values = rng.standard_t(rng.choice([1, 30]), shape) * 10.0 ** rng.choice([-30, -3, 0, 1, 6])
        values = rng.choice([np.abs, np.rint, np.positive, lambda x: np.abs(x).round()])(values)
        values[rng.random(shape) < rng.choice([0, 0.1, 0.9])] = rng.choice([0, np.nan, 1])
        scale = rng.choice(["auto"] * 6 + list(SCALES))
        try:
            result = prepared(values, scale=str(scale), depth=str(rng.choice(["auto", "remove"])))
        except InputError:
            continue
        finite += 1
        assert np.isfinite(result.values).all(), seed
        assert result.values.shape == (len(result.rows), len(result.genes))
        assert result.values.flags.c_contiguous
    assert finite > 150
