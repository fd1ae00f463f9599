"""Progress on stderr: bars on a terminal, and plain lines in a pipe or a log."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

from tumordask.runtime.runner import Monitor

_LINE_SECONDS = 5.0


@contextmanager
def show_progress() -> Iterator[Monitor]:
    if not sys.stderr.isatty():
        yield Lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False
    ) as bars:
        yield Bars(bars)


class Lines(Monitor):
    """A line when a stage ends, and one every few seconds until then."""

    def __init__(self) -> None:
        self._started: dict[str, float] = {}
        self._printed: dict[str, float] = {}
        self._lock = threading.Lock()

    def say(self, text: str) -> None:
        with self._lock:
            super().say(text)

    def advance(self, stage: str, done: int, total: int) -> None:
        now = monotonic()
        if done == 0:
            self._started[stage] = self._printed[stage] = now
        elif done == total:
            self.say(f"{stage}: {done}/{total} in {now - self._started[stage]:.1f} s")
        elif now - self._printed[stage] >= _LINE_SECONDS:
            left = (now - self._started[stage]) * (total - done) / done
            self.say(f"{stage}: {done}/{total}, about {timedelta(seconds=round(left))} left")
            self._printed[stage] = now


class Bars(Monitor):
    """A bar for each stage that is under way."""

    def __init__(self, bars: Any) -> None:
        self._bars = bars
        self._shown: dict[str, Any] = {}

    def say(self, text: str) -> None:
        self._bars.console.out(text, highlight=False)

    def advance(self, stage: str, done: int, total: int) -> None:
        if stage not in self._shown:
            self._shown[stage] = self._bars.add_task(stage, total=total)
        self._bars.update(self._shown[stage], completed=done)
        if done == total:
            self._bars.remove_task(self._shown.pop(stage))
