"""`brogue serve` as a process: what it logs, and how it stops."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import openai
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from brogue.errors import BrogueError
from brogue.server.running import listen_on
from tests.server.clients import (
    GRAMMAR,
    PATIENCE,
    PHRASE,
    SPEECH,
    VALUE,
    WAV,
    answer,
    ask,
    configure,
    dial,
    eventually,
    metric,
    reply,
    request,
    say,
    silence,
    transcribe,
)

KEY = "open-sesame"
UNLOCKED = f"?api_key={KEY}"
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@contextmanager
def serving(*options: str):
    command = [sys.executable, "-m", "brogue.cli", "serve", "--port", "0", "--grammar", GRAMMAR]
    with subprocess.Popen(
        [*command, *options],
        env=os.environ | {"BROGUE_API_KEY": KEY},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            greeting = process.stdout.readline()
            found = re.search(r"http://(127\.0\.0\.1:\d+)", greeting)
            assert found, greeting
            yield process, found[1]
        finally:
            process.kill()


@needs_signals
def test_nothing_private_reaches_the_log_or_the_metrics():
    with serving("--grace-seconds", "0") as (process, server):
        assert transcribe(server, ("private.wav", WAV), key=KEY).value == VALUE
        with pytest.raises(openai.BadRequestError, match="private"):
            transcribe(server, ("private.txt", b"private"), key=KEY)
        headers = {"Authorization": f"Bearer {KEY}"}
        form = headers | {"Content-Type": "multipart/form-data; boundary=x"}
        assert request(server, "/v1/audio/transcriptions", b"private", form).status == 400
        with dial(server, UNLOCKED) as call:
            configure(call, phrase_list=[PHRASE, *["private"] * 200])
            assert answer(call)["value"] == PHRASE
            assert "error" in ask(call, "private")
        with dial(server, UNLOCKED) as lingering:
            metrics = request(server, "/metrics", headers=headers).text
            process.send_signal(signal.SIGINT)
            with pytest.raises(ConnectionClosed):
                reply(lingering)
        log = process.communicate(timeout=PATIENCE)[0]
    assert (process.returncode, log, lingering.close_code) == (0, "", 1012)
    assert 'brogue_results_total{kind="call",status="match"} 1.0' in metrics
    assert not re.search(f"private|seven|{VALUE}|{KEY}", metrics)


@needs_signals
def test_at_shutdown_a_caller_may_finish_but_no_other_may_start():
    with serving("--grace-seconds", "600") as (process, server):
        with dial(server, UNLOCKED) as call:
            say(call, SPEECH[:32000])
            process.terminate()
            eventually(lambda: request(server, "/health").status == 503)
            with pytest.raises(InvalidStatus, match="503"), dial(server, UNLOCKED):
                pass
            assert say(call, SPEECH[32000:] + silence(1.5))[0]["value"] == VALUE
        assert process.wait(PATIENCE) == 0


def test_metrics_count_audio_and_results(start_server):
    server = start_server()
    transcribe(server)
    with dial(server) as call:
        answer(call)
    for kind in ("call", "upload"):
        assert metric(server, "brogue_results_total", kind=kind, status="match") == 1
        seconds = metric(server, "brogue_audio_seconds_total", kind=kind)
        assert seconds == pytest.approx(len(SPEECH) / 16000)


def test_a_port_in_use_is_explained():
    with listen_on("127.0.0.1", 0) as taken, pytest.raises(BrogueError, match="--port"):
        listen_on(*taken.getsockname())
