"""How every inner loop is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets them use vector instructions. Infinity keeps its meaning.
_LIBERTIES = {"reassoc", "contract", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code for the next run."""
    compiled = numba.njit(nogil=True, fastmath=_LIBERTIES, error_model="numpy")(function)
    with suppress(RuntimeError):  # raised when neither the install nor the home folder is writable
        compiled.enable_caching()
    return cast(Function, compiled)
