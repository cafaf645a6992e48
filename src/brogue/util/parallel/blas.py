"""Holding BLAS to one thread, so that it neither fights our threads nor reorders sums."""

import threading
from contextlib import ExitStack
from functools import cache

import numpy  # noqa: F401 (the controller finds only libraries that are loaded)
from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


class _SharedLimit:
    """The limit is the whole process's, so the first holder sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._limit.enter_context(_controller().limit(limits=1, user_api="blas"))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                self._limit.close()


one_blas_thread = _SharedLimit()
