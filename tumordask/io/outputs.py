"""Puts output files in a folder that may hold the user's files too, and harms none of those.

A hidden list in the folder has the hash of each file that tumordask put there. Only a file that
still has that hash is ever replaced or removed.
"""

import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from tumordask.io.location import Location
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice

LIST_NAME = ".tumordask-files.json"


def check_free(folder: Location, names: Collection[str]) -> None:
    """Refuse, before any work, a folder that cannot take `names` as its top-level outputs.

    That is one where the user has a file of such a name, or where another kind of command has put
    its own outputs, which `place_files` would take for stale.
    """
    if folder.is_local and Path(folder.url).is_file():
        raise InputError(f"{folder} is a file, but the output must be a folder.")
    listed = _read_list(folder)
    for name in names:
        if name not in listed and (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and tumordask did not write it. "
                "Move it, or choose another output folder."
            )
    for name in sorted(listed.keys() - set(names)):
        if "/" not in name and ".new-" not in name and (folder / name).exists():
            raise InputError(
                f"{folder} holds {name}, from another kind of tumordask command. "
                "Choose another output folder."
            )


def all_present(folder: Location) -> bool:
    """Say whether the files that were put in `folder` are still there."""
    listed = _read_list(folder)
    return bool(listed) and all((folder / name).exists() for name in listed)


def place_files(
    files: dict[str, Path], folder: Location, *, keep: Collection[str] = ()
) -> tuple[Notice, ...]:
    """Move `files` to their names in `folder`, and remove earlier outputs other than `keep`."""
    listed, notices = _read_list(folder), []
    placed: dict[str, Path] = {}
    for name, source in files.items():
        target, notice = _make_room(folder, name, _hash(source.read_bytes()), listed)
        placed[target] = source
        notices += [Notice(notice, warning=True)] if notice else []
    hashes = {name: [_hash(source.read_bytes())] for name, source in placed.items()}
    # Old and new are both listed while files move, so that a kill leaves none unaccounted for.
    _write_list(folder, listed | {name: listed.get(name, []) + hashes[name] for name in hashes})
    for name, source in placed.items():
        (folder / name).move_in(source)
    for name in listed.keys() - hashes.keys() - set(keep):
        if _hash((folder / name).read()) in listed[name]:
            (folder / name).remove()
    _write_list(folder, {name: listed[name] for name in keep if name in listed} | hashes)
    return tuple(notices)


def _make_room(
    folder: Location, name: str, new_hash: str, listed: dict[str, list[str]]
) -> tuple[str, str | None]:
    """Return the name to write under, and what to tell the user if a file was in the way."""

    def is_free(each: str) -> bool:
        known = (new_hash, *listed.get(each, ()))
        return not (folder / each).exists() or _hash((folder / each).read()) in known

    if is_free(name):
        return name, None
    if name not in listed or (content := (folder / name).read()) is None:
        other = next(filter(is_free, _variants(name, "new")))
        return other, f"{folder / name} is not tumordask's, so its own is written as {other}."
    other = next(each for each in _variants(name, "edited") if not (folder / each).exists())
    (folder / other).write(content)
    return name, f"{folder / name} had been edited, so that version is kept as {other}."


def _variants(name: str, word: str) -> Iterable[str]:
    path = PurePosixPath(name)
    return (str(path.with_stem(f"{path.stem}.{word}-{number}")) for number in count(1))


def _hash(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def _read_list(folder: Location) -> dict[str, list[str]]:
    with suppress(ValueError, AttributeError):
        listed = json.loads((folder / LIST_NAME).read() or b"{}")
        return {name: hashes for name, hashes in listed.items() if _is_inside(name)}
    return {}


def _is_inside(name: str) -> bool:
    """Say whether a relative name stays within its folder."""
    return not Path(name).anchor and ".." not in Path(name).parts


def _write_list(folder: Location, hashes: dict[str, list[str]]) -> None:
    (folder / LIST_NAME).write(json.dumps(hashes, indent=1).encode())
