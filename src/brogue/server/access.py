"""Who may use the server."""

import ipaddress
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from brogue.errors import BrogueError
from brogue.server.refusal import FOREIGN, NO_KEY, Refusal


@dataclass(frozen=True)
class Access:
    api_key: str | None = None
    origins: Sequence[str] = ()  # of other sites whose pages may use the server, or "*"
    on_loopback: bool = True

    def check(self, connection: HTTPConnection) -> None:
        self.check_site(connection)
        self.check_key(key_of(connection))

    def check_key(self, key: bytes) -> None:
        if self.api_key and not secrets.compare_digest(key, self.api_key.encode()):
            raise Refusal(
                NO_KEY,
                "the API key is missing or wrong: "
                "send `Authorization: Bearer KEY`, or add `?api_key=KEY` to a WebSocket's address",
            )

    def check_site(self, connection: HTTPConnection) -> None:
        """A browser lets any page post a form or open a WebSocket to any server that it reaches."""
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        is_foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
        if is_foreign and origin not in self.origins and "*" not in self.origins:
            message = (
                "pages from other sites may not use this server, unless --allow-origin says so"
            )
            raise Refusal(FOREIGN, message)
        # A site can also point its own name at 127.0.0.1, and then the origins agree.
        if self.on_loopback and not self.api_key and not _is_local(host):
            raise Refusal(FOREIGN, "reach this server as localhost, or start it with an API key")


def checked_origin(written: str) -> str:
    """An origin as a browser would send it."""
    origin = written.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*?#\s]+", origin):
        raise BrogueError(f"{written} is not an origin: write it as https://app.example.com")
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def key_of(connection: HTTPConnection) -> bytes:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.encode("latin-1")  # the bytes as they were sent
    # Browsers and telephone switches cannot add a header to a WebSocket.
    is_socket = connection.scope["type"] == "websocket"
    return connection.query_params.get("api_key", "").encode() if is_socket else b""


def _is_local(host: str) -> bool:
    """Whether no other site's name server has a say in what this name means."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
