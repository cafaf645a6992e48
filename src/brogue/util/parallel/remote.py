"""Work on a Dask cluster."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import closing, contextmanager
from itertools import repeat

import cloudpickle
import dask
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from brogue.errors import BrogueError
from brogue.util.parallel.blas import one_blas_thread
from brogue.util.parallel.threads import IN_FLIGHT_PER_THREAD, run_item

CONNECT_SECONDS = 3
FIRST_WORKER_SECONDS = 60


class _Parcel:
    """A function on a worker. It, its items and its results all travel as plain pickles.

    Left to Dask, tuples would be taken for tasks, and arrays could arrive unaligned,
    which changes how NumPy rounds.
    """

    def __init__(self, pickled_function: bytes) -> None:
        self._pickled = pickled_function
        self._function = pickle.loads(pickled_function)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._pickled,)

    def work(self, pickled_item: bytes) -> bytes:
        with one_blas_thread:
            result = run_item(self._function, threading.Event(), pickle.loads(pickled_item))
        return cloudpickle.dumps(result)


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, once it has a worker."""
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BrogueError(
            f"cannot reach a Dask scheduler at {address}: "
            "check the address, or start one with `dask scheduler`"
        ) from error
    # Dask would advise scattering a large model, but scattered data dies with its worker.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    with quiet, closing(client):
        _await_worker(client, address)
        yield client


def on_cluster[T, R](client: Client, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map on the cluster's workers, sending `function` once."""
    try:
        # The scheduler keeps a task's arguments, so it can make `function` again for any worker.
        shared = client.submit(_Parcel, cloudpickle.dumps(function), pure=False)
        ahead = IN_FLIGHT_PER_THREAD * max(1, sum(client.nthreads().values()))
        executor, pickled = client.get_executor(pure=False), map(cloudpickle.dumps, items)
        # Dask's own `map` would submit every item at once.
        results = Executor.map(executor, _Parcel.work, repeat(shared), pickled, buffersize=ahead)
        yield from map(pickle.loads, results)
    except KilledWorker as error:
        raise BrogueError(
            "the same item killed several Dask workers: give them more memory"
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise BrogueError(
            "the connection to the Dask scheduler was lost: start it and run this again"
        ) from error


def _await_worker(client: Client, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        raise BrogueError(
            f"the Dask scheduler at {address} has no workers: run `dask worker {address}`"
        ) from error
