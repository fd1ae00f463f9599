"""A sample with several columns is read once, from the right one."""

import numpy as np
import pytest

from tests.reading.writers import as_text, save
from tumordask import InputError, read_expression

SAMPLES = ["T1", "T2", "T3"]
GENES = ["TP53", "EGFR", "KRT5", "ESR1", "MYC"]
COUNTS = np.arange(15).reshape(3, 5) * 7 + 3
LEVELS = COUNTS / 4 + 0.125
CALLS = np.full(COUNTS.shape, "P")


def table(measures):
    """Return the header and the rows. A key of `measures` is a pattern for a sample's heading."""
    places = [(at, pattern) for at in range(len(SAMPLES)) for pattern in measures]
    header = ["gene", *(pattern.format(SAMPLES[at]) for at, pattern in places)]
    return header, [
        [gene, *(measures[pattern][at, g] for at, pattern in places)]
        for g, gene in enumerate(GENES)
    ]


def assert_read(path, values, **options):
    cohort = read_expression(path, **options)
    assert (cohort.samples, cohort.genes) == (SAMPLES, GENES)
    np.testing.assert_array_equal(cohort.values, values)


@pytest.mark.parametrize(
    "measures",
    [
        {"{} (TPM)": LEVELS, "{} (counts)": COUNTS},
        {"{}_norm": LEVELS, "{}_raw": COUNTS},
        {"{}_TPM": LEVELS, "{}": COUNTS},
        {"vst.{}": LEVELS, "counts.{}": COUNTS},
        {"{}.BEAD_STDERR": LEVELS, "{}.AVG_Signal": COUNTS, "{}.Avg_NBEADS": COUNTS + 1},
        {"{}": COUNTS, "{}_Detection": CALLS, "{}_Detection p-value": LEVELS},
    ],
    ids=lambda measures: " ".join(measures),
)
def test_one_column_of_each_sample_is_read(tmp_path, measures):
    header, rows = table(measures)
    assert_read(save(tmp_path / "x.csv", as_text([header, *rows])), COUNTS)


@pytest.mark.parametrize("tumour", ["{}_tum", "{}"])
def test_tissues_and_times_are_no_measures(tmp_path, tumour):
    header, rows = table({"{}_norm": COUNTS, tumour: COUNTS + 1, "{}_detection": COUNTS + 2})
    cohort = read_expression(save(tmp_path / "x.csv", as_text([header, *rows])))
    assert cohort.samples == header[1:]


def test_firehose_names_its_measures_in_a_second_header(tmp_path):
    measures = {"raw_count": COUNTS, "scaled_estimate": LEVELS, "transcript_id": CALLS}
    second, rows = table(measures)
    first = ["Hybridization REF", *np.repeat(SAMPLES, 3)]
    path = save(tmp_path / "x.txt", as_text([first, second, *rows], "\t"))
    assert_read(path, COUNTS)
    assert_read(path, LEVELS, layer="scaled_estimate")


def write_samples(folder, name, header, genes=GENES):
    for at, sample in enumerate(SAMPLES):
        (path := folder / name.format(sample)).parent.mkdir(exist_ok=True)
        save(path, as_text([header, *zip(genes, LEVELS[at], COUNTS[at], strict=True)], "\t"))


@pytest.mark.parametrize(
    "header",
    [["miRNA_ID", "reads_per_million_miRNA_mapped", "read_count"], ["gene", "FPKM", "count"]],
)
def test_each_file_of_a_folder_may_have_several_measures(tmp_path, header):
    write_samples(tmp_path, "{}.txt", header)
    assert_read(tmp_path, COUNTS)
    assert_read(tmp_path, LEVELS, layer=header[1])


def test_salmon_is_read_by_gene_where_it_counted_genes(tmp_path):
    header = ["Name", "TPM", "NumReads"]
    write_samples(tmp_path, "{}/quant.genes.sf", header)
    write_samples(tmp_path, "{}/quant.sf", header, [f"ENST00000{n}" for n in range(5)])
    assert_read(tmp_path, COUNTS)


def test_a_gdc_sample_with_two_files_is_refused_with_their_names(tmp_path):
    write_samples(tmp_path, "{}.tsv", ["gene_id", "tpm_unstranded", "unstranded"])
    sheet = "File Name\tSample ID\nT1.tsv\tA\nT2.tsv\tB\nT3.tsv\tA\n"
    save(tmp_path / "gdc_sample_sheet.tsv", sheet)
    with pytest.raises(InputError, match=r"files for 'A', such as 'T1.tsv', 'T3.tsv'"):
        read_expression(tmp_path)
