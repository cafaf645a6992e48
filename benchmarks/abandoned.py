"""Time a call alone, and behind clients that ask for costly work and hang up.

python -m benchmarks.abandoned [--clients 50]

The call names a phrase list that the server has not seen, and sends the sample as fast as the
server answers. It starts as soon as the last of the others has hung up.
"""

import json
import random
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

import psutil
import typer
from websockets.sync.client import connect

from benchmarks.calls import megabytes
from benchmarks.measuring import cpu_seconds, on_cores, serving
from brogue import audio
from brogue.cli.output import print_table
from brogue.evaluation.report import Table
from brogue.model import SAMPLE

WORDS = "oh two seven nine four six double one east west north south street road lane park".split()
PHRASE = "oh two oh seven nine four six double oh one"
PCM = (audio.load(SAMPLE, 8000) * 32767).astype("<i2").tobytes()
PATIENCE_SECONDS = 0.2  # of the clients that hang up: long enough for their work to begin

chance = random.Random(0)


def config(phrases: int) -> str:
    others = [" ".join(chance.choices(WORDS, k=6)) for _ in range(phrases)]
    return json.dumps({"config": {"phrase_list": [PHRASE, *others]}})


def call_seconds(address: str) -> float:
    began = time.perf_counter()
    with connect(f"ws://{address}", proxy=None) as call:
        call.send(config(3))
        frames = [PCM[start : start + 3200] for start in range(0, len(PCM), 3200)]
        replies = []
        for message in [*frames, '{"eof": 1}']:
            call.send(message)
            replies.append(json.loads(call.recv()))
    assert PHRASE in [reply.get("value") for reply in replies], replies[-1]
    return time.perf_counter() - began


def asking_for(phrases: int) -> Callable[[str, ExitStack], None]:
    def ask(address: str, lines: ExitStack) -> None:
        line = connect(f"ws://{address}", proxy=None, close_timeout=0)
        lines.enter_context(line).send(config(phrases))

    return ask


def uploading(address: str, lines: ExitStack) -> None:
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.sln"\r\n\r\n'
    body = head + (PCM * 200)[: 500 * 16000] + b"\r\n--x--\r\n"
    host, port = address.split(":")
    request = (
        f"POST /v1/audio/transcriptions HTTP/1.1\r\nHost: {address}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    lines.enter_context(socket.create_connection((host, int(port)))).sendall(
        request.encode() + body
    )


def behind(
    server: psutil.Process,
    address: str,
    abandon: Callable[[str, ExitStack], None],
    clients: int,
    rounds: int,
) -> tuple[str, ...]:
    alone, after, leftover = [], [], []
    for _ in range(rounds):
        alone += [call_seconds(address) for _ in range(2)]
        with ExitStack() as lines:
            for _ in range(clients):
                abandon(address, lines)
            time.sleep(PATIENCE_SECONDS)
        after.append(call_seconds(address))
        cpu = cpu_seconds(server)
        time.sleep(1)
        leftover.append(cpu_seconds(server) - cpu)
    times = [f"{1000 * median(laps):.0f} ms" for laps in (alone, after)]
    return *times, f"{median(after) / median(alone):.2f}", f"{max(leftover):.0%}", megabytes(server)


@on_cores(2)
def main(clients: int = 50, rounds: int = 3) -> None:
    kinds = {
        "lists of 30 phrases": asking_for(30),
        "lists of 5,000 phrases": asking_for(5000),
        "uploads of 500 s": uploading,
    }
    with serving() as (server, address):
        call_seconds(address)
        rows = [
            (name, *behind(server, address, abandon, clients, rounds))
            for name, abandon in kinds.items()
        ]
    columns = ("abandoned", "call alone", "behind", "ratio", "CPU in the next second", "memory")
    print_table(Table(f"A call behind {clients} clients that hung up", columns, rows))


if __name__ == "__main__":
    typer.run(main)
