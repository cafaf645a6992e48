"""A worker process for each core, forked from one that has loaded the model. This needs Linux.

The supervisor has no thread and serves nobody. It replaces a worker that dies, and forks a
short-lived process for each grammar that a worker wants compiled.
"""

import gc
import logging
import multiprocessing
import os
import resource
import signal
import socket
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from brogue.server.roster import Phase
from brogue.server.running import Server, keep_clients_out_of_the_log, listen_on

SIGNALS = (signal.SIGINT, signal.SIGTERM)
MIN_LIFE_SECONDS = 1.0  # a worker that keeps dying is replaced no more often than this

log = logging.getLogger(__name__)


def share_port(first: socket.socket, workers: int) -> list[socket.socket]:
    """A socket for each worker, among which Linux spreads the connections.

    They take the place of one that was bound alone, so a port in use is still refused.
    """
    host, port, *_ = first.getsockname()
    first.close()
    return [listen_on(host, port, is_shared=True) for _ in range(workers)]


class Supervisor:
    """It keeps every socket open, so a call that reaches a dead worker's waits for the next."""

    def __init__(self, server: Server, listeners: Sequence[socket.socket]) -> None:
        self._server, self._listeners = server, listeners
        self._roster, self._compiler = server.service.roster, server.service.catalog.compiler
        self._jobs, self._compiler.supervisor = socket.socketpair(type=socket.SOCK_DGRAM)
        self._workers: dict[int, BaseProcess] = {}
        self._births: dict[int, float] = {}

    def run_until_stopped(self) -> None:
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        keep_clients_out_of_the_log()
        gc.freeze()  # or a worker's collections would touch, and so copy, every page
        self._server.supervisor = os.getpid()
        for name in SIGNALS:
            signal.signal(name, self._on_signal)
        for number in range(len(self._listeners)):
            self._start_worker(number)
        self._server.announce()
        while self._workers:
            children = multiprocessing.active_children()  # which also reaps those that have ended
            ends = {child.sentinel for child in [*children, *self._workers.values()]}
            if self._jobs in wait([self._jobs, *ends]):
                self._start_job()
            for number, worker in list(self._workers.items()):
                if not worker.is_alive():
                    self._replace(number)

    def _on_signal(self, *_: object) -> None:
        """Ctrl-C reaches every process, and must count once."""
        if os.getpid() == self._server.supervisor:
            self._roster.advance()

    def _start_worker(self, number: int) -> None:
        def serve() -> None:
            self._roster.worker, self._server.listener = number, self._listeners[number]
            self._server.run_until_stopped()
            if os.getppid() != self._server.supervisor:  # killed, with no chance to tidy up
                self._server.service.discard_files()

        self._workers[number], self._births[number] = _fork(serve), time.monotonic()

    def _replace(self, number: int) -> None:
        status = self._workers.pop(number).exitcode
        self._roster.vacate(number)
        if self._roster.phase == Phase.OPEN:
            log.warning("Worker %d ended with status %s, and is being replaced", number, status)
            time.sleep(max(self._births[number] + MIN_LIFE_SECONDS - time.monotonic(), 0))
            self._start_worker(number)

    def _start_job(self) -> None:
        for descriptor in socket.recv_fds(self._jobs, 1, 1)[1]:
            with socket.socket(fileno=descriptor) as worker:
                try:
                    _fork(self._compiler.do_job, worker)
                except OSError as error:
                    log.warning("A grammar could not be compiled: %s", error.strerror)


def _fork(work: Callable[..., None], *arguments: object) -> BaseProcess:
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process
