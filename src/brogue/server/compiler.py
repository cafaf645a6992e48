"""Compiling grammars away from live calls. It is mostly Python, and would hold the interpreter.

Each job runs in a process that the supervisor forks for it, and that ends when the worker hangs up
on it. With no supervisor it runs on a thread, where only a job that has not begun can be dropped.
"""

import asyncio
import os
import pickle
import select
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from brogue.errors import BrogueError
from brogue.model import Model
from brogue.server.limits import MAX_COMPILE_SECONDS
from brogue.server.pool import give_way

if TYPE_CHECKING:
    from brogue.studies.accents.ensemble import Ensemble

type System = Model | Ensemble

QUICK_SECONDS = 1.0  # after this long, a job gives way to calls


class Compiler:
    def __init__(self, model: System) -> None:
        self.model = model
        self.supervisor: socket.socket | None = None
        # So that a long phrase list never holds up a builtin.
        self._quick, self._slow = ThreadPoolExecutor(2), ThreadPoolExecutor(1)

    async def run[Job, Outcome](
        self, work: Callable[[Job, System], Outcome], job: Job, is_slow: bool = False
    ) -> Outcome:
        threads = self._slow if is_slow else self._quick
        if self.supervisor is None:
            return await asyncio.wrap_future(threads.submit(work, job, self.model))
        ours, theirs = socket.socketpair()
        future = threads.submit(self._delegate, ours, theirs, (work, job))
        try:
            return await asyncio.wrap_future(future)
        finally:
            ours.shutdown(socket.SHUT_RDWR)
            future.add_done_callback(lambda _: ours.close())
            future.add_done_callback(lambda _: theirs.close())

    def _delegate(self, ours: socket.socket, theirs: socket.socket, order: object) -> Any:
        assert self.supervisor is not None
        with theirs:
            socket.send_fds(self.supervisor, [b"."], [theirs.fileno()])
        try:
            ours.sendall(pickle.dumps(order))
            with ours.makefile("rb") as replies:
                outcome = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise BrogueError(
                f"the grammar took over {MAX_COMPILE_SECONDS:g} s or all the memory to compile: "
                "make it smaller"
            ) from error
        if isinstance(outcome, BrogueError):
            raise outcome
        return outcome

    def do_job(self, worker: socket.socket) -> None:
        """All that a forked process does."""
        with suppress(OSError, EOFError, pickle.UnpicklingError), worker.makefile("rb") as orders:
            work, job = pickle.load(orders)
            threading.Thread(target=_end_when_unwanted, args=[worker], daemon=True).start()
            try:
                outcome = work(job, self.model)
            except BrogueError as error:
                outcome = BrogueError(str(error))
            worker.sendall(pickle.dumps(outcome))


def _end_when_unwanted(worker: socket.socket) -> None:
    """The worker sends nothing after its order, so its socket turns readable only by closing."""
    watch = select.poll()
    watch.register(worker, select.POLLIN)
    if not watch.poll(1000 * QUICK_SECONDS):
        give_way(os.getpid())
        watch.poll(1000 * (MAX_COMPILE_SECONDS - QUICK_SECONDS))
    os._exit(0)
