"""A file or folder on this machine or behind a URL such as s3://bucket/folder."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import fsspec

from tumordask.values.errors import InputError
from tumordask.values.faults import reporting_faults

_NO_FILE = (FileNotFoundError, IsADirectoryError, NotADirectoryError)


@dataclass(frozen=True)
class Location:
    """A path or URL. It holds no credentials: those come from this machine's environment."""

    url: str

    @classmethod
    def of(cls, place: str | os.PathLike[str]) -> Location:
        text = os.fspath(place).removeprefix("file://")
        if "://" not in text:
            return cls(str(Path(text).expanduser()))
        try:
            fsspec.get_filesystem_class(text.split("://")[0])
        except (ImportError, ValueError) as error:
            extra = 'in the clone of tumordask, run: pip install ".[s3]"'
            advice = extra if text.startswith("s3") else error
            raise InputError(f"{text} cannot be opened here: {advice}") from error
        return cls(text.rstrip("/"))

    def __truediv__(self, name: str) -> Location:
        return Location(str(Path(self.url, name)) if self.is_local else f"{self.url}/{name}")

    def __str__(self) -> str:
        return self.url

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    @property
    def _files(self) -> Any:
        # Other processes change these folders, so listings must not be remembered.
        protocol = "file" if self.is_local else self.url.split("://")[0]
        return fsspec.filesystem(protocol, use_listings_cache=False)

    def exists(self) -> bool:
        with reporting_faults(self):
            return bool(self._files.exists(self.url))

    def names(self) -> list[str]:
        """Return the names in this folder, if it exists."""
        with reporting_faults(self), suppress(FileNotFoundError):
            paths = self._files.ls(self.url, detail=False)
            return sorted(path.rstrip("/").rsplit("/", 1)[-1] for path in paths)
        return []

    def size(self) -> int:
        """Return the bytes of all the files in this folder."""
        with reporting_faults(self):
            return sum(each["size"] for each in self._files.find(self.url, detail=True).values())

    def read(self) -> bytes | None:
        """Return the content of this file, if it exists."""
        with reporting_faults(self), suppress(*_NO_FILE):
            return bytes(self._files.cat_file(self.url))
        return None

    def write(self, content: bytes) -> None:
        """Replace this file in one step."""
        with reporting_faults(self):
            if not self.is_local:
                self._files.pipe_file(self.url, content)
                return
            partial = self._made_parent() / f".{uuid4().hex}.partial"
            try:
                partial.write_bytes(content)
                partial.replace(self.url)
            finally:
                partial.unlink(missing_ok=True)

    def create(self, content: bytes) -> bool:
        """Write this file unless it exists. Of several processes that try, one gets True."""
        with reporting_faults(self):
            if self.is_local:
                self._made_parent()
            with suppress(FileExistsError):
                self._files.pipe_file(self.url, content, mode="create")
                return True
        return False

    def move_in(self, source: Path) -> None:
        """Move a file here, or a folder where there is none."""
        with reporting_faults(self):
            if self.is_local:
                self._made_parent()
                shutil.move(source, self.url)
            else:
                files = files_under(source)
                targets = [(self / name).url.removesuffix("/.") for name in files]
                self._files.put([str(path) for path in files.values()], targets)

    def remove(self) -> None:
        """Remove this file or folder, if it exists. Only for what tumordask wrote."""
        with reporting_faults(self), suppress(FileNotFoundError):
            if not self.is_local:  # not by `rm`, which would read * and [ in a name as a pattern
                for path in self._files.find(self.url):
                    self._files.rm_file(path)
            elif Path(self.url).is_dir():
                shutil.rmtree(self.url)
            else:
                Path(self.url).unlink()

    def remove_if_empty(self) -> None:
        if self.is_local:
            with suppress(OSError):
                Path(self.url).rmdir()

    def _made_parent(self) -> Path:
        parent = Path(self.url).parent
        parent.mkdir(parents=True, exist_ok=True)
        return parent


def files_under(folder: Path) -> dict[str, Path]:
    """Return the files at any depth by their relative names. A file is its own, named '.'."""
    paths = [folder] if folder.is_file() else sorted(folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
