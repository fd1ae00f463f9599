"""Notices as the Python API gives them."""

import warnings
from collections.abc import Iterable

from tumordask.values.errors import TumordaskWarning
from tumordask.values.notice import Notice


def warn(notices: Iterable[Notice], stacklevel: int = 3) -> None:
    """Raise those that are warnings, by default at the line that called the estimator."""
    for notice in notices:
        if notice.warning:
            warnings.warn(notice.text, TumordaskWarning, stacklevel=stacklevel)
