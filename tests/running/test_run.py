import errno
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.running.datasets import bits, snapshot
from tumordask import InputError
from tumordask.cli import progress
from tumordask.cli.main import main
from tumordask.io.location import Location
from tumordask.io.store import load_result
from tumordask.runtime.runner import Monitor
from tumordask.workflows import folder, memory, run


def run_into(output, words, *more):
    return main([*words, *map(str, more), "-o", str(output)])


def only_error(capsys):
    (line,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("error")]
    return line


@pytest.fixture
def no_report(monkeypatch):
    """Spare the time of the figures, where a test is about the folder."""
    monkeypatch.setattr(folder, "write_report", lambda *_: ())


def test_a_run_finds_the_planted_classes(dataset, finished):
    calls = pd.read_csv(finished / "assignments.csv")
    assert list(calls.columns[:3]) == ["sample", "cluster", "confidence"]
    assert list(calls["sample"]) == list(pd.read_csv(dataset[0], index_col=0).columns)
    assert adjusted_rand_score(dataset[1], calls["cluster"]) > 0.95
    assert (finished / "report.html").exists()


def test_a_finished_run_is_left_alone_and_its_sizes_are_printed(words, copy, capsys):
    before = snapshot(copy)
    assert run_into(copy, words) == 0
    assert snapshot(copy) == before
    output = capsys.readouterr().out
    for name, size in pd.read_csv(copy / "assignments.csv")["cluster"].value_counts().items():
        assert re.search(rf"^ +{name} +{size}$", output, re.MULTILINE)


@pytest.mark.parametrize("change", ["seed", "data", "pairs", "version", "lost file", "lost chunk"])
def test_work_is_not_reused_after_a_change(words, copy, change, monkeypatch, capsys, no_report):
    words = list(words)
    if change == "seed":
        words += ["--seed", "1"]
    elif change in ("data", "pairs"):
        position = 1 if change == "data" else words.index("--constraints") + 1
        shorter = copy.parent / Path(words[position]).name
        shorter.write_text("".join(Path(words[position]).read_text().splitlines(True)[:-1]))
        words[position] = str(shorter)
    elif change == "version":
        monkeypatch.setattr(run, "software_hash", lambda: "another")
    elif change == "lost file":
        (copy / "assignments.csv").unlink()
    else:
        shutil.rmtree(copy / "run.zarr/result/clustering.labels/c")
    assert run_into(copy, words) == 0
    assert re.search(r"members: (\d+)/\1 ", capsys.readouterr().err)
    assert load_result(copy).settings.seed == (change == "seed")


@pytest.mark.parametrize(
    "name", ["assignments.csv", "report.html", "run.zarr/data", "run.zarr", "."]
)
def test_a_users_file_in_the_way_is_refused(words, tmp_path, name, capsys):
    (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "out" / name).write_text("mine")
    before = snapshot(tmp_path)
    assert run_into(tmp_path / "out", words) == 2
    assert snapshot(tmp_path) == before
    assert "out" in only_error(capsys)


def test_bad_input_leaves_no_folder_and_spares_an_earlier_run(words, copy, capsys):
    before = snapshot(copy)
    for output in (copy, copy.parent / "new"):
        assert run_into(output, words, "-k", 61) == 2
        assert "61" in only_error(capsys)
    assert snapshot(copy) == before
    assert not (copy.parent / "new").exists()


@pytest.mark.parametrize("flag", ["-k", "--members", "--markers", "--max-k"])
def test_a_bad_option_is_named_as_it_was_typed(words, tmp_path, flag, capsys):
    assert run_into(tmp_path, words, flag, 0) == 2
    assert f" {flag.lstrip('-').replace('-', '_')} is 0" in only_error(capsys)


def test_a_second_run_cannot_enter_the_folder(words, tmp_path, capsys):
    with folder.claim(tmp_path, Monitor()):
        assert run_into(tmp_path, words) == 2
        with pytest.raises(InputError, match="has not finished"):
            load_result(tmp_path)
    assert "Another run is writing" in only_error(capsys)


@pytest.mark.parametrize("name", ["result", "assignments.csv", "zarr.json"])
def test_a_failure_while_publishing_leaves_nothing_that_loads(
    words, finished, copy, name, monkeypatch, capsys, no_report
):
    def move_in(target, source, move=Location.move_in):
        if source.name == name:
            raise OSError(errno.ENOSPC, "No space left on device")
        move(target, source)

    with monkeypatch.context() as patch:
        patch.setattr(Location, "move_in", move_in)
        assert run_into(copy, words, "--seed", 1) == 1
    assert "No space left" in only_error(capsys)
    with pytest.raises(InputError, match="finished"):
        load_result(copy)
    assert run_into(copy, words) == 0
    assert bits(copy) == bits(finished)
    assert not list(copy.glob("*.edited-*"))


def test_work_too_large_is_refused_with_both_figures(words, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(memory, "allotted_memory", lambda: 260 * 2**20)
    assert run_into(tmp_path, words, "--members", 10_000) == 2
    assert re.search(r"needs about 26\d.* MiB.* has 260.00 MiB", only_error(capsys))


def test_piped_progress_is_plain_lines_with_the_time_left(monkeypatch, capsys):
    clock, lines = iter([0, 1, 30, 41]), progress.Lines()
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    for done in (0, 1, 2, 8):
        lines.advance("members", done, 8)
    expected = "members: 2/8, about 0:01:30 left\nmembers: 8/8 in 41.0 s\n"
    assert capsys.readouterr() == ("", expected)
