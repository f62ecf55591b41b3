"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from stowly.cargo.handling import SLENDER
from stowly.cargo.problem import SQUARELY
from stowly.packing.engine.kernels.linking import KernelCompiler
from stowly.packing.instance.constraints import Op
from stowly.packing.instance.grids import LOADED
from stowly.packing.instance.scale import SLACK
from stowly.rules.terms import Compare, Relation

F = TypeVar("F", bound=Callable[..., Any])

# Reference counting of the many arrays in a layout would cost more than the geometry, so it is off.
_compile: Any = partial(
    cast(Any, numba.njit),
    _nrt=False,
    error_model="numpy",
    no_cfunc_wrapper=True,
    no_rewrites=True,
    pipeline_class=KernelCompiler,
)
_config: Any = numba.config


@cache
def cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder is named after all the kernels' source."""
    digest = hashlib.sha256(numba.__version__.encode())
    digest.update(
        repr([*Op, *Relation, *Compare, SLACK, SLENDER, LOADED, SQUARELY]).encode()
    )  # Constants from elsewhere are compiled in too.
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return Path(_config.CACHE_DIR or user_cache_path("stowly")) / f"kernels-{digest.hexdigest()[:16]}"


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep it on disk."""
    folder, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    try:
        return cast(F, _compile(cache=True, nogil=True)(function))
    except RuntimeError:  # Nowhere is writable.
        return cast(F, _compile(nogil=True)(function))
    finally:
        _config.CACHE_DIR = folder


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, _compile(no_cpython_wrapper=True)(function))
