"""How work travels to a worker and back.

A scheduler or a worker dies, or hangs its client, on a task that it cannot unpickle. So tasks and
results travel as bytes, which are opened only once the worker's version has been checked.
"""

import io
import pickle
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tumordask.runtime.code import code_hash
from tumordask.runtime.runner import run_task
from tumordask.values.arrays import Array
from tumordask.values.faults import ClusterError
from tumordask.values.version import __version__

type Outcome = tuple[str, Any]
"""("value", pickle), ("error", pickle) or ("unfit", what is wrong with the worker)."""

_LARGE_BYTES = 2**18


def pack(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def pack_apart(value: Any) -> tuple[bytes, list[Array]]:
    """Pickle `value` but for its large arrays, which stages share and so are sent only once."""
    arrays: dict[int, Array] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if not isinstance(part, np.ndarray) or part.nbytes < _LARGE_BYTES:
                return None
            arrays[id(part)] = part
            return list(arrays).index(id(part))

    stream = io.BytesIO()
    Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(value)
    return stream.getvalue(), list(arrays.values())


def entry_points() -> tuple[Callable[..., Any], Callable[..., Outcome]]:
    """Return a function that holds data, and one that runs a task.

    Being local, they are pickled as code, and so load where the package is missing.
    """
    wanted, wanted_code = __version__, code_hash()

    def hold(data):  # type: ignore[no-untyped-def]  # an annotation would travel too
        return data

    def enter(argument, function, arrays=()):  # type: ignore[no-untyped-def]
        import socket

        try:
            from tumordask import __version__ as found

            fault = f"has tumordask {found}"
            if found == wanted:
                from tumordask.runtime import code, parcels

                if code.code_hash() == wanted_code:
                    return parcels.execute(argument, function, arrays)
                fault = f"has another commit of tumordask {found}"
        except ImportError as error:
            fault = f"cannot import tumordask ({error})"
        return "unfit", f"A worker on {socket.gethostname()} {fault}"

    return hold, enter


def execute(argument: Outcome, function: bytes, arrays: Sequence[Array]) -> Outcome:
    """Run a task on a worker.

    Errors return as results, since Dask would show their text, which can name samples, in its
    logs and on the dashboard.
    """
    if argument[0] != "value":
        return argument

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Array:
            return np.require(arrays[index], requirements="A")

    try:
        call = Unpickler(io.BytesIO(function)).load()
        return "value", pack(run_task(call, pickle.loads(argument[1])))
    except Exception as error:
        return "error", _pack_error(error)


def unpack(outcome: Outcome) -> Any:
    """Return a task's value, or raise its error."""
    kind, content = outcome
    if kind == "unfit":
        raise ClusterError(
            f"{content}, but needs {__version__} as the client has it. "
            "Install that on every worker, and restart them."
        )
    value = pickle.loads(content)
    if kind == "error":
        raise value
    return value


def _pack_error(error: Exception) -> bytes:
    try:
        portable = pickle.loads(pack(error))
    except Exception:
        portable = RuntimeError(f"{type(error).__name__}: {error}")
    portable.add_note(f"On the worker:\n{traceback.format_exc()}")
    return pack(portable)
