"""The bundled sample, and small clients that send it."""

import json
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from openai import OpenAI
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

from brogue.model import SAMPLE
from tests.fixtures.recordings import encoded

GRAMMAR = "digits?length=10"
VALUE = "0207946001"
PHRASE = "oh two oh seven nine four six double oh one"
WAV = SAMPLE.read_bytes()
SAMPLES, RATE = soundfile.read(SAMPLE, dtype="int16")
SPEECH = SAMPLES.tobytes()
EOF, RESET = '{"eof" : 1}', '{"reset" : 1}'
PATIENCE = 60  # seconds; only a failing test waits so long


def silence(seconds: float, rate: int = RATE) -> bytes:
    return bytes(2 * round(seconds * rate))


TURN = SPEECH + silence(2.5)  # long enough to end a doubtful answer too


def g711(pcm: bytes, law: str = "ulaw") -> bytes:
    return encoded(np.frombuffer(pcm, "<i2"), RATE, "RAW", law.upper())


def speech_at(rate: int) -> bytes:
    return soxr.resample(SAMPLES, RATE, rate).tobytes()


def pieces(pcm: bytes, size: int) -> list[bytes]:
    return [pcm[start : start + size] for start in range(0, len(pcm), size)]


def eventually(condition) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def dial(address: str, path: str = "", **options):
    return connect(f"ws://{address}/{path}", proxy=None, open_timeout=PATIENCE, **options)


def configure(call, **settings) -> None:
    call.send(json.dumps({"config": settings}))


def reply(call) -> dict:
    return json.loads(call.recv(PATIENCE))


def last_replies(call) -> list[dict]:
    """All that comes until the server closes the line in good order."""
    replies = []
    with suppress(ConnectionClosedOK):
        while True:
            replies.append(reply(call))
    return replies


def ask(call, message: str | bytes) -> dict:
    call.send(message)
    return reply(call)


def say(call, pcm: bytes, size: int = 3200) -> list[dict]:
    """Send audio, and return the replies that are results."""
    replies = [ask(call, piece) for piece in pieces(pcm, size)]
    return [one for one in replies if "partial" not in one]


def answer(call) -> dict:
    """The result for the sample, however its turn ends."""
    return [*say(call, SPEECH), ask(call, RESET)][0]


def openai_client(address: str, key: str = "unused") -> OpenAI:
    return OpenAI(base_url=f"http://{address}/v1", api_key=key, max_retries=0, timeout=PATIENCE)


def transcribe(address: str, file=("sample.wav", WAV), model="whisper-1", key="unused", **options):
    with openai_client(address, key) as client:
        return client.audio.transcriptions.create(file=file, model=model, **options)


class Reply(NamedTuple):
    status: int
    text: str


def request(address: str, path: str, body=None, headers=None) -> Reply:
    connection = HTTPConnection(address, timeout=PATIENCE)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.read().decode())
    finally:
        connection.close()


def metric(address: str, name: str, key: str = "", **labels: str) -> float:
    text = request(address, "/metrics", headers={"Authorization": f"Bearer {key}"}).text
    families = text_string_to_metric_families(text)
    samples = (sample for family in families for sample in family.samples)
    return sum(one.value for one in samples if (one.name, one.labels) == (name, labels))


def in_progress(address: str, kind: str, key: str = "") -> float:
    return metric(address, "brogue_in_progress", key, kind=kind)


FORM_START = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\n'


def plain_connection(address: str) -> socket.socket:
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), PATIENCE)


def unfinished_upload(address: str, promised: int = 1000, rest: bytes = b"") -> socket.socket:
    """With the `rest` of its form, only its reply is left unread."""
    connection = plain_connection(address)
    promised = len(FORM_START + rest) if rest else promised
    head = (
        f"POST /v1/audio/transcriptions HTTP/1.1\r\nHost: {address}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {promised}\r\n\r\n"
    )
    connection.sendall(head.encode() + FORM_START + rest)
    return connection


def manual_block(page: str, holding: str) -> str:
    """The first block of code on a page of the manual that has this text."""
    blocks = (Path(__file__).parents[2] / "docs" / page).read_text().split("```")[1::2]
    return next(block for block in blocks if holding in block).partition("\n")[2]
