"""Each format gives back what was written in it."""

import bz2
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading import writers
from tests.reading.writers import FRAME, SAMPLES, as_text, assert_holds, rows_of, said, save
from tumordask import InputError, read_expression

AWKWARD_IDS = ["007", "1e3", "=A1", "-7", "Zoë 1", "a,b", "x;y", 'say "hi"', "#12", "1.0", "NA"]


@st.composite
def frames(draw):
    samples = draw(
        st.lists(st.sampled_from(AWKWARD_IDS + SAMPLES), min_size=2, max_size=7, unique=True)
    )
    n_genes = draw(st.integers(2, 40))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = rng.normal(0, 10.0 ** draw(st.integers(-5, 6)), (len(samples), n_genes))
    values = values.round() if draw(st.booleans()) else values
    values[1:, 1:][
        rng.random((len(samples) - 1, n_genes - 1)) < draw(st.sampled_from([0, 0.3]))
    ] = np.nan
    return pd.DataFrame(values, samples, [f"ENSG{at:011d}" for at in range(n_genes)])


@pytest.mark.parametrize("write", writers.TEXT_WRITERS + writers.BINARY_WRITERS)
def test_what_is_written_is_read_back(write, tmp_path_factory):
    examples = 25 if write in writers.TEXT_WRITERS else 4

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(frames())
    def check(frame):
        assert_holds(read_expression(write(frame, tmp_path_factory.mktemp("format"))), frame)

    check()


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
def test_compressed_files(suffix, tmp_path):
    text, path = as_text(rows_of()), tmp_path / f"x.csv{suffix}"
    if suffix == ".gz":
        save(path, text)
    elif suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("x.csv", text)
    else:
        path.write_bytes({".bz2": bz2, ".xz": lzma}[suffix].compress(text.encode()))
    assert_holds(read_expression(path))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="Cannot read"):
        read_expression(path)


@pytest.mark.parametrize("write", [writers.write_10x, writers.write_anndata])
def test_sparse_files_stay_sparse(write, tmp_path):
    assert scipy.sparse.issparse(read_expression(write(FRAME, tmp_path)).values)


def test_a_layer_of_an_anndata(tmp_path):
    path = writers.write_anndata(FRAME, tmp_path)
    assert_holds(read_expression(path, layer="doubled"), FRAME * 2)
    with pytest.raises(InputError, match="no layer 'counts', only 'X', 'doubled'"):
        read_expression(path, layer="counts")


def test_a_compressed_anndata(tmp_path):
    path = tmp_path / "x.h5ad.bz2"
    path.write_bytes(bz2.compress(writers.write_anndata(FRAME, tmp_path).read_bytes()))
    assert_holds(read_expression(path))


def test_the_largest_sheet_is_read_unless_one_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "x.xlsx") as book:
        FRAME.iloc[:3].T.to_excel(book, sheet_name="pilot")
        FRAME.T.to_excel(book, sheet_name="all", startrow=2, startcol=1)
    cohort = read_expression(tmp_path / "x.xlsx")
    assert_holds(cohort)
    assert "the largest was read: 'all'" in said(cohort, warning=True)
    assert_holds(read_expression(tmp_path / "x.xlsx", layer="pilot"), FRAME.iloc[:3])


@pytest.mark.parametrize(
    ("module", "name", "extra"),
    [("anndata", "x.h5ad", "anndata"), ("python_calamine", "x.xlsx", "xlsx")],
)
def test_a_missing_extra_gives_the_command(module, name, extra, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        read_expression(save(tmp_path / name, "x"))


def test_gct_annotations_and_declared_sizes(tmp_path):
    path = writers.write_gct13(FRAME, tmp_path)
    assert read_expression(path).annotations["dose"].tolist() == list(range(8))
    save(path, "".join(path.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match="declares 6 genes, but has 5"):
        read_expression(path)


def test_geo_characteristics_are_filed_by_key(tmp_path):
    ragged = [["age: 61", "er: pos", "age: 48"], ["er: neg", "", "er: NA"]]
    annotations = read_expression(writers.write_geo(FRAME[:3], tmp_path, ragged)).annotations
    assert annotations["age"].fillna(0).tolist() == [61, 0, 48]
    assert annotations["er"].fillna("").tolist() == ["neg", "pos", ""]


def test_geo_series_without_values_or_cut_short(tmp_path):
    with pytest.raises(InputError, match="supplementary file"):
        read_expression(writers.write_geo(FRAME[[]], tmp_path))
    top = [["!Sample_geo_accession", *SAMPLES], ["!series_matrix_table_begin"]]
    with pytest.raises(InputError, match="cut short"):
        read_expression(save(tmp_path / "x.txt", as_text(top + rows_of(), "\t")))


def test_a_folder_of_htseq_files(tmp_path):
    for at, sample in enumerate(SAMPLES):
        rows = [[gene, value] for gene, value in FRAME.loc[sample].items()]
        rows = rows[::-1] if at == 3 else rows
        save(tmp_path / f"{sample}.htseq.counts.gz", as_text([*rows, ["__no_feature", 5]], "\t"))
    save(tmp_path / "README.txt", "Counts.")
    assert_holds(read_expression(tmp_path))
    save(tmp_path / "P09.htseq.counts.gz", "TP53\t1\nMYC\t2\n")
    with pytest.raises(InputError, match=r"P09\.htseq\.counts\.gz has other genes"):
        read_expression(tmp_path)


def test_files_with_one_name_are_named_by_their_folders(tmp_path):
    for sample in SAMPLES:
        rows = [[gene, 900, 800.5, 1.5, value] for gene, value in FRAME.loc[sample].items()]
        header = ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]
        save(tmp_path / sample / "quant.sf", as_text([header, *rows], "\t"))
    assert_holds(read_expression(tmp_path))
    assert (read_expression(tmp_path, layer="TPM").values == 1.5).all()


def test_a_gdc_file_that_was_not_downloaded_is_reported(tmp_path):
    next(writers.write_gdc(FRAME, tmp_path).glob("id0/*")).unlink()
    cohort = read_expression(tmp_path)
    assert_holds(cohort, FRAME[1:])
    assert "1 file in the sample sheet but not in the folder" in said(cohort, warning=True)
    assert set(cohort.annotations["Sample Type"]) == {"Primary Tumor"}


def test_a_gene_without_a_symbol_takes_its_entrez_id(tmp_path):
    path = writers.write_cbioportal(FRAME.rename(columns={"ESR1": ""}), tmp_path)
    assert_holds(read_expression(path), FRAME.rename(columns={"ESR1": "101"}))
