"""A job sent to a new server: as uploads, or as calls that run as fast as it answers."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from openai import OpenAI
from websockets.sync.client import ClientConnection, connect

from benchmarks.jobs import Job, frames
from benchmarks.measuring import Cost, Failure, serving, timed

ROOM = ("--max-upload-mb", 63, "--max-upload-seconds", 7200)


def as_uploads(job: Job) -> Cost:
    with (
        serving(*job.options, *ROOM) as (server, address),
        OpenAI(base_url=f"http://{address}/v1", api_key="unused", max_retries=0) as client,
    ):
        client.models.list()
        upload = partial(client.audio.transcriptions.create, model="default")
        return timed(lambda: [upload(file=file) for file in job.files], server, repeat=True)


def as_calls(job: Job) -> Cost:
    """The client sends any phrase list, and then each frame of 20 ms."""
    phrases = Path(job.grammar).read_text().splitlines() if job.compiles else None
    config = json.dumps({"config": {"phrase_list": phrases}})
    calls = [[config, *frames(file), '{"eof": 1}'] for file in job.files]
    with serving(*(() if job.compiles else job.options)) as (server, address):
        return timed(lambda: [_call(address, call) for call in calls], server, not job.compiles)


def _call(address: str, messages: list[str | bytes]) -> None:
    with (
        connect(f"ws://{address}", proxy=None, ping_interval=None) as line,
        ThreadPoolExecutor(1) as sender,
    ):
        sender.submit(_send, line, messages)
        for reply in map(json.loads, line):
            if "error" in reply:
                raise Failure(reply["error"])


def _send(line: ClientConnection, messages: list[str | bytes]) -> None:
    for message in messages:
        line.send(message)
