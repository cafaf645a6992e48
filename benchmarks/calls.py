"""Load `brogue serve` with live calls, with many calls in a row, and with uploads.

python -m benchmarks.calls [MANIFEST...] [--calls 100] [--seconds 60] [--in-a-row 10000]

The callers say the manifests' recordings, or the bundled sample. They share the server's cores.
"""

import asyncio
import io
import json
import re
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated, cast

import numpy as np
import psutil
import soundfile
import typer
import uvloop
from openai import OpenAI
from websockets.asyncio.client import connect
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from brogue import audio
from brogue.cli.output import print_table
from brogue.corpus import read_corpus
from brogue.parallel import each
from brogue.recognizer import Recognizer
from brogue.report import Table
from brogue.turns import SAMPLE

RATE = 8000
FRAME_SECONDS = 0.02
FRAME = round(FRAME_SECONDS * RATE)
QUIET_SECONDS = 10  # after a recording: longer than any timeout
RAMP_SECONDS = 3  # over which the lines open

Rows = list[tuple[str, str]]


@dataclass(frozen=True)
class Clip:
    pcm: np.ndarray
    frames: list[bytes]  # ready for the wire, so that the callers take little of the processor
    file_value: str | None
    stream_value: str | None  # from the library, given the same audio as the server

    @classmethod
    def of(cls, recognizer: Recognizer, samples: np.ndarray) -> "Clip":
        pcm = (samples * 32768).clip(-32768, 32767).astype("<i2")
        line = np.pad(pcm, (0, QUIET_SECONDS * RATE + -len(pcm) % FRAME))
        frames = [Frame(Opcode.BINARY, row.tobytes()) for row in line.reshape(-1, FRAME)]
        stream = recognizer.stream(RATE)
        return cls(
            pcm,
            [frame.serialize(mask=True) for frame in frames],
            recognizer.recognize(pcm, RATE).value,
            (stream.feed(line) or stream.finish()).value,
        )


@dataclass(frozen=True)
class Outcome:
    clip: Clip
    value: str | None
    delay: float
    seconds: float  # of audio sent


class Caller(asyncio.Protocol):
    """Sends a frame every 20 ms, whether or not the server keeps up, until a result comes."""

    def __init__(self, address: str, clip: Clip) -> None:
        self._loop, self._clip = asyncio.get_running_loop(), clip
        self._socket = ClientProtocol(parse_uri(f"ws://{address}"))
        self._sent = self._replies = 0
        self.outcome: asyncio.Future[Outcome] = self._loop.create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._socket.send_request(self._socket.connect())
        self._transport.writelines(self._socket.data_to_send())

    def data_received(self, data: bytes) -> None:
        self._socket.receive_data(data)
        for event in self._socket.events_received():
            if not isinstance(event, Frame):
                self._start = time.perf_counter()
                self._send()
            elif event.data[:10] == b'{"partial"':
                self._replies += 1
            elif not self.outcome.done():
                self._conclude(json.loads(bytes(event.data)))

    def connection_lost(self, error: Exception | None) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(ConnectionError("the server hung up before a result"))

    def _send(self) -> None:
        if not self._transport.is_closing() and self._sent < len(self._clip.frames):
            self._transport.write(self._clip.frames[self._sent])
            self._sent += 1
            self._loop.call_later(self._due(self._sent) - time.perf_counter(), self._send)

    def _due(self, frame: int) -> float:
        return self._start + frame * FRAME_SECONDS

    def _conclude(self, reply: dict[str, str | None]) -> None:
        # Counted from when the deciding frame was due, so a late caller hides no delay.
        delay = time.perf_counter() - self._due(self._replies)
        seconds = self._sent * FRAME_SECONDS
        self.outcome.set_result(Outcome(self._clip, reply["value"], delay, seconds))
        self._transport.close()


async def keep_calling(
    address: str, clips: Iterator[Clip], wait: float, seconds: float
) -> list[Outcome]:
    """One line, on which a new call starts as soon as the last has its result."""
    loop, (host, port) = asyncio.get_running_loop(), address.split(":")
    outcomes, stop = [], loop.time() + RAMP_SECONDS + seconds
    await asyncio.sleep(wait)
    while loop.time() < stop:
        new_caller = partial(Caller, address, next(clips))
        _, caller = await loop.create_connection(new_caller, host, int(port))
        outcomes.append(await caller.outcome)
    return outcomes


