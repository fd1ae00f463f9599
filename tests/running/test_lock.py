import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tumordask.io import lock
from tumordask.io.location import Location
from tumordask.values.errors import InputError


@pytest.fixture
def take(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.03)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.5)
    taken = []

    def take():
        taken.append(lock.Lock(Location.of(tmp_path), Location.of("results"), print))
        return taken[-1]

    yield take
    for each in taken:
        each.release()


def test_one_of_many_contenders_takes_over_from_a_dead_process(take, tmp_path):
    code = "import os, sys; from tumordask.io.lock import *; p = Location.of(sys.argv[1]); "
    subprocess.run([sys.executable, "-c", code + "Lock(p, p, print); os._exit(0)", tmp_path])
    assert list(tmp_path.iterdir())
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(take) for _ in range(8)]
    (winner,) = [each.result() for each in attempts if not each.exception()]
    winner.release()
    assert not list(tmp_path.iterdir())


def test_a_holder_on_another_machine_is_known_by_its_heartbeat(take, monkeypatch):
    take()
    names = iter(range(10**6))
    monkeypatch.setattr(lock, "_machine", lambda: next(names))
    monkeypatch.setattr(lock, "LEASE_SECONDS", 30)
    with pytest.raises(InputError, match="Another run is writing results"):
        take()


@pytest.mark.parametrize("content", [json.dumps({"machine": "elsewhere"}), ""])
def test_a_silent_holder_is_waited_out(take, tmp_path, capsys, content):
    (tmp_path / "lock-0").write_text(content)
    assert take().is_held()
    assert "Waiting" in capsys.readouterr().out


def test_a_holder_that_was_displaced_may_not_publish(take, tmp_path):
    first = take()
    (tmp_path / "lock-1").write_text("")
    with pytest.raises(InputError, match="Another run"):
        first.confirm()
    first.release()
    assert [path.name for path in tmp_path.iterdir()] == ["lock-1"]
