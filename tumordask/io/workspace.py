"""A store while a run is writing it: the lock, the checkpoints, and the switch to the result."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tumordask.io.checkpoints import Checkpoints
from tumordask.io.location import Location
from tumordask.io.lock import Lock
from tumordask.io.store import HEADER, RESULT, UNFINISHED, read_header
from tumordask.values.errors import InputError
from tumordask.values.faults import StorageError, reporting_faults
from tumordask.values.notice import Notice


class Workspace:
    """Holds the lock of a store. An earlier result there stays whole until `publish`."""

    def __init__(self, store: Location, say: Callable[[str], None]) -> None:
        _check_ours(store)
        self.store, self._work = store, store / UNFINISHED
        self._lock = Lock(self._work, store, say)

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(StorageError):  # whatever made tidying fail has been reported
            if self._lock.is_held() and not (self.store / HEADER).exists():
                (self.store / RESULT).remove()
        with suppress(StorageError):
            self._lock.release()
        self._work.remove_if_empty()
        self.store.remove_if_empty()

    @contextmanager
    def checkpoints(self, fingerprint: str) -> Iterator[Checkpoints]:
        """Keep tasks' results for the run with this fingerprint, also when it is interrupted."""
        checkpoints = Checkpoints(self._work / "tasks", fingerprint)
        try:
            yield checkpoints
        except InputError:  # the same command would only fail again
            raise
        except BaseException:
            with suppress(StorageError):
                checkpoints.flush()
            raise

    def publish(
        self, staged_store: Path, place_others: Callable[[], tuple[Notice, ...]] = tuple
    ) -> tuple[Notice, ...]:
        """Put a written store in place. It counts as finished only after `place_others`."""
        self._lock.confirm()
        (self.store / HEADER).remove()
        (self.store / RESULT).remove()
        (self.store / RESULT).move_in(staged_store / RESULT)
        notices = place_others()
        (self.store / HEADER).move_in(staged_store / HEADER)
        (self._work / "tasks").remove()
        return notices

    def staging(self) -> AbstractContextManager[Path]:
        return staging(self._work)


@contextmanager
def staging(locked: Location) -> Iterator[Path]:
    """Lend an empty local folder: where `locked` is local, within it, so that moves are renames."""
    with reporting_faults(locked):
        for name in locked.names():
            if name.startswith("staged-"):  # by a run that was killed
                (locked / name).remove()
        within = locked.url if locked.is_local else None
        with TemporaryDirectory(prefix="staged-", dir=within) as folder:
            yield Path(folder)


def _check_ours(store: Location) -> None:
    names = store.names()
    if names and read_header(store) is None and UNFINISHED not in names:
        raise InputError(
            f"{store} exists, but is not a run of tumordask. Move it, or choose another place."
        )
