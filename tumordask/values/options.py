"""Options are declared once, as dataclass fields, and serve as flags and as manifest columns.

`tumordask --help` loads the modules that declare options, so they import no numerical library.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tumordask.values.errors import InputError


@dataclass(frozen=True)
class Option:
    """How one field is typed by a user."""

    name: str  # the manifest column; the flag has dashes for its underscores
    help: str
    parse: Callable[[str], Any]
    metavar: str | None
    repeats: bool  # the flag can be repeated, and a manifest cell holds several with `;` between

    @property
    def flag(self) -> str:
        return f"-{self.name}" if len(self.name) == 1 else f"--{self.name.replace('_', '-')}"

    def read(self, text: str, folder: Path) -> Any:
        try:
            value = self.parse(text)
        except ValueError as error:
            raise InputError(f"{self.name} cannot be {text!r}. It is: {self.help}.") from error
        return folder / value.expanduser() if self.parse is Path else value


def option(
    default: Any,
    help: str,
    parse: Callable[[str], Any] = str,
    *,
    name: str | None = None,
    metavar: str | None = None,
    repeats: bool = False,
) -> Any:
    """Declare a field that users can set. `parse=Path` marks a file, `parse=switch` a bare flag."""
    spelling = {"name": name, "metavar": metavar, "repeats": repeats}
    return field(default=default, metadata={"help": help, "parse": parse, **spelling})


def options_of(group: Any) -> dict[str, Option]:
    """Return the options of a dataclass, by field name."""
    return {
        each.name: Option(**{**each.metadata, "name": each.metadata["name"] or each.name})
        for each in fields(group)
        if each.metadata
    }


def from_text[Group](group: type[Group], texts: Mapping[str, Any], folder: Path = Path()) -> Group:
    """Build `group` from the text given for each option's name; files are relative to `folder`."""
    parsed, options = {}, options_of(group)
    for field_name, each in options.items():
        given = texts.get(each.name) or ""
        if isinstance(given, str):
            given = given.split(";") if each.repeats else [given]
        if values := tuple(each.read(text.strip(), folder) for text in given if text.strip()):
            parsed[field_name] = values if each.repeats else values[0]
    try:
        return group(**parsed)
    except InputError as error:  # it begins with the name in Python, which the user did not type
        name, _, rest = str(error).partition(" ")
        if name not in options:
            raise
        raise InputError(f"{options[name].name} {rest}") from error


def switch(text: str) -> bool:
    """Read yes or no, as typed in a manifest."""
    words = ("no", "yes", "false", "true", "0", "1")
    return bool(words.index(text.lower()) % 2)


def comma_list(text: str) -> tuple[str, ...]:
    """Read a list of names with commas between them."""
    return tuple(part.strip() for part in text.split(",") if part.strip())


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a value that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}, but must be one of: {', '.join(choices)}.")


def check_integer(name: str, value: Any, lowest: int, highest: int) -> None:
    """Refuse a value that is not a whole number within the bounds."""
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not whole or not lowest <= value <= highest:
        raise InputError(
            f"{name} is {value!r}, but must be a whole number from {lowest} to {highest:,}."
        )
