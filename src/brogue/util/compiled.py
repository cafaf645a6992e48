"""How every inner loop is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Sums may be reordered, which lets them use vector instructions. Infinity keeps its meaning.
_LIBERTIES = {"reassoc", "contract", "nsz"}


class _Cache(FunctionCache):
    """Numba's cache, but quicker to read, and never the reason why a run fails."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, SciPy included: 0.3 s and 50 MB.
        # Finished machine code needs only the memory runtime.
        try:
            rtsys.initialize(target_context)
            found = self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None
        # Two processes that compile at once can file their code under each other's names.
        return found if found and found.signature.args == tuple(sig) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # the disk is full
            super().save_overload(sig, data)


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code for the next run."""
    compiled: Any = numba.njit(nogil=True, fastmath=_LIBERTIES, error_model="numpy")(function)
    with suppress(RuntimeError):  # raised when neither the install nor the home folder is writable
        compiled._cache = _Cache(function)
    return cast(Function, compiled)
