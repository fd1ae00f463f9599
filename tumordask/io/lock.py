"""One writer a folder, on any filesystem and on S3, with nothing to clear after `kill -9`.

Lock files are numbered, and the highest rules. Taking over means creating the next number, which
only one process can do. The holder keeps rewriting its file, to show that it is alive.
"""

import json
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from tumordask.io.location import Location
from tumordask.values.errors import InputError
from tumordask.values.faults import StorageError

BEAT_SECONDS = 3.0
LEASE_SECONDS = 24.0


class Lock:
    """The right to write `subject`, held from construction until `release`."""

    def __init__(self, folder: Location, subject: Location, say: Callable[[str], None]) -> None:
        self._folder, self._subject = folder, subject
        former = self._numbers()
        if former and self._is_alive(self._file(former[-1]), say):
            raise self._taken()
        self._number = former[-1] + 1 if former else 0
        if not self._file(self._number).create(_identity(0)):
            raise self._taken()
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True, name="tumordask lock")
        self._heart.start()

    def is_held(self) -> bool:
        return self._numbers()[-1:] == [self._number]

    def confirm(self) -> None:
        """Raise if another run took over, as it may while this one is suspended."""
        if not self.is_held():
            raise self._taken()

    def release(self) -> None:
        self._released.set()
        self._heart.join()
        for number in self._numbers() if self.is_held() else [self._number]:
            self._file(number).remove()

    def _beat(self) -> None:
        beats = 0
        while not self._released.wait(BEAT_SECONDS):
            beats += 1
            with suppress(StorageError):  # the run's own next write reports it
                if self.is_held():
                    self._file(self._number).write(_identity(beats))

    def _is_alive(self, file: Location, say: Callable[[str], None]) -> bool:
        """Ask the system about a holder on this machine; watch any other for a sign of life."""
        content = file.read()
        with suppress(ValueError, KeyError):
            holder = json.loads(content or b"")
            if holder["machine"] == _machine():
                return _is_running(holder["pid"], holder["started"])
        say(
            f"{self._subject} is locked. Waiting up to {LEASE_SECONDS:g} s to see if its run lives."
        )
        deadline = time.monotonic() + LEASE_SECONDS
        while (now := file.read()) == content and time.monotonic() < deadline:
            time.sleep(BEAT_SECONDS / 6)
        return now not in (content, None)

    def _file(self, number: int) -> Location:
        return self._folder / f"lock-{number}"

    def _numbers(self) -> list[int]:
        names = [name for name in self._folder.names() if name.startswith("lock-")]
        return sorted(int(name.removeprefix("lock-")) for name in names)

    def _taken(self) -> InputError:
        return InputError(
            f"Another run is writing {self._subject}. Wait for it, or choose another folder."
        )


def _identity(beats: int) -> bytes:
    holder = {"machine": _machine(), "pid": os.getpid(), "started": psutil.Process().create_time()}
    return json.dumps({**holder, "beats": beats}).encode()


def _machine() -> str:
    """Name the place within which process ids mean the same. Containers each have their own."""
    return f"{socket.gethostname()} {Path(os.path.realpath('/proc/self/ns/pid')).name}"


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        # Ids are reused, and start times shift a little when the clock is set.
        return abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
