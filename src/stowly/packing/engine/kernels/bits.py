"""Finding set bits: one instruction when compiled, and plain Python under NUMBA_DISABLE_JIT."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numba.extending import overload

_intrinsics: Any = numbers


def lowest_bit(word: Any) -> int:
    return (int(word) & -int(word)).bit_length() - 1


def highest_bit(word: Any) -> int:
    return int(word).bit_length() - 1


@overload(lowest_bit, strict=False)
def _compiled_lowest_bit(word: Any) -> Callable[[Any], Any]:
    return lambda word: np.int64(_intrinsics.trailing_zeros(word))


@overload(highest_bit, strict=False)
def _compiled_highest_bit(word: Any) -> Callable[[Any], Any]:
    return lambda word: 63 - np.int64(_intrinsics.leading_zeros(word))
