"""A table gives the same values however it was saved, or a message that names the cause."""

import csv

import numpy as np
import pandas as pd
import pytest

from tests.reading.writers import FRAME, GENES, SAMPLES, as_text, assert_holds, rows_of, said, save
from tumordask import InputError, read_expression
from tumordask.io.matrix import body

ROWS = rows_of()
CLEAN = as_text(ROWS)
WIDTH = len(ROWS[0])
NUMBERED = ["gene", *map(str, range(1001, 1009))]


def with_numbers(spell):
    return [ROWS[0], *([row[0], *(spell(float(cell)) for cell in row[1:])] for row in ROWS[1:])]


COMMAS = with_numbers(lambda x: str(x).replace(".", ","))
VARIANTS = {
    "semicolons and decimal commas": as_text(COMMAS, ";"),
    "quoted decimal commas": as_text(COMMAS),
    "tabs and decimal commas": as_text(COMMAS, "\t"),
    "thousands": as_text(with_numbers("{:,.2f}".format)),
    "european thousands": as_text(
        with_numbers(lambda x: f"{x:,.2f}".translate({44: 46, 46: 44})), ";"
    ),
    "exponents": as_text(with_numbers("{:.8E}".format)),
    "crlf": as_text(ROWS, lineterminator="\r\n"),
    "cr": as_text(ROWS, lineterminator="\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "quoted": as_text(ROWS, quoting=csv.QUOTE_ALL),
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned": "\n".join("".join(f"{cell:>12}" for cell in row) for row in ROWS),
    "title": "Expression, second batch\n\n" + CLEAN,
    "wordy title": "Table S1. Expression, by array, of our tumours, 2024\n" + CLEAN,
    "padded title": as_text([["Table S1"] + [""] * (WIDTH - 1), *ROWS]),
    "comments": "# made by a script, version 2\n" + CLEAN + "# the end\n",
    "marked header": "#" + CLEAN,
    "footnote": CLEAN + "\nSource: our laboratory\n",
    "padded footnote": as_text([*ROWS, [""] * WIDTH, ["Values are TPM"] + [""] * (WIDTH - 1)]),
    "empty rows": as_text([[], *ROWS[:3], [""] * WIDTH, [], *ROWS[3:], []]),
    "empty columns": as_text(["", *row[:3], "", *row[3:], "", ""] for row in ROWS),
    "separator after the values": as_text([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "row numbers": FRAME.T.rename_axis("gene").reset_index().to_csv(),
    "descriptions": as_text(
        [row[0], "a\nb, c" if at else "about", *row[1:]] for at, row in enumerate(ROWS)
    ),
    "gene lengths": as_text([*row, 900 + at if at else "Length"] for at, row in enumerate(ROWS)),
    "totals": as_text([[*ROWS[0], "Mean"], *([*r, 1] for r in ROWS[1:]), ["Total"] + [9] * WIDTH]),
    "classes above the ids": as_text([["class", *"AAAABBBB"], *ROWS]),
    "numbered batches above the ids": as_text([["run", *"11112222"], *ROWS]),
    "classes below the values": as_text([*ROWS, ["kind", *"AAAABBBB"]]),
    "many comments": "#note\n" * 150 + CLEAN,
    "title as wide as the table": "a,b,c,d,e,f,g,h\n" + CLEAN,
    "two levels from pandas": FRAME.set_index([list("AABBAABB"), SAMPLES])
    .T.rename_axis("gene")
    .to_csv(),
    "two files joined": as_text([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "two files joined, each with a byte-order mark": "".join(
        "\ufeff" + part.to_csv() for part in (FRAME[:3], FRAME[3:])
    ),
    "two tables from R joined": as_text([SAMPLES, *ROWS[1:4], SAMPLES, *ROWS[4:]], "\t"),
    "transposed": FRAME.to_csv(),
    "transposed, with annotations": FRAME.assign(age=50, label=1, organ="lung").to_csv(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_result(variant, tmp_path):
    assert_holds(read_expression(save(tmp_path / "x.csv", VARIANTS[variant])))


def test_a_repeated_header_of_numbers_is_no_gene(tmp_path):
    path = save(tmp_path / "x.csv", as_text([NUMBERED, *ROWS[1:3], NUMBERED, *ROWS[3:]]))
    assert_holds(read_expression(path), FRAME.set_axis(NUMBERED[1:]))


def changed(row, column, cell):
    rows = [each.copy() for each in ROWS]
    rows[row][column] = cell
    return as_text(rows)


FAULTS = {
    "it is empty": "\n\n",
    "no values below it": as_text(ROWS[:1]),
    "Git LFS pointer": "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 123\n",
    "not a table": "a\nb\nc\n",
    r"'high' \(line 4, row 'MKI67', column 'P02'\) is not a number": changed(3, 2, "high"),
    r"'1_2' \(line 2": changed(1, 1, "1_2"),
    r"'1,234' \(line 3.*not written like the other": changed(2, 2, "1,234"),
    "gene 'ESR1' in sample 'P03' is infinite": changed(2, 3, "-Inf"),
    "gene 'ESR1' in sample 'P04' is infinite": changed(2, 4, "1e60"),
    "repeated: 'P01'": changed(0, 2, "P01"),
    "sample number 3, after 'P02', has values, but no id": changed(0, 3, ""),
    "sample number 8, after 'P07', has values, but no id": changed(0, 8, ""),
    "line 7, which starts with 'IDS', has 7 cells": as_text([*ROWS[:-1], ROWS[-1][:-2]]),
    "line 1 has 9 filled cells, but the lines below it have 17": "\n".join(map(",".join, COMMAS)),
    r"'P08' \(line 4": as_text([*ROWS[:3], ["gene", *SAMPLES[::-1]], *ROWS[3:]]),
    "second header starts with 'gene'": as_text(
        [NUMBERED, *ROWS[1:3], ["gene", *NUMBERED[:0:-1]], *ROWS[3:]]
    ),
    "'failed'.*column 'P01'": as_text([ROWS[0], *([r[0], "failed", *r[2:]] for r in ROWS[1:])]),
    "quotation mark is not closed": CLEAN.replace("ESR1", '"ESR1').replace("KRT5", 'KRT5"'),
    "'1,200' may be a decimal": "gene\tA\tB\nx\t1,200\t31\ny\t7\t2,500\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_expression(save(tmp_path / "x.csv", FAULTS[message]))


def test_other_encodings_and_absent_files_are_named(tmp_path):
    (tmp_path / "x.csv").write_bytes(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_expression(tmp_path / "x.csv")
    with pytest.raises(InputError, match=r"y\.csv: No such file"):
        read_expression(tmp_path / "y.csv")


@pytest.mark.parametrize(("decimal", "first"), [("point", 1200), ("comma", 1.2)])
def test_the_decimal_mark_can_be_stated(decimal, first, tmp_path):
    path = save(tmp_path / "x.tsv", "gene\tA\tB\nx\t1,200\t31\ny\t7\t2,500\n")
    assert read_expression(path, decimal=decimal).values[0, 0] == np.float32(first)


def test_both_parsers_agree_across_blocks(tmp_path, monkeypatch):
    values = np.random.default_rng(1).normal(size=(5, 3000))
    values[values > 2] = np.nan
    frame = pd.DataFrame(values, SAMPLES[:5], [f"G{at}" for at in range(3000)])
    path = save(tmp_path / "x.csv", as_text(rows_of(frame)))
    monkeypatch.setattr(body, "_BLOCK_CHARACTERS", 50_000)
    by_arrow = read_expression(path)
    monkeypatch.setattr(body, "_parse_clean", lambda *_: False)
    assert_holds(by_arrow, frame)
    np.testing.assert_array_equal(read_expression(path).values, by_arrow.values)


def test_a_fault_far_down_has_its_line(tmp_path):
    rows = [["gene", "A", "B"], *([f"G{at}", at, 1.5] for at in range(5000))]
    rows[4000][2] = "x"
    with pytest.raises(InputError, match="line 4,001, row 'G3999', column 'B'"):
        read_expression(save(tmp_path / "x.csv", as_text(rows)))


def test_rows_and_columns_that_annotate_samples(tmp_path):
    rows = [
        ROWS[0],
        ["subtype", *"AAB", "", "NA", *"BBB"],
        ["age", *range(50, 58)],
        ["er", *"01010101"],
        *ROWS[1:],
    ]
    for table in (rows, zip(*rows, strict=True)):
        cohort = read_expression(
            save(tmp_path / "x.csv", as_text(table)), annotation_columns=["ER"]
        )
        assert_holds(cohort)
        assert cohort.annotations["subtype"].fillna("?").tolist() == list("AAB??BBB")
        assert cohort.annotations["age"].tolist() == list(range(50, 58))


def test_a_table_without_ids(tmp_path):
    cohort = read_expression(save(tmp_path / "x.txt", as_text(FRAME.T.to_numpy().round(), "\t")))
    np.testing.assert_array_equal(cohort.values, FRAME.round())
    assert not cohort.named_samples and not cohort.named_genes
    assert "no header" in said(cohort, warning=True)


@pytest.mark.parametrize("corner", ["", "gene", "ProbeSet"])
def test_numbers_as_ids_on_both_sides(corner, tmp_path):
    frame = FRAME.set_axis([f"{n:03d}" for n in range(8)]).set_axis(list("123459"), axis=1)
    assert_holds(read_expression(save(tmp_path / "x.csv", as_text(rows_of(frame, corner)))), frame)


def test_samples_named_like_headings_are_samples(tmp_path):
    frame = FRAME.set_axis(["Control", "Batch", "Sample", "Case", "Tumor", "Treatment", "X", "Y"])
    assert_holds(read_expression(save(tmp_path / "x.csv", as_text(rows_of(frame)))), frame)


def test_a_short_header_above_an_empty_last_sample(tmp_path):
    frame = FRAME.mask(FRAME.index.to_series() == "P08")
    assert_holds(
        read_expression(save(tmp_path / "x.csv", frame.T.to_csv(index_label=False))), frame
    )


def anonymous(samples, genes, corner=""):
    return FRAME.set_axis(list(samples)).set_axis(list(genes), axis=1).rename_axis(corner)


@pytest.mark.parametrize(
    ("frame", "hints"),
    [
        (anonymous("abcdefgh", GENES), {}),
        (anonymous("abcdefgh", [f"{n}_at" for n in range(6)], "sample"), {}),
        (anonymous([f"TCGA-AB-000{n}-01" for n in range(8)], "uvwyzq"), {}),
        (anonymous("abcdefgh", "uvwyzq"), {"samples": ["A", "c"]}),
        (anonymous("abcdefgh", "uvwyzq"), {"genes": ["u", "v"]}),
    ],
)
@pytest.mark.parametrize("turned", [False, True])
def test_orientation_follows_the_ids(frame, hints, turned, tmp_path):
    table = frame.T.rename_axis(frame.index.name) if turned else frame
    cohort = read_expression(save(tmp_path / "x.csv", table.to_csv()), **hints)
    assert_holds(cohort, frame)
    assert ("Genes are rows" if turned else "Samples are rows") in said(cohort, warning=False)


def test_without_evidence_genes_are_rows_and_that_is_a_warning(tmp_path):
    frame = anonymous("abcdefgh", "uvwyzq")
    path = save(tmp_path / "x.csv", frame.to_csv())
    assert_holds(read_expression(path), frame.T)
    assert "--orientation samples" in said(read_expression(path), warning=True)
    assert_holds(read_expression(path, orientation="samples"), frame)
