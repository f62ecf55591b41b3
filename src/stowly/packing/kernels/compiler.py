"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Reference counting of the many arrays in a layout would cost more than the geometry, so it is off.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder is named after all the kernels' source."""
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return Path(numba.config.CACHE_DIR or user_cache_path("stowly")) / f"kernels-{digest.hexdigest()[:16]}"


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep it on disk."""
    folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # Nowhere is writable.
        return cast(F, numba.njit(nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = folder


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """As `inner`, for a function that is small or has one caller, so that its arrays need not be passed."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