async def live_calls(
    server: psutil.Process, address: str, clips: list[Clip], calls: int, seconds: float
) -> Rows:
    queue, server_before, own_before = cycle(clips), cpu_seconds(server), time.process_time()
    waits = np.linspace(0, RAMP_SECONDS, calls, endpoint=False).tolist()
    lines = await asyncio.gather(*(keep_calling(address, queue, wait, seconds) for wait in waits))
    outcomes = [outcome for line in lines for outcome in line]
    delays = 1000 * np.array([outcome.delay for outcome in outcomes])
    heard = sum(outcome.seconds for outcome in outcomes)
    return [
        ("results", f"{len(outcomes)}"),
        ("same value as the file", f"{sum(o.value == o.clip.file_value for o in outcomes)}"),
        ("same value as a Stream", f"{sum(o.value == o.clip.stream_value for o in outcomes)}"),
        *((f"delay, {p}th percentile", f"{np.percentile(delays, p):.0f} ms") for p in (50, 90, 99)),
        ("longest delay", f"{delays.max():.0f} ms"),
        ("within 300 ms", f"{np.mean(delays <= 300):.1%}"),
        ("server, of a core for each call", f"{(cpu_seconds(server) - server_before) / heard:.2%}"),
        ("callers, of a core for each call", f"{(time.process_time() - own_before) / heard:.2%}"),
        ("memory", megabytes(server)),
    ]


async def brief_call(address: str, clip: Clip, drops: bool) -> None:
    async with connect(f"ws://{address}", proxy=None) as call:
        await call.send(clip.pcm[:RATE].tobytes())
        await call.recv()
        if drops:
            return call.transport.abort()
        await call.send('{"eof": 1}')
        await call.recv()


async def calls_in_a_row(
    server: psutil.Process, address: str, clips: list[Clip], count: int
) -> Rows:
    """Calls of one second, ten at a time. One in ten drops without a word."""
    queue, rows = cycle(clips), []
    for done in range(10, count + 1, 10):
        await asyncio.gather(*(brief_call(address, next(queue), n == 0) for n in range(10)))
        if done % max(count // 100 * 10, 10) == 0:
            rows.append((f"after {done:,} calls", megabytes(server)))
    return rows


def uploads(address: str, recognizer: Recognizer, clips: list[Clip]) -> Iterator[tuple[str, ...]]:
    speech = np.concatenate([clip.pcm for clip in clips])
    with OpenAI(base_url=f"http://{address}/v1", api_key="unused") as client:
        upload = partial(client.audio.transcriptions.create, model="default")
        for seconds, repeats in ((1, 20), (6, 10), (60, 3), (600, 1)):
            file = io.BytesIO()
            soundfile.write(file, np.resize(speech, seconds * RATE), RATE, format="WAV")
            served = median_seconds(partial(upload, file=("a.wav", file.getvalue())), repeats)
            direct = median_seconds(partial(recognizer.recognize, file.getvalue()), repeats)
            yield f"{seconds} s", f"{1000 * served:.0f} ms", f"{1000 * direct:.0f} ms"


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    return float(np.median(timeit.repeat(work, repeat=repeats, number=1)))


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def megabytes(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:.0f} MB"


@contextmanager
def serving(*options: str) -> Iterator[tuple[psutil.Process, str]]:
    command = [sys.executable, "-m", "brogue.cli", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        greeting = process.stderr.readline()
        if not (address := re.search(r"http://(\S+)", greeting)):
            raise SystemExit(greeting + process.stderr.read())
        try:
            yield psutil.Process(process.pid), address[1]
        finally:
            process.terminate()
            sys.stderr.write(process.stderr.read())


def main(
    manifests: Annotated[list[Path] | None, typer.Argument()] = None,
    model: str = "default",
    grammar: str = "digits",
    calls: Annotated[int, typer.Option(help="Live at once. 0 skips this part.")] = 100,
    seconds: Annotated[float, typer.Option(help="For which they are all live.")] = 60,
    in_a_row: Annotated[int, typer.Option(help="Calls to watch memory over.")] = 10_000,
    upload: bool = True,
) -> None:
    recognizer = Recognizer(model, grammar)
    if manifests:
        recordings = [utterance.samples(RATE) for utterance in read_corpus(*manifests)]
    else:
        recordings = [audio.load(SAMPLE.read_bytes(), RATE)]
    clips = list(each(partial(Clip.of, recognizer), recordings))
    places = str(2 * calls + 100)  # a place is freed just after its line dials again
    with serving("--model", model, "--grammar", grammar, "--max-calls", places) as (
        server,
        address,
    ):
        if calls:
            rows = uvloop.run(live_calls(server, address, clips, calls, seconds))
            print_table(Table(f"{calls} live calls in 20 ms frames", ("", ""), rows))
        if in_a_row:
            rows = uvloop.run(calls_in_a_row(server, address, clips, in_a_row))
            print_table(Table("Calls in a row", ("", "memory"), rows))
        if upload:
            times = list(uploads(address, recognizer, clips))
            print_table(Table("Uploads", ("audio", "server", "library"), times))


if __name__ == "__main__":
    typer.run(main)
