"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Reordered sums let loops use vector instructions. Infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and keep the machine code where a folder allows."""
    options: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    # Otherwise a kernel that another calls exists twice, with its sums in different orders, and
    # the run that compiles gets another copy than those that load the cache.
    options["forceinline"] = True
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home folder can be written
        return numba.njit(**options)(function)
