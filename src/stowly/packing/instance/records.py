"""NumPy records that a type checker can see: a class declares the fields, and `dtype_of` makes their dtype.

The classes are never instantiated. What the code handles are NumPy's structured scalars, whose fields read as
attributes both in Python and in Numba.
"""

from collections.abc import Hashable, Iterator
from functools import cache, partial
from operator import itemgetter
from typing import Any, Protocol, Self, TypeVar, cast, get_type_hints, overload

import numpy as np
from numpy.typing import NDArray


class Record:
    def copy(self) -> Self:
        raise NotImplementedError


class Bounds(Record):
    """A cuboid, in whole grid units."""

    x0: int
    y0: int
    z0: int
    x1: int
    y1: int
    z1: int


R = TypeVar("R", bound=Record)
R_co = TypeVar("R_co", bound=Record, covariant=True)


class Records(Protocol[R_co]):
    """An array of records. A field's name gives its column."""

    @overload
    def __getitem__(self, key: int, /) -> R_co: ...
    @overload
    def __getitem__(self, key: tuple[int, int], /) -> R_co: ...
    @overload
    def __getitem__(self, key: str, /) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: slice | NDArray[Any] | list[Any], /) -> "Records[R_co]": ...
    def __setitem__(self, key: Any, value: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[R_co]: ...
    def __array__(self) -> NDArray[Any]: ...
    def copy(self) -> "Records[R_co]": ...
    def take(self, indices: NDArray[Any], /) -> Any: ...
    def ravel(self) -> Any: ...


def dtype_of(fields: type[Record]) -> np.dtype[Any]:
    return _dtype_of(cast(Hashable, fields))


@cache
def _dtype_of(fields: Hashable) -> np.dtype[Any]:
    hints = get_type_hints(fields)
    # `numpy.record` would do, but it looks every attribute up in Python, which takes ten times as long.
    scalar = type("Scalar", (np.void,), {name: property(itemgetter(name), partial(_set, name)) for name in hints})
    return np.dtype((scalar, [(name, "f8" if hint is float else "i8") for name, hint in hints.items()]), align=True)


def _set(name: str, record: Any, value: float) -> None:
    record[name] = value


def new_records(fields: type[R], shape: int | tuple[int, int]) -> Records[R]:
    return cast(Records[R], np.zeros(shape, dtype_of(fields)))


def blank_records(fields: type[R], shape: int | tuple[int, int]) -> Records[R]:
    """Not even zeroed: for arrays that are written before they are read."""
    return cast(Records[R], np.empty(shape, dtype_of(fields)))


def new_record(fields: type[R], **values: float) -> R:
    record = np.zeros(1, dtype_of(fields))[0]
    for name, value in values.items():
        record[name] = value
    return cast(R, record)


def from_rows(fields: type[R], rows: NDArray[np.int64]) -> Records[R]:
    """The same memory as records, for a class whose fields are all integers."""
    return cast(Records[R], rows.view(dtype_of(fields)).ravel())


def joined(*arrays: Records[R]) -> Records[R]:
    """Without the dtype, NumPy would turn the records into plain structs."""
    return cast(Records[R], np.concatenate(arrays, dtype=np.asarray(arrays[0]).dtype))
