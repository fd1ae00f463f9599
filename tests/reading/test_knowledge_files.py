"""Labels, pairs and clinical tables meet the right samples."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.reading.writers import FRAME, SAMPLES, as_text, said, save, write_csv, write_geo
from tumordask import InputError
from tumordask.cli.main import main
from tumordask.values.reading import Reading
from tumordask.workflows.inputs import load_inputs

TCGA = [
    f"TCGA-AB-{patient}-{tissue}"
    for patient in ("0001", "0002", "0003", "0004")
    for tissue in ("01A", "11A")
]


@pytest.fixture
def load(tmp_path):
    def load(samples=SAMPLES, labels=(), constraints=(), annotations=(), suffix=".csv", **options):
        kinds = {"labels": labels, "constraints": constraints, "annotations": annotations}
        files = {
            kind: tuple(
                save(tmp_path / f"{kind}{at}{suffix}", text) for at, text in enumerate(texts)
            )
            for kind, texts in kinds.items()
        }
        return load_inputs(
            write_csv(FRAME.set_axis(samples), tmp_path), Reading(**files, **options)
        )

    return load


def labels_of(inputs):
    return [inputs.prior.classes[code] if code >= 0 else "?" for code in inputs.prior.labels]


def pairs_of(inputs):
    prior = inputs.prior
    return {(a, b, same) for (a, b), same in zip(prior.pairs.tolist(), prior.same, strict=True)}


@pytest.mark.parametrize(
    "text",
    [
        "sample,label\nP01,A\nP03,B\nP04,A\n",
        "P04,A\nP01,A\nP03,B",
        "P99,A\nP01,A\nP03,B\nP04,A\n",
        "\ufeffSample;Label\r\nP01;A\r\nP03;B\r\n;\r\nP04;A\r\n",
        "Our labels, second look\n\nsample\tlabel\np01\tA\n P03 \tB\nP04\ta\n",
        "Our labels, second look\nsample,label\nP01,A\nP03,B\nP04,A\n",
        'Labels,,\n,,\n"label","note","sample"\nA,sure,P01\nB,,P03\nA,,P04\n',
        "tumour,kind\nP01,A\nP03,B\nP04,A\nP05,NA\nP06,[Not Available]\nP07,\nP08,-1\nP02\n",
        ",sample,kind\n0,P01,A\n1,P03,B\n2,P04,A\n",
        "sample,P01,P02,P03,P04,P05\nlabel,A,unclassified,B,A,none\n",
        ",0\nP01,A\nP03,B\nP04,A\n",
        '"x"\n"P01" "A"\n"P03" "B"\n"P04" "A"\n',
        "#sample,label\nP01,A\nP01,A\nP03,B\nP04,A\n",
        "#Patient\tSample\tKind\n#a\tb\tc\n#STRING\tSTRING\tSTRING\n#1\t1\t1\n"
        "PATIENT_ID\tSAMPLE_ID\tSUBTYPE\nx\tP01\tA\ny\tP03\tB\nz\tP04\tA\n",
    ],
)
def test_labels_however_they_are_saved(text, load):
    assert labels_of(load(labels=[text])) == list("A?BA????")


@pytest.mark.parametrize(
    "text",
    [
        "sample_a,sample_b,relation\nP01,P02,must-link\nP03,P05,cannot-link\n",
        "Pairs, from Monday\nsample_a,sample_b,relation\nP01,P02,ML\nP03,P05,CL\n",
        "P02,P01,ML\nP03,P05,CL\nP01,P02,ml\n",
        "Pairs from Monday\n\nA;B;Type\r\np01;P02;Must Link\r\nP03;P05;Cannot_Link\r\n",
        "relation,first,second\nmust,P01,P02\ncan't link,P03,P05\n",
        ",x,y,link\n0,P01,P02,same\n1,P03,P05,different\n",
        "id1,id2,same\nP01,P02,yes\nP03,P05,no\n",
        "sample_a,sample_b,relation,guess\nP01,P02,ML,cannot-link\nP06,P07,,must-link\nP03,P05,CL,\n",
    ],
)
def test_pairs_however_they_are_saved(text, load):
    assert pairs_of(load(constraints=[text])) == {(0, 1, True), (2, 4, False)}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels": ["sample,label\nQ1,A\nQ2,B\n"]}, "ids are 'Q1', 'Q2'; the samples are 'P01'"),
        ({"labels": ["P01,A\nP01,B\n"]}, "'P01' is both 'A' and 'B'"),
        ({"labels": ["sample,x,y\nP01,A,B\n"]}, "'x', 'y'. Choose one with --label-column"),
        ({"labels": ["sample\nP01\n"]}, "needs two columns"),
        ({"labels": ["A,B\nP01,P02\nP03,P04\n"]}, "are ids of samples: 'P02', 'P04'"),
        ({"labels": ["sample,label\n"]}, "no rows"),
        ({"labels": ["sample,label\nP01,A\nP02,B,rare\nP03,A\n"]}, "line 3 has 3 cells"),
        ({"label_column": "kind"}, "no column 'kind'"),
        ({"labels": ["3 2 1\n# A B\n0 1 1\n"], "suffix": ".cls"}, "3 labels for 8 samples"),
        ({"constraints": ["P01,P02,ML\nP01,Q9,CL\n"]}, "1 id matched no sample: 'Q9'"),
        ({"constraints": ["P01,P02,ML\nP01,P03,maybe\n"]}, "Line 2 .* 'maybe'"),
        ({"constraints": ["P01,P02,mustlnk\nP04,P03,ML\n"]}, "Line 1 .* 'mustlnk'"),
        ({"constraints": ["sample_a,sample_b\nP01,P02\n"]}, "no column that says must-link"),
        ({"constraints": ["P01,P01,CL\n"]}, "'P01' with itself"),
        ({"annotations": ["sample,age\nQ1,5\n"]}, "No id in annotations0.csv"),
    ],
)
def test_faults_are_named(files, message, load):
    with pytest.raises(InputError, match=message):
        load(**files)


@pytest.mark.parametrize(
    ("labels", "classes", "in_doubt"),
    [
        ("00111111", "AABBBBBB", False),
        ("xxwwwwww", "AABBBBBB", False),
        ("BBAAAAAA", "BBAAAAAA", False),
        ("11000000", "BBAAAAAA", True),
        ("22111111", "BBAAAAAA", True),
    ],
)
def test_cls_goes_by_position(labels, classes, in_doubt, load):
    inputs = load(labels=[f"8 2 1\n#A B\n{' '.join(labels)}\n"], suffix=".cls")
    assert labels_of(inputs) == list(classes)
    assert ("GSEA" in said(inputs.cohort, warning=True)) == in_doubt


def test_row_numbers_are_not_taken_for_numbered_samples(load):
    inputs = load(
        list("12345678"),
        labels=['"","lab","label"\n1,7,A\n2,8,A\n3,99,B\n4,5,B\n'],
        constraints=["pair,one,other,type\n1,7,8,ML\n2,5,7,CL\n"],
    )
    assert labels_of(inputs) == list("????B?AA")
    assert pairs_of(inputs) == {(6, 7, True), (4, 6, False)}


@pytest.mark.parametrize(
    "top",
    [
        "case_id,case_submitter_id,age\nu1,TCGA-AB-0001,61\n",  # GDC: a row for each treatment
        "bcr_patient_uuid,bcr_patient_barcode,age\nbcr_patient_uuid,bcr_patient_barcode,years\n",
    ],
)
def test_clinical_tables_of_tcga(top, load):
    inputs = load(TCGA, annotations=[f"{top}u1,TCGA-AB-0001,61\n"])
    assert inputs.cohort.annotations["age"].fillna(0).tolist() == [61, 61, 0, 0, 0, 0, 0, 0]


def test_a_class_named_like_a_heading_loses_no_row(load):
    assert labels_of(load(labels=["P01,Case\nP02,Control\n"]))[:2] == ["Case", "Control"]


def test_unmatched_ids_are_counted_and_shown(load):
    inputs = load(
        labels=["P01,A\nQ7,A\nQ8,B\n"],
        constraints=["P01,P02,ML\nQ9,P02,ML"],
        skip_unknown_pairs=True,
    )
    assert "2 ids matched no sample: 'Q7', 'Q8'" in said(inputs.cohort, warning=True)
    assert "'Q9'. Left out 1 pair" in said(inputs.cohort, warning=True)
    assert pairs_of(inputs) == {(0, 1, True)}


def test_rounds_of_partly_answered_files(load):
    header = "sample_a,sample_b,relation,score\n"
    inputs = load(
        labels=["sample,label,why\nP01,A,x\nP02,A,x\nP03,,x\n", "sample,label\nP02,B\nP01,\n"],
        constraints=[
            header + "P01,P02,ML,1\nP03,P04,,1\n",
            header + "P01,P02,CL,1\n",
            header + "P05,P06,,1\n",
        ],
    )
    assert labels_of(inputs) == list("AB??????")
    assert pairs_of(inputs) == {(0, 1, True), (0, 1, False)}
    assert "Skipped 1 row of constraints0.csv" in said(inputs.cohort)
    assert "replaces the earlier label of 'P02'" in said(inputs.cohort, warning=True)
    assert "both as must-link and as cannot-link" in said(inputs.cohort, warning=True)


def test_a_patients_label_goes_to_the_tumour_and_the_annotations_to_both(load):
    table = "patient,label,age\nTCGA.AB.0001,A,61\ntcga-ab-0003,B,48\n"
    inputs = load(
        TCGA, labels=[table], annotations=[table], constraints=["TCGA-AB-0002,TCGA-AB-0004,ML"]
    )
    assert labels_of(inputs) == list("A???B???")
    assert pairs_of(inputs) == {(2, 6, True)}
    assert inputs.cohort.annotations["age"].fillna(0).tolist() == [61, 61, 0, 0, 48, 48, 0, 0]
    assert inputs.prior_columns == ("label",)
    warnings = said(inputs.cohort, warning=True)
    assert "4 normal samples with 4 tumours" in warnings
    assert "several samples of 4 patients: 'TCGA-AB-0001'" in warnings


def test_cbioportal_samples_are_joined_to_their_patients(tmp_path):
    top = "#a\tb\n#a\tb\n#STRING\tSTRING\n#1\t1\n"
    samples = [["PATIENT_ID", "SAMPLE_ID"], *([f"pt{at // 2}", s] for at, s in enumerate(SAMPLES))]
    patients = "PATIENT_ID\tOS_MONTHS\npt3\t4.5\npt0\t1\npt1\t[Not Available]\npt9\t2\n"
    save(tmp_path / "data_clinical_sample.txt", top + as_text(samples, "\t"))
    reading = Reading(annotations=(save(tmp_path / "data_clinical_patient.txt", top + patients),))
    annotations = load_inputs(write_csv(FRAME, tmp_path), reading).cohort.annotations
    assert annotations["OS_MONTHS"].fillna(0).tolist() == [1, 1, 0, 0, 0, 0, 4.5, 4.5]
    assert list(annotations) == ["PATIENT_ID", "OS_MONTHS"]


def test_a_series_matrix_annotates_its_supplementary_table(tmp_path):
    series = write_geo(FRAME[[]], tmp_path, [[f"er: {sign}" for sign in "++++----"]])
    reading = Reading(annotations=(series,), label_column="ER")
    inputs = load_inputs(write_csv(FRAME, tmp_path), reading)
    assert labels_of(inputs) == list("++++----")
    assert inputs.prior_columns == ("er",)


def test_annotations_are_typed_and_repeated_rows_merged(load):
    text = "sample;months;code;sex;drug\n"
    text += "P01;1,5;007;F;x\nP01;1,5;007;F;y\nP02;NA;8;f;x\nP03;12;9;F;x\n"
    cohort = load(annotations=[text]).cohort
    assert cohort.annotations[:3].astype(object).fillna("").to_numpy().tolist() == [
        [1.5, "007", "F", ""],
        ["", "8", "F", "x"],
        [12, "9", "F", "x"],
    ]
    assert "'P01' disagree on 'drug'" in said(cohort, warning=True)


CLINICAL = pd.DataFrame(
    {
        "sample": SAMPLES,
        "Sample Type": ["Primary Tumor", "Normal", "Relapse, local", "NA"] * 2,
        "purity": np.arange(8) / 10,
    }
).to_csv(index=False)


@pytest.mark.parametrize(
    ("keep", "drop", "rows"),
    [
        (["sample_type=primary tumour"], [], [0, 4]),
        (["Sample Type=Normal,Primary Tumor", "purity>=0.1"], [], [1, 4, 5]),
        ([], ["sample_type=Relapse, local", "sample=P01,P02"], [3, 4, 5, 7]),
        ([], ["sample_type=unknown"], [0, 1, 2, 4, 5, 6]),
    ],
)
def test_samples_are_chosen_by_annotation(keep, drop, rows, load):
    cohort = load(annotations=[CLINICAL], keep_samples=keep, drop_samples=drop).cohort
    assert cohort.samples == list(cohort.annotations.index) == [SAMPLES[row] for row in rows]
    np.testing.assert_allclose(cohort.values, FRAME.iloc[rows], rtol=1e-6)
    assert f"{len(rows)} remain" in said(cohort)


def test_knowledge_follows_the_chosen_samples(load):
    pairs = f"{TCGA[2]},{TCGA[4]},ML\n{TCGA[0]},{TCGA[1]},CL\n"
    inputs = load(
        TCGA,
        labels=[f"{TCGA[6]},A\n{TCGA[7]},N"],
        constraints=[pairs],
        keep_samples=["tcga_tissue=tumor"],
    )
    assert (labels_of(inputs), pairs_of(inputs)) == (list("???A"), {(1, 2, True)})
    assert not said(inputs.cohort, warning=True)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("sample_type=Normal,Tumr", "equal to 'Tumr'. Its values are"),
        ("kind=Normal", "no column 'kind'"),
        ("purity>2", "from 0.0 to 0.7"),
        ("sample_type>2", "not a number"),
        ("Normal", "NAME=VALUE"),
        ("purity>=0", "leaves none of 8 samples"),
    ],
)
def test_a_choice_that_matches_nothing_is_refused(choice, message, load):
    with pytest.raises(InputError, match=message):
        load(annotations=[CLINICAL], drop_samples=[choice])


def test_inspect(tmp_path, capsys):
    labels = save(tmp_path / "labels.csv", "P01,A\nP02,B\nP03,B\n")
    words = ["inspect", str(write_csv(FRAME, tmp_path)), "--labels", str(labels)]
    assert main([*words, "--drop-samples", "sample=P08", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["samples"], facts["genes"], facts["rows_are"]) == (8, 6, "genes")
    assert (facts["labels"], facts["prepared"]["samples"]) == ({"A": 1, "B": 2}, 7)
    assert main(words) == 0
    assert "Read 8 samples and 6 genes.\nGenes are rows" in capsys.readouterr().out
    assert main(["inspect", str(save(tmp_path / "empty.csv", ""))]) == 2
    assert capsys.readouterr().err.endswith("empty.csv: it is empty.\n")


NUMBERED = [str(number) for number in range(1, len(SAMPLES) + 1)]


@pytest.mark.parametrize("header", ["label,name", "cluster,id", "grp,id"])
def test_numbered_classes_are_not_taken_for_numbered_samples(load, header):
    inputs = load(NUMBERED, labels=[f"{header}\n1,5\n2,6\n"])
    assert labels_of(inputs)[:6] == ["?", "?", "?", "?", "1", "2"]


@pytest.mark.parametrize("heading", ["age", "nodes"])
def test_a_table_is_not_joined_by_numbers_that_match_by_chance(load, heading):
    with pytest.raises(InputError, match="No id in"):
        load(NUMBERED, annotations=[f"sample,{heading}\nP1,3\nP2,4\nP3,4\n"])


def test_ids_are_found_deep_in_a_table(load):
    header = "project.project_id,cases.case_id,consent,disease,site,cases.submitter_id,age\n"
    rows = [f"TCGA-X,u{n},yes,ductal,breast,TCGA-AB-000{n},5{n}\n" for n in (4, 3, 2, 1)]
    inputs = load(TCGA, annotations=[header + "".join(rows)])
    assert inputs.cohort.annotations["age"].tolist() == [51, 51, 52, 52, 53, 53, 54, 54]


def test_geo_files_are_matched_by_their_accession(load):
    inputs = load([f"GSM{n}_tumour" for n in NUMBERED], labels=["sample,label\nGSM3,a\nGSM1,b\n"])
    assert labels_of(inputs)[:4] == ["b", "?", "a", "?"]


def test_classes_of_plus_and_minus_one_draw_a_warning(load):
    notices = load(NUMBERED, labels=["sample,label\n1,1\n2,-1\n3,1\n"]).cohort.notices
    assert any(each.warning and "-1 was read as unknown" in each.text for each in notices)


@pytest.mark.parametrize(
    "text",
    [
        "3,4,ML,1\n5,6,CL,2\n",
        "3,4,ML,sure\n5,6,CL,sure\n",
        "x,y,relation,confidence\n3,4,ML,1\n5,6,CL,2\n",
        ",a,b,relation\n0,3,4,ML\n1,5,6,CL\n",
    ],
)
def test_numbered_samples_of_pairs_are_not_taken_for_row_numbers(load, text):
    assert load(NUMBERED, constraints=[text]).prior.pairs.tolist() == [[2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3,4,1,ML\n5,6,2,CL\n", "three columns of numbers"),
        ("sample_a,sample_b,relation\n1,2,ML\n3,4,!=\n", "the relation '!='"),
    ],
)
def test_doubtful_pairs_are_refused(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(NUMBERED, constraints=[text])


def test_ids_that_start_with_a_hash_are_no_comments(load):
    inputs = load([f"#{n}" for n in NUMBERED[:-1]] + ["S"], labels=["#1,a\n#2,b\nS,a\n"])
    assert labels_of(inputs) == ["a", "b", *"?" * (len(SAMPLES) - 3), "a"]


def test_words_for_unknown_may_have_underscores(load):
    inputs = load(NUMBERED, labels=["sample,label\n1,not_reported\n2,Not_Assigned\n3,Lum_A\n"])
    assert labels_of(inputs)[:3] == ["?", "?", "Lum_A"]
