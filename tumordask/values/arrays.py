"""Names for the array types that cross layers."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Array = NDArray[Any]
type Matrix = Array | csr_array
type Arrays = dict[str, Array]
"""What a task returns: named numeric arrays, which can be stored without pickling."""
