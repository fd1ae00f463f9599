"""Writes one table in each format, as the format's own tools do."""

import csv
import gzip
import io
import warnings

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

SAMPLES = [f"P{number:02d}" for number in range(1, 9)]
GENES = ["TP53", "ESR1", "MKI67", "EGFR", "KRT5", "IDS"]
VALUES = np.random.default_rng(0).lognormal(5, 2, (8, 6)).round(2)
FRAME = pd.DataFrame(VALUES, SAMPLES, GENES)


def rows_of(frame=FRAME, corner="gene"):
    """Return the cells of a table with genes as rows."""
    body = [[gene, *("NA" if np.isnan(x) else str(x) for x in frame[gene])] for gene in frame]
    return [[corner, *frame.index], *body]


def as_text(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def write_csv(frame, folder):
    return save(folder / "x.csv", as_text(rows_of(frame)))


def write_transposed(frame, folder):
    return save(folder / "x.tsv.gz", as_text(zip(*rows_of(frame, "sample"), strict=True), "\t"))


def write_r_table(frame, folder):
    header, *body = rows_of(frame)
    return save(folder / "x.txt", as_text([header[1:], *body], " ", quoting=csv.QUOTE_ALL))


def write_gct12(frame, folder):
    rows = [
        [row[0], "Description" if not at else "na", *row[1:]]
        for at, row in enumerate(rows_of(frame, "Name"))
    ]
    return save(folder / "x.gct", as_text([["#1.2"], frame.shape[::-1], *rows], "\t"))


def write_gct13(frame, folder):
    header, *body = rows_of(frame, "id")
    top = [["#1.3"], [*frame.shape[::-1], 1, 1], ["id", "score", *header[1:]]]
    top.append(["dose", "na", *range(len(frame))])
    return save(folder / "x.gct", as_text(top + [[row[0], 0.5, *row[1:]] for row in body], "\t"))


def write_geo(frame, folder, characteristics=()):
    top = [["!Series_title", "A study"], [], ["!Sample_geo_accession", *frame.index]]
    top += [["!Sample_characteristics_ch1", *cells] for cells in characteristics]
    table = [
        ["!series_matrix_table_begin"],
        *rows_of(frame, "ID_REF"),
        ["!series_matrix_table_end"],
    ]
    return save(folder / "x_series_matrix.txt.gz", as_text(top + table, "\t"))


def write_cbioportal(frame, folder):
    header, *body = rows_of(frame)
    rows = [[row[0], 100 + at, *row[1:]] for at, row in enumerate(body)]
    header = ["Hugo_Symbol", "Entrez_Gene_Id", *header[1:]]
    return save(folder / "data_mrna.txt", as_text([header, *rows], "\t"))


def write_feature_counts(frame, folder):
    header, *body = rows_of(frame)
    top = [
        ["# Program:featureCounts v2.0.0"],
        ["Geneid", "Chr", "Start", "End", "Strand", "Length", *header[1:]],
    ]
    rows = [[row[0], "1;1", "5;9", "7;12", "+;+", 7, *row[1:]] for row in body]
    return save(folder / "counts.txt", as_text(top + rows, "\t"))


def write_gdc(frame, folder):
    sheet = [["File ID", "File Name", "Sample ID", "Sample Type"]]
    for at, sample in enumerate(frame.index):
        name = f"{999 - at}.rna_seq.augmented_star_gene_counts.tsv"
        top = [
            ["# gene-model: GENCODE v36"],
            ["gene_id", "gene_name", "unstranded", "tpm_unstranded"],
        ]
        rows = [[row[0], "name", row[at + 1], 1.5] for row in rows_of(frame)[1:]]
        save(folder / f"id{at}" / name, as_text([*top, ["N_unmapped", "", 9, ""], *rows], "\t"))
        sheet.append([f"id{at}", name, sample, "Primary Tumor"])
    save(folder / "gdc_sample_sheet.2024-01-01.tsv", as_text(sheet, "\t"))
    save(folder / "MANIFEST.txt", "id\tfilename\n")
    return folder


def write_xlsx(frame, folder):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["gene", *frame.index])
    for gene in frame:
        book.active.append([gene, *("NA" if np.isnan(x) else x for x in frame[gene])])
    for cell in [*book.active[1], *book.active["A"]]:
        cell.data_type = "s"
    book.save(folder / "x.xlsx")
    return folder / "x.xlsx"


def write_parquet(frame, folder):
    frame.rename_axis("sample").to_parquet(folder / "x.parquet")
    return folder / "x.parquet"


def write_10x(frame, folder):
    save(folder / "barcodes.tsv.gz", as_text([sample] for sample in frame.index))
    features = [[f"ENSG{at}", gene, "Gene Expression"] for at, gene in enumerate(frame)]
    save(folder / "features.tsv.gz", as_text([*features, ["CD3", "CD3", "Antibody Capture"]], "\t"))
    matrix = scipy.sparse.coo_array(np.vstack([frame.to_numpy().T, np.ones(len(frame))]))
    scipy.io.mmwrite(folder / "matrix.mtx", matrix, symmetry="general")
    return folder


def write_anndata(frame, folder, name="x.h5ad"):
    import anndata

    names = {
        "obs": pd.DataFrame(index=frame.index.astype(object)),
        "var": pd.DataFrame(index=frame.columns.astype(object)),
    }
    with (
        warnings.catch_warnings(action="ignore"),
        anndata.settings.override(allow_write_nullable_strings=True),
    ):
        data = anndata.AnnData(scipy.sparse.csr_matrix(frame.to_numpy()), **names)
        data.layers["doubled"] = data.X * 2
        (data.write_h5ad if name.endswith("h5ad") else data.write_zarr)(folder / name)
    return folder / name


def write_anndata_zarr(frame, folder):
    return write_anndata(frame, folder, "x.zarr")


TEXT_WRITERS = [
    write_csv, write_transposed, write_r_table, write_gct12, write_gct13, write_geo,
    write_cbioportal, write_feature_counts, write_gdc, write_10x,
]  # fmt: skip
BINARY_WRITERS = [write_xlsx, write_parquet, write_anndata, write_anndata_zarr]


def assert_holds(cohort, frame=FRAME):
    assert cohort.samples == list(frame.index)
    assert cohort.genes == list(frame.columns)
    np.testing.assert_allclose(np.asarray(cohort), frame.to_numpy(), rtol=1e-6)


def said(cohort, warning=None):
    """Return the notices of a cohort as one text."""
    return " ".join(each.text for each in cohort.notices if warning in (None, each.warning))
