"""A call's connection: taking it, passing its messages on, and hanging up."""

import asyncio
import time
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from brogue.server import vosk
from brogue.server.call import Call
from brogue.server.limits import Limits
from brogue.server.refusal import TIMED_OUT, Refusal
from brogue.server.service import Service

ASTERISK_SUBPROTOCOL = "ws"
FAREWELL_SECONDS = 2.0  # a client that has stopped reading never takes the last message


async def take_call(service: Service, socket: WebSocket) -> None:
    """Refusals before the handshake are HTTP errors, and later ones are a last message."""
    with service.calls.place(), suppress(WebSocketDisconnect, TimeoutError):
        call = Call(service)
        is_asterisk = ASTERISK_SUBPROTOCOL in socket.scope["subprotocols"]
        # After a refusal, Asterisk would give the dialplan the last partial as a sure answer.
        await call.configure({"partials": not is_asterisk, **socket.query_params})
        await socket.accept(ASTERISK_SUBPROTOCOL if is_asterisk else None)
        try:
            await _converse_within(service.limits, call, socket)
        except Refusal as refusal:
            service.count(refusal)
            async with asyncio.timeout(FAREWELL_SECONDS):
                await socket.send_text(vosk.error_reply(refusal))
                await socket.close(refusal.reason.close_code, refusal.reason.code)


class _Deadline:
    """When to hang up: at the longest call, or once the client has been idle for too long."""

    def __init__(self, limits: Limits, timeout: asyncio.Timeout) -> None:
        self._idle_seconds, self._timeout = limits.idle_seconds, timeout
        self._latest = asyncio.get_running_loop().time() + limits.call_seconds
        self._next_change = 0.0

    def postpone(self) -> None:
        # Resetting a timer costs as much as the rest of a frame, so it is done only now and then.
        if (now := time.monotonic()) >= self._next_change:
            slack = self._idle_seconds / 10
            idle = asyncio.get_running_loop().time() + self._idle_seconds + slack
            self._timeout.reschedule(min(idle, self._latest))
            self._next_change = now + slack


async def _converse_within(limits: Limits, call: Call, socket: WebSocket) -> None:
    try:
        async with asyncio.timeout(None) as timeout:
            await _converse(call, socket, _Deadline(limits, timeout))
    except TimeoutError:
        raise Refusal(
            TIMED_OUT,
            f"a call may last {limits.call_seconds:g} s, "
            f"and be idle for {limits.idle_seconds:g} s: start another",
        ) from None


async def _converse(call: Call, socket: WebSocket, deadline: _Deadline) -> None:
    deadline.postpone()
    while (message := await socket.receive())["type"] == "websocket.receive":
        deadline.postpone()
        if (pcm := message.get("bytes")) is not None:
            await socket.send_text(await call.hear(pcm))
            continue
        command, argument = vosk.read_command(message["text"])
        if command == "config":
            await call.configure(argument)
            continue
        await socket.send_text(await call.end_turn())
        if command == "eof":
            return await socket.close()
