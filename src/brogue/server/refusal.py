"""Why the server says no, in the forms that HTTP and WebSocket clients expect."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from starlette.responses import JSONResponse

from brogue.errors import BrogueError

MAX_MESSAGE_CHARACTERS = 500  # a message may quote what the client sent


class Reason(NamedTuple):
    code: str
    status: int
    close_code: int = 1008  # the WebSocket's "policy violation"


INVALID = Reason("invalid_request", 400)
NO_KEY = Reason("invalid_api_key", 401)
FOREIGN = Reason("foreign_origin", 403)
NO_MODEL = Reason("model_not_found", 404)
TIMED_OUT = Reason("timed_out", 408)
TOO_LARGE = Reason("too_large", 413, 1009)
HUNG_UP = Reason("hung_up", 499)
WEBHOOK_FAILED = Reason("webhook_failed", 502, 1011)
BUSY = Reason("busy", 503, 1013)


class Refusal(Exception):
    """A request that will not be served. The message goes to the client, never to the log."""

    def __init__(self, reason: Reason, message: str, field: str | None = None) -> None:
        super().__init__(message[:MAX_MESSAGE_CHARACTERS])
        self.reason, self.field = reason, field

    def response(self) -> JSONResponse:
        """The error as OpenAI shapes it."""
        status = self.reason.status
        kind = "server_error" if status >= 500 else "invalid_request_error"
        error = {"message": str(self), "type": kind, "param": self.field, "code": self.reason.code}
        headers = {NO_KEY: {"WWW-Authenticate": "Bearer"}, BUSY: {"Retry-After": "1"}}
        return JSONResponse({"error": error}, status, headers.get(self.reason))


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Turn a user's error into the refusal of one field."""
    try:
        yield
    except BrogueError as error:
        raise Refusal(INVALID, str(error), field) from error
