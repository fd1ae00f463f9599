import json

import pytest

from tumordask.io.location import Location, files_under
from tumordask.io.outputs import LIST_NAME, place_files


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def place(out, contents, **options):
    sources = {name: out.parent / f"source-{number}" for number, name in enumerate(contents)}
    for name, source in sources.items():
        source.write_text(contents[name])
    return [notice.text for notice in place_files(sources, Location.of(out), **options)]


def held(out):
    return {name: path.read_text() for name, path in files_under(out).items() if name != LIST_NAME}


def test_earlier_outputs_are_replaced_or_removed_and_other_files_stay(out):
    (out / "notes.txt").write_text("mine")
    place(out, {"a.csv": "1", "tables/b.csv": "1", "c.csv": "1"})
    assert not place(out, {"a.csv": "2"}, keep=["c.csv"])
    assert held(out) == {"notes.txt": "mine", "a.csv": "2", "c.csv": "1"}


def test_a_users_file_of_the_same_name_stays_where_it_is(out):
    (out / "a.csv").write_text("mine")
    for content in "12":
        assert "a.new-1.csv" in place(out, {"a.csv": content})[0]
        assert held(out) == {"a.csv": "mine", "a.new-1.csv": content}


def test_edits_to_outputs_are_kept(out):
    place(out, {"a.csv": "1", "b.csv": "1"})
    (out / "a.csv").write_text("my a"), (out / "b.csv").write_text("my b")
    assert "a.edited-1.csv" in place(out, {"a.csv": "2"})[0]
    assert held(out) == {"a.csv": "2", "a.edited-1.csv": "my a", "b.csv": "my b"}


def test_the_list_cannot_reach_outside_its_folder(out):
    place(out, {"a.csv": "1"})
    (out.parent / "a.csv").write_text("1")
    listed = json.loads((out / LIST_NAME).read_text())
    (out / LIST_NAME).write_text(json.dumps({"../a.csv": listed["a.csv"]}))
    place(out, {"b.csv": "1"})
    assert (out.parent / "a.csv").exists()
