"""One dataset, with all its options."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tumordask.values.options import from_text
from tumordask.values.preparing import Preparing
from tumordask.values.reading import Reading
from tumordask.values.reporting import Reporting
from tumordask.values.settings import Settings

# In the order of `Job`'s fields, under their titles in `--help`.
OPTION_GROUPS: dict[str, type] = {
    "clustering": Settings,
    "inputs and prior knowledge": Reading,
    "preparation": Preparing,
    "report": Reporting,
}


@dataclass(frozen=True)
class Job:
    """A `tumordask run`, or a row of a manifest."""

    name: str
    expression: Path
    settings: Settings
    reading: Reading
    preparing: Preparing
    reporting: Reporting

    @property
    def groups(self) -> tuple[Any, ...]:
        return self.settings, self.reading, self.preparing, self.reporting

    @classmethod
    def from_text(
        cls, name: str, expression: str, texts: Mapping[str, Any], folder: Path = Path()
    ) -> Job:
        """Build a job from the text given for each option. Files are relative to `folder`."""
        groups: list[Any] = [from_text(group, texts, folder) for group in OPTION_GROUPS.values()]
        return cls(name, folder / Path(expression).expanduser(), *groups)
