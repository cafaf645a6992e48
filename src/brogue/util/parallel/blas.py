"""Holding BLAS to one thread, so that it neither fights our threads nor reorders sums."""

import threading
from functools import cache

import numpy  # noqa: F401 (the controller finds only libraries that are loaded)
from threadpoolctl import LibController, OpenBLASController, ThreadpoolController


@cache
def _libraries() -> list[LibController]:
    libraries: list[LibController] = ThreadpoolController().select(user_api="blas").lib_controllers
    return libraries


def _set_threads(counts: list[int]) -> None:
    """The controller's own `limit` takes as long as a step of a live call."""
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()  # the next change may come from another thread


class _SharedLimit:
    """The limit is the whole process's, so the first holder sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders = 0
        self._earlier: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._earlier = [library.get_num_threads() for library in _libraries()]
                _set_threads([1] * len(self._earlier))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                _set_threads(self._earlier)


one_blas_thread = _SharedLimit()
