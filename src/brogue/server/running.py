"""Listening, and stopping cleanly."""

import asyncio
import gc
import ipaddress
import logging
import socket
from contextlib import suppress
from types import FrameType

import uvicorn

from brogue.errors import BrogueError
from brogue.server.access import Access
from brogue.server.app import create_app
from brogue.server.limits import MAX_MESSAGE_BYTES
from brogue.server.service import Service
from brogue.util.files import reason
from brogue.util.parallel.blas import one_blas_thread

log = logging.getLogger(__name__)


def listen_on(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise BrogueError(
            f"cannot listen on {host} port {port} ({reason(error)}): change --host or --port"
        ) from error
    # Connections inherit this, so one whose client vanishes before its request is let go.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return listener


class Server(uvicorn.Server):
    """Serves until SIGINT or SIGTERM, or until `should_exit` is set."""

    def __init__(self, service: Service, listener: socket.socket, api_key: str | None) -> None:
        self._service, self._listener = service, listener
        host, port, *_ = listener.getsockname()
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._access = Access(api_key, ipaddress.ip_address(host).is_loopback)
        config = uvicorn.Config(
            create_app(service, self._access),
            lifespan="off",
            log_config=None,
            log_level="warning",  # below this it logs addresses, which may hold the key
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_ping_interval=None,  # Asterisk reads, and so answers, only while it sends audio
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)

    def run_until_stopped(self) -> None:
        # Its complaints about a damaged form quote the form.
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
        # A full collection would walk all of numba's objects, while every call waited.
        gc.freeze()
        with one_blas_thread:
            self.run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        log.info("Listening on http://%s and ws://%s", self.address, self.address)
        if not (self._access.on_loopback or self._access.api_key):
            log.warning("Anyone who can reach this address may use it: set BROGUE_API_KEY")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Give callers a moment to finish, since uvicorn hangs up on them at once."""
        self._service.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._service.limits.grace_seconds):
                while self._service.is_busy and not self.force_exit:
                    await asyncio.sleep(0.05)
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second signal cuts the wait short. Uvicorn's own would end the process as killed."""
        self.force_exit, self.should_exit = self.should_exit, True
