"""What the subcommands have in common: flags from declared options, and printed notices."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.options import options_of, switch


def add_options(parser: argparse.ArgumentParser, title: str, group: type) -> None:
    """Add a flag for each option of `group`. Read them with `from_text(group, vars(arguments))`."""
    section = parser.add_argument_group(title)
    for each in options_of(group).values():
        shape: dict[str, Any] = {
            "metavar": each.metavar or ("FILE" if each.parse is Path else None)
        }
        if each.repeats:
            shape["action"] = "append"
        if each.parse is switch:
            shape = {"action": "store_const", "const": "yes"}
        section.add_argument(each.flag, dest=each.name, help=each.help.replace("%", "%%"), **shape)


def check_file_place(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"The output is {path}, but must be a file in a folder that exists.")


def print_notices(notices: Iterable[Notice]) -> None:
    """Print warnings on stderr, and the rest on stdout."""
    for notice in notices:
        if notice.warning:
            print(f"warning: {notice.text}", file=sys.stderr)
        else:
            print(notice.text)
