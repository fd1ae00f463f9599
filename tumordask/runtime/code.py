"""Tells apart two commits of the package, which can share a version number."""

import hashlib
from functools import cache
from pathlib import Path

_SOURCES = (".py", ".html", ".css", ".txt")


@cache
def code_hash() -> str:
    """Return a hash that a wheel and its clone share, on any system."""
    paths = sorted(Path(__file__).parents[1].rglob("*"), key=Path.as_posix)
    sources = b"\0".join(path.read_bytes() for path in paths if path.suffix in _SOURCES)
    return hashlib.sha256(sources.replace(b"\r\n", b"\n")).hexdigest()
