"""Clients for `benchmarks.calls`: callers who speak in real time, brief ones, and bad ones."""

import asyncio
import json
import random
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self, cast

import numpy as np
from websockets.asyncio.client import connect
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from brogue import Recognizer

RATE = 8000
FRAME_SECONDS = 0.02
FRAME = round(FRAME_SECONDS * RATE)
PHASES = 5  # moments in each 20 ms at which some of the callers send
QUIET_SECONDS = 10  # after a recording: longer than any timeout
RESULT_START = b'{"status"'


@dataclass(frozen=True)
class Clip:
    """A recording and the quiet after it, with what the library makes of them."""

    frames: list[bytes]  # ready for the wire, so that the callers take little of the processor
    deciding_frame: int  # the one that completes the audio up to the end-point
    file_value: str | None
    stream_value: str | None

    @classmethod
    def of(cls, recognizer: Recognizer, pcm: np.ndarray) -> Self:
        line = np.pad(pcm, (0, QUIET_SECONDS * RATE + -len(pcm) % FRAME))
        frames = [Frame(Opcode.BINARY, row.tobytes()) for row in line.reshape(-1, FRAME)]
        stream = recognizer.stream(RATE)
        stream.feed(line)
        return cls(
            [frame.serialize(mask=True) for frame in frames],
            (round(stream.seconds * RATE) - 1) // FRAME,
            recognizer.recognize(pcm, RATE).value,
            stream.finish().value,
        )


@dataclass(frozen=True)
class Outcome:
    clip: Clip
    value: str | None
    delay: float
    seconds: float  # of audio sent


class Clock:
    """Sends every caller's frames. A timer for each would cost more than the sending does."""

    def __init__(self) -> None:
        self._loop, self._start, self._ticks = asyncio.get_running_loop(), time.perf_counter(), 0
        self._phases: list[list[_Caller]] = [[] for _ in range(PHASES)]
        self._tick()

    def join(self, caller: _Caller) -> float:
        """The time at which its first frame is due."""
        self._phases[self._ticks % PHASES].append(caller)
        return self._due()

    def _due(self) -> float:
        return self._start + self._ticks * FRAME_SECONDS / PHASES

    def _tick(self) -> None:
        while self._due() <= time.perf_counter():
            callers = self._phases[self._ticks % PHASES]
            callers[:] = [caller for caller in callers if caller.send()]
            self._ticks += 1
        self._loop.call_later(max(self._due() - time.perf_counter(), 0.001), self._tick)


class _Caller(asyncio.Protocol):
    """Sends a frame every 20 ms, whether or not the server keeps up, until a result comes.

    It shares the server's cores, so it reads nothing until a result is due, and parses no partial.
    """

    def __init__(self, address: str, clip: Clip, clock: Clock) -> None:
        self._address, self._clip, self._clock = address, clip, clock
        self._sent, self._start, self._received = 0, 0.0, b""
        self.outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(
            ClientProtocol(parse_uri(f"ws://{self._address}")).connect().serialize()
        )

    def data_received(self, data: bytes) -> None:
        if not self._start:
            if not data.startswith(b"HTTP/1.1 101"):
                return self._transport.close()
            self._start = self._clock.join(self)
            self._transport.pause_reading()
        earlier, found, rest = (self._received + data).partition(RESULT_START)
        self._received = found + rest if found else earlier[-len(RESULT_START) :]
        if found:
            with suppress(json.JSONDecodeError):  # the rest is still on its way
                self._conclude(json.JSONDecoder().raw_decode(self._received.decode("latin-1"))[0])

    def connection_lost(self, error: Exception | None) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(ConnectionError("the server hung up before a result"))

    def send(self) -> bool:
        """False once there is nothing more to send."""
        if self._transport.is_closing() or self._sent == len(self._clip.frames):
            return False
        self._transport.write(self._clip.frames[self._sent])
        if self._sent == self._clip.deciding_frame:
            self._transport.resume_reading()
        self._sent += 1
        return True

    def _conclude(self, reply: dict[str, str | None]) -> None:
        # Counted from when the deciding frame was due, so a late caller hides no delay.
        delay = time.perf_counter() - self._start - self._clip.deciding_frame * FRAME_SECONDS
        seconds = self._sent * FRAME_SECONDS
        self.outcome.set_result(Outcome(self._clip, reply["value"], delay, seconds))
        self._transport.close()


async def live_call(address: str, clip: Clip, clock: Clock) -> Outcome:
    host, port = address.split(":")
    new_caller = partial(_Caller, address, clip, clock)
    _, caller = await asyncio.get_running_loop().create_connection(new_caller, host, int(port))
    return await caller.outcome


async def brief_call(address: str, pcm: np.ndarray, drops: bool) -> None:
    """Half a second from the middle of the recording, all at once."""
    async with connect(f"ws://{address}", proxy=None) as call:
        await call.send(pcm[len(pcm) // 2 :][: RATE // 2].tobytes())
        await call.recv()
        if drops:
            return call.transport.abort()
        await call.send('{"eof": 1}')
        await call.recv()


async def bad_call(address: str, chance: random.Random) -> None:
    """Sends noise and stalls, and then drops, or sends what is no command or no WebSocket frame."""
    rubbish = chance.randbytes(999)
    async with connect(f"ws://{address}", proxy=None, open_timeout=None, close_timeout=0) as call:
        await call.send(rubbish)
        await asyncio.sleep(chance.uniform(1, 3))
        match chance.randrange(3):
            case 0:
                call.transport.abort()
            case 1:
                await call.send(rubbish.hex())
            case 2:
                call.transport.write(rubbish)
