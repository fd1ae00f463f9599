"""Names for the array types that cross layers."""

from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = "Array | csr_array"
Arrays: TypeAlias = dict[str, Array]
"""What a task returns: named numeric arrays, which can be stored without pickling."""
