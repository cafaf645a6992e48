"""How every inner loop is compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.extending import overload

# Sums may be reordered, which lets them use vector instructions. Infinity keeps its meaning.
_OPTIONS: Any = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
# A full disk, a damaged file, or code that two first runs at once filed under each other's types.
_CACHE_FAULTS = (OSError, EOFError, UnpicklingError, TypeError)


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code for the next run.

    The cache only saves time, and is never the reason why a run fails.
    """
    compiled = uncached = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # raised when neither the install nor the home folder is writable
        compiled = numba.njit(nogil=True, cache=True, **_OPTIONS)(function)

    @wraps(function)
    def run(*arguments: object) -> object:
        nonlocal compiled
        with suppress(*_CACHE_FAULTS):
            return compiled(*arguments)
        with suppress(*_CACHE_FAULTS):
            compiled.recompile()  # which empties the cache
            return compiled(*arguments)
        compiled = uncached
        return compiled(*arguments)

    overload(run, jit_options=_OPTIONS, strict=False)(lambda *_: function)  # for other kernels
    return cast(Function, run)
