"""One worker: listening, and stopping cleanly."""

import asyncio
import gc
import ipaddress
import logging
import os
import socket
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any, cast

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from brogue.errors import BrogueError
from brogue.server.access import Access
from brogue.server.app import create_app
from brogue.server.catalog import is_for_the_log
from brogue.server.connection import take_call
from brogue.server.limits import MAX_HEAD_BYTES
from brogue.server.roster import Phase
from brogue.server.service import Service
from brogue.server.websocket import WebSocket
from brogue.util.files import reason
from brogue.util.parallel.blas import one_blas_thread

BACKLOG = 2048

log = logging.getLogger(__name__)


def listen_on(host: str, port: int, is_shared: bool = False) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=BACKLOG, reuse_port=is_shared)
    except (OSError, UnicodeError) as error:
        raise BrogueError(
            f"cannot listen on {host} port {port} ({reason(error)}): change --host or --port"
        ) from error


class _Http(HttpToolsProtocol):
    """Uvicorn's own would wait for ever for a request to start, or for its headers to end."""

    def __init__(self, seconds: float, **options: Any) -> None:
        super().__init__(**options)
        self._seconds = seconds
        self._head_bytes: int | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._timer = self.loop.call_later(self._seconds, transport.abort)

    def connection_lost(self, error: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(error)

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.transport.abort()

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._timer.cancel()
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete and not self.transport.is_closing():
            self._timer = self.loop.call_later(self._seconds, self.transport.abort)


class Server(uvicorn.Server):
    """Serves until SIGINT or SIGTERM, or until `should_exit` is set."""

    def __init__(self, service: Service, listener: socket.socket, access: Access) -> None:
        self.service, self.listener = service, listener
        self.supervisor: int | None = None  # its process id
        host, port, *_ = listener.getsockname()
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._access = access = replace(access, on_loopback=ipaddress.ip_address(host).is_loopback)
        config = uvicorn.Config(
            create_app(service, access),
            http=cast(Any, partial(_Http, service.limits.request_seconds)),
            ws=cast(Any, partial(WebSocket, partial(take_call, service, access))),
            lifespan="off",
            log_config=None,
            log_level="error",  # below this it logs addresses, which may hold the key
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)

    def announce(self) -> None:
        log.info("Listening on http://%s and ws://%s", self.address, self.address)
        if not (self._access.on_loopback or self._access.api_key):
            log.warning("Anyone who can reach this address may use it: set BROGUE_API_KEY")

    def run_until_stopped(self) -> None:
        keep_clients_out_of_the_log()
        # A full collection would walk all of numba's objects, while every call waited.
        gc.freeze()
        self.service.roster.pids[self.service.roster.worker] = os.getpid()
        with one_blas_thread:
            self.run([self.listener])

    async def main_loop(self) -> None:
        compiles = self.service.roster.worker == 0
        following = asyncio.create_task(self.service.catalog.follow_folder(compiles))
        await super().main_loop()
        following.cancel()

    async def on_tick(self, counter: int) -> bool:
        is_open = self.service.roster.phase == Phase.OPEN
        return await super().on_tick(counter) or not is_open or self._is_orphan()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Let callers finish, since uvicorn hangs up on them at once."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self.service.limits.grace_seconds):
                while self._has_callers() and not self._is_orphan():
                    await asyncio.sleep(0.05)
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second signal cuts the wait short. Uvicorn's own would end the process as killed."""
        self.should_exit = True
        if self.supervisor is None:
            self.service.roster.advance()

    def _has_callers(self) -> bool:
        """While all drain, an idle worker stays too, to turn away those who reach its socket."""
        roster = self.service.roster
        whose = roster.worker if roster.phase == Phase.OPEN else slice(None)
        is_busy = any(taken[whose].any() for taken in roster.taken.values())
        return is_busy and roster.phase != Phase.STOPPING

    def _is_orphan(self) -> bool:
        return self.supervisor not in (None, os.getppid())


def keep_clients_out_of_the_log() -> None:
    # Their complaints about a damaged form or frame quote it.
    for library in ("python_multipart", "websockets.server"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    for handler in logging.getLogger().handlers:
        handler.addFilter(is_for_the_log)
