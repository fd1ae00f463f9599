"""Opens the user's files, and turns every way in which that fails into one message."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tumordask.io.limits import FREE_EXPANSION, MAX_LINE, check_expansion, check_limit
from tumordask.values.errors import InputError
from tumordask.values.wording import counted

PARQUET = (".parquet", ".pq")
_UNREAD = {
    **dict.fromkeys((".rds", ".rdata", ".rda"), "In R, save the matrix with write.csv."),
    **dict.fromkeys((".h5", ".loom"), "Read it with scanpy, and save it as .h5ad."),
    ".cel": "Normalise the arrays first, as with RMA, or use the GEO series matrix.",
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name `path` in any error of the block. The readers' own messages continue that sentence."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(
            f"Cannot read {path}: it is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8. "
            "Any other file needs its suffix: .gz, .zip, .xlsx, .parquet or .h5ad."
        ) from error
    except MemoryError as error:
        raise InputError(f"Cannot read {path}: it does not fit in the memory allowed.") from error
    except (InputError, *_DAMAGE) as error:
        cause = str(getattr(error, "strerror", None) or error)
        if cause.startswith("Cannot read "):  # a file inside the folder `path` has been named
            raise
        raise InputError(
            f"Cannot read {path}: {cause}{'' if cause[-1:] in '.?' else '.'}"
        ) from error


@contextmanager
def parsed_as(kind: str) -> Iterator[None]:
    """Blame the file for whatever another library's parser raises on it."""
    try:
        yield
    except InputError, MemoryError, FileNotFoundError:
        raise
    except Exception as error:
        raise InputError(f"it is damaged, or is not {kind} ({error})") from error


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Say how to install the optional library that the block imports, if it is absent."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f'this format needs an extra. In the clone of tumordask, run: pip install ".[{extra}]"'
        ) from error


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    if len(names) != 1:
        raise InputError(f"the archive holds {counted(len(names), 'file')}. Unpack it first.")
    with parsed_as("a plain zip archive"):
        return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def plain_name(path: Path) -> str:
    """Return the file's name without the suffix of its compression."""
    return path.stem if path.suffix.lower() in _UNPACKERS else path.name


def format_suffix(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


class _Unpacked(io.RawIOBase):
    """Decompresses well ahead of its reader, to refuse a bomb before any of it is parsed."""

    def __init__(self, packed: IO[bytes], suffix: str) -> None:
        self._packed, self._stream = packed, _UNPACKERS[suffix](packed)
        self._ahead, self._size = io.BytesIO(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ahead.readinto(buffer):
            return count
        # gzip takes up to 256 KiB more than it has used, so a smaller step would hide the ratio.
        unpacked = self._stream.read(8 * FREE_EXPANSION)
        self._size += len(unpacked)
        check_expansion(self._packed.tell(), self._size)
        self._ahead = io.BytesIO(unpacked)
        return self._ahead.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressed if its suffix says so."""
    suffix = path.suffix.lower()
    with reading(path), path.open("rb") as stream:
        if format_suffix(path) in (".tar", ".tgz"):
            raise InputError("it is an archive of several files. Unpack it first.")
        if advice := _UNREAD.get(format_suffix(path)):
            raise InputError(f"this format is not read. {advice}")
        yield io.BufferedReader(_Unpacked(stream, suffix)) if suffix in _UNPACKERS else stream


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        yield text


class Lines:
    """The lines of a text, numbered, bounded in length, and with a way to put some back."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._returned: list[str] = []
        self.number = 0  # of the last line taken
        self.last = ""  # the last line taken that was not blank

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> str:
        line = self._returned.pop() if self._returned else self._stream.readline(MAX_LINE + 1)
        if not line:
            raise StopIteration
        check_limit("characters in one line", len(line), MAX_LINE)
        if "\0" in line:
            raise InputError("it is not UTF-8 text, nor a format that its suffix names.")
        self.number += 1
        self.last = self.last if line.isspace() else line
        return line

    def take(self, most_lines: int, most_characters: int, least_lines: int = 1) -> list[str]:
        taken: list[str] = []
        for line in self:
            taken.append(line)
            most_characters -= len(line)
            if len(taken) >= (most_lines if most_characters > 0 else least_lines):
                break
        return taken

    def put_back(self, lines: list[str]) -> None:
        self._returned.extend(reversed(lines))
        self.number -= len(lines)

    def peek(self) -> str:
        """Return the next line that is not blank, or "" at the end."""
        lines = self.take(100, 2**16)
        self.put_back(lines)
        return next((line for line in lines if line.strip()), "")
