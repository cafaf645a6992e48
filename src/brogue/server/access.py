"""Who may use the server."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from brogue.server.refusal import FOREIGN, NO_KEY, Refusal


@dataclass(frozen=True)
class Access:
    api_key: str | None
    on_loopback: bool

    def check(self, connection: HTTPConnection) -> None:
        self._check_site(connection)
        if self.api_key and not secrets.compare_digest(_key(connection), self.api_key.encode()):
            raise Refusal(
                NO_KEY,
                "the API key is missing or wrong: "
                "send `Authorization: Bearer KEY`, or add `?api_key=KEY` to a WebSocket's address",
            )

    def _check_site(self, connection: HTTPConnection) -> None:
        """A browser lets any page post a form or open a WebSocket to any server that it reaches."""
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            raise Refusal(FOREIGN, "pages from other sites may not use this server")
        # A site can also point its own name at 127.0.0.1, and then the origins agree.
        if self.on_loopback and not self.api_key and not _is_local(host):
            raise Refusal(FOREIGN, "reach this server as localhost, or start it with an API key")


def _key(connection: HTTPConnection) -> bytes:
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
