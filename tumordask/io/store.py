"""The run store, run.zarr. Its format is written down in docs/store.md."""

import json
import os
from pathlib import Path
from typing import Any

import zarr

from tumordask.io.arrays import ArrayReader, ArrayWriter
from tumordask.io.location import Location, files_under
from tumordask.io.records import decode, encode
from tumordask.values.errors import InputError
from tumordask.values.faults import reporting_faults
from tumordask.values.result import Result
from tumordask.values.summary import Summary

FORMAT = 1
STORE_NAME = "run.zarr"
HEADER = "zarr.json"  # put in place last, so that it marks the run as finished
RESULT = "result"
UNFINISHED = "tumordask-unfinished"


def store_at(place: str | os.PathLike[str]) -> Location:
    """Return the store that a path or URL means: itself if it ends in .zarr, else its run.zarr."""
    location = Location.of(place)
    inner = location / STORE_NAME
    return location if location.url.endswith(".zarr") and not inner.exists() else inner


def write_store(result: Result, summary: Summary, record: dict[str, Any], folder: Path) -> None:
    """Write a store as the new `folder`. `record` is JSON that says how the run was made."""
    root = zarr.create_group(folder, zarr_format=3)
    group = root.create_group(RESULT)
    save = ArrayWriter(group)
    group.update_attributes({"tree": encode(result, save)})
    header = {
        "format": FORMAT,
        **record,
        "seed": int(result.settings.seed),
        "input_hash": result.input_hash,
        "seconds": result.seconds,
        "summary": encode(summary, save),
        "bytes": sum(path.stat().st_size for path in files_under(folder / RESULT).values()),
    }
    root.update_attributes({"tumordask": header})


def read_header(store: Location) -> dict[str, Any] | None:
    """Return the record of a finished run, or None where `store` is not one."""
    try:
        return dict(json.loads((store / HEADER).read() or b"")["attributes"]["tumordask"])
    except ValueError, KeyError, TypeError:
        return None


def is_whole(store: Location, header: dict[str, Any]) -> bool:
    """Say, without reading them, whether the files of a finished run are all there."""
    return header.get("format") == FORMAT and (store / RESULT).size() == header["bytes"]


def summary_in(header: dict[str, Any]) -> Summary:
    return decode(header["summary"], lambda entry: None)


def load_result(folder: str | os.PathLike[str]) -> Result:
    """Read a finished run from its folder or its store, on disk or at a URL.

    The consensus matrix is read lazily. Every other array is read now, and checked.
    """
    store = store_at(folder)
    _check_finished(store, folder)
    url = str(Path(store.url).resolve()) if store.is_local else store.url
    try:
        with reporting_faults(store):
            group = zarr.open_group(url, path=RESULT, mode="r", zarr_format=3)
            result = decode(group.attrs["tree"], ArrayReader(group))
    except (ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"The run in {store} is damaged ({error}). Run it again.") from error
    if not isinstance(result, Result):
        raise InputError(f"The run in {store} is damaged (it holds no result). Run it again.")
    return result


def _check_finished(store: Location, folder: object) -> None:
    header = read_header(store)
    if header is None and (store / UNFINISHED).exists():
        raise InputError(f"The run in {folder} has not finished. Repeat its command to go on.")
    if header is None:
        raise InputError(f"{folder} holds no finished run: {store / HEADER} is not a run's record.")
    if header.get("format") != FORMAT:
        raise InputError(
            f"The run in {store} has format {header.get('format')}, but this version of tumordask "
            f"reads format {FORMAT}. Install tumordask {header.get('version')} or later."
        )
