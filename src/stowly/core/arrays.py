"""Array type names."""

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]


def ranks(*keys: FloatArray | IntArray | BoolArray) -> IntArray:
    """Dense ranks from 0, by the first key, then the next."""
    return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()
