"""Real `dask scheduler`, `dask worker` and `tumordask` processes, all on loopback by default."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

REPOSITORY = Path(__file__).parents[2]
LOOPBACK = "127.0.0.1"


def wait_until(condition, what, seconds=120):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return value


def one_message(process, status=1):
    """Return the message with which the process must end within 30 s."""
    assert process.wait(30) == status, process.stderr
    assert "Traceback" not in process.stderr
    (message,) = re.findall("^error: .*", process.stderr, re.MULTILINE)
    return message


def checkpoints(folder):
    return list(folder.glob("run.zarr/*/tasks/*/*.npz"))


class Process:
    """A command in its own process group, with its output in files."""

    def __init__(self, command, stem, environment, folder=None):
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.popen = subprocess.Popen(
                [str(word) for word in command],
                stdout=out,
                stderr=err,
                cwd=folder or stem.parent,
                env={**os.environ, "PYTHONPATH": str(REPOSITORY), **environment},
                start_new_session=True,
                # A shell's background jobs ignore Ctrl-C, and pass that on to their children.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def until(self, condition, what):
        """Wait for `condition()`, which must come true while the process runs."""

        def check():
            ended, value = self.popen.poll() is not None, condition()
            assert value or not ended, f"It ended before {what}:\n{self.stderr}"
            return value

        return wait_until(check, what)

    def until_it_says(self, text):
        self.until(lambda: text in self.stderr, repr(text))

    def wait(self, seconds=240):
        return self.popen.wait(seconds)

    def succeeds(self):
        assert self.wait() == 0, self.stderr
        return self

    def send(self, number):
        """Signal the whole group, as a terminal does."""
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        if self.popen.returncode is None:
            self.send(signal.SIGKILL)
            self.popen.wait()

    def family(self):
        parent = psutil.Process(self.popen.pid)
        return [parent, *parent.children(recursive=True)]


class Processes:
    """Starts processes for one test, and ends them after it."""

    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, *command, environment=None, folder=None):
        stem = self.folder / f"process-{len(self._started)}"
        self._started.append(Process(command, stem, environment or {}, folder))
        return self._started[-1]

    def tumordask(self, *words, prefix=(), **options):
        return self.start(*prefix, sys.executable, "-m", "tumordask", *words, **options)

    def close(self):
        for process in self._started:
            process.kill()


class DaskCluster:
    """A scheduler process, to which worker processes are added.

    `prefix` goes before a command, as `ip netns exec NAME` does, and `words` after it.
    """

    def __init__(self, processes, *words, host=LOOPBACK, environment=None, prefix=()):
        self._processes, self._environment = processes, environment or {}
        self.file = processes.folder / f"scheduler-{id(self)}.json"
        self.workers = []
        self.scheduler = self._dask(
            prefix, "scheduler", "--host", host, "--port", 0, "--scheduler-file", self.file, *words
        )
        self.address = self.scheduler.until(self._described, "its address")["address"]

    def add_workers(self, count, *words, host=LOOPBACK, environment=None, prefix=(), wait=True):
        """Start workers of one thread without nannies, so that one that is killed stays dead."""
        options = ("--host", host, "--nthreads", 1, "--no-nanny", *words)
        new = [
            self._dask(prefix, "worker", self.address, *options, environment=environment)
            for _ in range(count)
        ]
        self.workers += new
        for worker in new if wait else ():
            worker.until_it_says("Registered to")
        return new

    def kill_workers(self):
        while self.workers:
            self.workers.pop().kill()

    def _dask(self, prefix, *words, environment=None):
        command = (sys.executable, "-m", "dask", *words, "--dashboard-address", f"{LOOPBACK}:0")
        scratch = {"DASK_TEMPORARY_DIRECTORY": str(self._processes.folder)}
        variables = {**scratch, **self._environment, **(environment or {})}
        return self._processes.start(*prefix, *command, environment=variables)

    def _described(self):
        with suppress(FileNotFoundError, ValueError):
            return json.loads(self.file.read_text())
