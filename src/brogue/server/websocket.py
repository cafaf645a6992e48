"""A WebSocket, which uvicorn hands over once it has read the request to open one.

The `websockets` library does the protocol. Passing each 20 ms frame on through ASGI and a task
would more than double its cost, so a message that needs no waiting is dealt with as it arrives.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, cast

from starlette.requests import HTTPConnection
from starlette.responses import Response
from uvicorn.server import ServerState
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from brogue.server.frames import FrameSplitter, Message, RawFrame, decoded
from brogue.server.limits import MAX_MESSAGE_BYTES, MEGABYTE

MAX_BACKLOG_BYTES = MEGABYTE  # past this, the client's messages wait in the network
MESSAGE_OVERHEAD_BYTES = 64
FAREWELL_SECONDS = 2.0  # a client that has stopped reading never takes the last message


def framed(texts: Iterable[str]) -> bytes:
    return b"".join(Frame(Opcode.TEXT, text.encode()).serialize(mask=False) for text in texts)


class WebSocket(asyncio.Protocol):
    """Runs `serve` on itself, and cancels that when the client goes, unless `is_heard_out`."""

    def __init__(
        self,
        serve: Callable[[WebSocket], Coroutine[Any, Any, None]],
        server_state: ServerState,
        **_: object,
    ) -> None:
        self.is_heard_out = False
        self.patience = 0.0  # seconds of silence from the client until `next` gives up
        self._serve, self._server = serve, server_state
        self._loop = asyncio.get_running_loop()
        self._protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
        self._task: asyncio.Task[None] | None = None
        self._splitter = FrameSplitter()
        self._fragments = bytearray()
        self._is_text = False
        self._backlog: deque[Message] = deque()
        self._backlog_bytes = 0
        self._outgoing: list[bytes] = []
        self._waiter: tuple[asyncio.Future[Any], Callable[[Message], Any]] | None = None
        self._has_request = self._is_gone = self._is_clogged = False
        self._heard_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    # What `serve` uses

    @property
    def is_accepted(self) -> bool:
        return self._protocol.state is not State.CONNECTING

    def accept(self, subprotocol: str | None) -> None:
        if subprotocol:
            self._acceptance.headers["Sec-WebSocket-Protocol"] = subprotocol
        self._protocol.send_response(self._acceptance)
        self._flush()

    def reject(self, response: Response) -> None:
        denial = self._protocol.reject(response.status_code, bytes(response.body).decode())
        del denial.headers["Content-Type"], denial.headers["Content-Length"]
        denial.headers.update((name.title(), value) for name, value in response.headers.items())
        self._protocol.send_response(denial)
        self._flush()

    async def next[Wanted](self, take: Callable[[Message], Wanted | None]) -> Wanted:
        """Give each message to `take`, until it returns something. EOFError if there is no more."""
        self._waiter = (waiter := self._loop.create_future()), take
        self._heard_at = time.monotonic()
        if self._timer is None:
            self._timer = self._loop.call_later(self.patience, self._check_idle)
        self._deliver()
        if waiter.done():
            await asyncio.sleep(0)  # a client that is far ahead must not keep the loop to itself
        return await waiter

    def put_back(self, message: Message) -> None:
        self._backlog.appendleft(message)
        self._backlog_bytes += len(message) + MESSAGE_OVERHEAD_BYTES

    def send(self, frames: bytes) -> None:
        """They leave together, when `next` or `close` is called or the messages at hand run out."""
        self._outgoing.append(frames)

    def close(self, code: int = CloseCode.NORMAL_CLOSURE, reason: str = "") -> None:
        self._flush()
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(code, reason)
            self._flush()

    # What asyncio and uvicorn use

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.connections.add(cast(Any, self))

    def data_received(self, data: bytes) -> None:
        if not self._has_request:
            self._parse(data)
        else:
            for item in self._splitter.feed(data):
                if isinstance(item, RawFrame):
                    self._parse(item.data)
                elif self._is_open:
                    self._add(item)
        self._deliver()
        if self._protocol.state is State.CLOSING or self._protocol.eof_sent:
            self._lose_client()

    def connection_lost(self, error: Exception | None) -> None:
        self._server.connections.discard(cast(Any, self))
        if self._timer:
            self._timer.cancel()
        self._lose_client()

    def pause_writing(self) -> None:
        self._is_clogged = True

    def resume_writing(self) -> None:
        self._is_clogged = False
        self._loop.call_soon(self._deliver)

    def shutdown(self) -> None:
        self.close(CloseCode.SERVICE_RESTART)
        self._transport.close()

    @property
    def _is_open(self) -> bool:
        return self._protocol.state is State.OPEN and not self._protocol.eof_sent

    def _parse(self, data: bytes) -> None:
        was_open = self._is_open
        self._protocol.receive_data(data)
        for event in self._protocol.events_received():
            if isinstance(event, Request):
                self._begin(event)
            elif was_open and isinstance(event, Frame) and event.opcode <= Opcode.BINARY:
                self._assemble(event)

    def _begin(self, request: Request) -> None:
        self._has_request = True
        self._acceptance = self._protocol.accept(request)
        if self._acceptance.status_code != 101:
            return self._protocol.send_response(self._acceptance)
        path, _, query = request.path.partition("?")
        headers = [
            (name.lower().encode(), value.encode("latin-1"))
            for name, value in request.headers.raw_items()
        ]
        scope = {"path": path, "query_string": query.encode(), "headers": headers}
        self.request = HTTPConnection({"type": "websocket", **scope})
        self._task = self._loop.create_task(self._serve(self))
        self._server.tasks.add(self._task)
        self._task.add_done_callback(self._end)

    def _assemble(self, frame: Frame) -> None:
        if frame.opcode is not Opcode.CONT:
            self._is_text = frame.opcode is Opcode.TEXT
        self._fragments += frame.data
        if frame.fin:
            self._add(decoded(bytes(self._fragments), self._is_text))
            self._fragments.clear()

    def _add(self, message: Message) -> None:
        self._heard_at = time.monotonic()
        self._backlog.append(message)
        self._backlog_bytes += len(message) + MESSAGE_OVERHEAD_BYTES

    def _deliver(self) -> None:
        if self._waiter and not self._waiter[0].done():
            waiter, take = self._waiter
            try:
                while self._backlog:
                    message = self._backlog.popleft()
                    self._backlog_bytes -= len(message) + MESSAGE_OVERHEAD_BYTES
                    if (wanted := take(message)) is not None:
                        waiter.set_result(wanted)
                        break
                else:
                    if self._is_gone:
                        waiter.set_exception(EOFError())
            except Exception as error:
                waiter.set_exception(error)
        self._flush()

    def _flush(self) -> None:
        transport, protocol = self._transport, self._protocol
        replies, self._outgoing = self._outgoing if protocol.state is State.OPEN else [], []
        if transport.is_closing():
            return
        if data := b"".join(replies + protocol.data_to_send()):
            transport.write(data)
        if protocol.eof_sent:
            transport.close()
        elif self._is_clogged or (self._backlog_bytes > MAX_BACKLOG_BYTES and not self._is_gone):
            transport.pause_reading()
        elif not transport.is_reading():
            transport.resume_reading()

    def _check_idle(self) -> None:
        """One timer looks now and then, since resetting it would cost as much as a frame."""
        left = self._heard_at + self.patience - time.monotonic()
        if left <= 0 and self._waiter and not self._waiter[0].done():
            self._waiter[0].set_exception(TimeoutError())
        self._timer = self._loop.call_later(left if left > 0 else self.patience, self._check_idle)

    def _lose_client(self) -> None:
        self._is_gone = True
        if self._task and not self.is_heard_out:
            self._task.cancel()
        self._deliver()

    def _end(self, task: asyncio.Task[None]) -> None:
        """The line stays open a moment, or unread audio would reset it before the last reply."""
        self._server.tasks.discard(task)
        self._task = self._waiter = None
        self._is_gone = True
        self._backlog.clear()
        self.close(CloseCode.INTERNAL_ERROR)  # unless it has been closed
        self._loop.call_later(FAREWELL_SECONDS, self._transport.abort)
        with suppress(asyncio.CancelledError):
            task.result()
