import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from tumordask.io import public
from tumordask.values.errors import InputError, TumordaskError

TEXT = b"GENES\tNA\tB\tNA\n1007_s_at\t1.5\t2\t3\n0042\t4\t5\t-6\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setitem(public.CHECKSUMS, "tiny", f"sha256:{hashlib.sha256(TEXT).hexdigest()}")
    monkeypatch.setenv("TUMORDASK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TUMORDASK_COHORTS", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "tiny_database.txt").write_bytes(TEXT)
    return tmp_path


@pytest.fixture
def url(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_folder_stands_in_for_the_network(folder):
    cohort = public.fetch_cohort("tiny")
    assert cohort.values.tolist() == [[1.5, 4], [2, 5], [3, -6]]
    assert cohort.genes == ["1007_s_at", "0042"]
    assert cohort.annotations["class"].tolist() == ["NA", "B", "NA"]


def test_a_download_is_made_once(folder, url):
    assert public.fetch_cohort("tiny", url).values.shape == (3, 2)
    (folder / "tiny_database.txt").unlink()
    assert public.fetch_cohort("tiny", url).values.shape == (3, 2)


def test_changed_bytes_are_refused_and_not_cached(folder, url):
    (folder / "tiny_database.txt").write_bytes(TEXT.replace(b"1.5", b"2.5"))
    with pytest.raises(TumordaskError, match="does not match the known hash"):
        public.fetch_cohort("tiny", url)
    assert not list((folder / "cache").iterdir())
    with pytest.raises(InputError, match="checksum"):
        public.fetch_cohort("tiny", folder)


def test_a_missing_cohort_is_named(folder, url):
    with pytest.raises(TumordaskError, match=r"Could not download .*su-2001_database.txt: 404"):
        public.fetch_cohort("su-2001", url)
    with pytest.raises(InputError, match=r"holds no su-2001_database\.txt"):
        public.fetch_cohort("su-2001", folder)
    with pytest.raises(InputError, match=r"'su2001', but must be one of: .*su-2001"):
        public.fetch_cohort("su2001", folder)
