"""`brogue serve` as a process: what it logs, and how it stops."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import openai
import psutil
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
    in_progress,
    metric,
    plain_connection,
    reply,
    request,
    say,
    silence,
    transcribe,
)

KEY = "open-sesame"
UNLOCKED = f"?api_key={KEY}"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")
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
    with serving("--grace-seconds", "0", "--workers", "1") as (process, server):
        assert transcribe(server, ("private.wav", WAV), key=KEY).value == VALUE
        with pytest.raises(openai.BadRequestError, match="private"):
            transcribe(server, ("private.txt", b"private"), key=KEY)
        headers = {"Authorization": f"Bearer {KEY}"}
        form = headers | {"Content-Type": "multipart/form-data; boundary=x"}
        assert request(server, "/v1/audio/transcriptions", b"private", form).status == 400
        with dial(server, UNLOCKED) as call:
            configure(call, phrase_list=[PHRASE, *["private"] * 200])
            assert answer(call)["value"] == PHRASE
            configure(call, grammars={"private": ["private", "private!"], "seven": "digits"})
            assert answer(call)["grammar"] == "seven"
            assert "error" in ask(call, "private")
        with plain_connection(server) as connection:
            connection.sendall(b"GET /private\x1b[2J HTTP/1.1\r\n\r\n")
            assert connection.recv(100).startswith(b"HTTP/1.1 400")
        with dial(server, UNLOCKED) as lingering:
            metrics = request(server, "/metrics", headers=headers).text
            process.send_signal(signal.SIGINT)
            with pytest.raises(ConnectionClosed):
                reply(lingering)
        log = process.communicate(timeout=PATIENCE)[0]
    assert (process.returncode, log, lingering.close_code) == (0, "", 1012)
    assert 'brogue_results_total{kind="call",status="match"} 2.0' in metrics
    assert '{grammar="digits",mode="voice",reason="none",status="match"} 2.0' in metrics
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


def socket_owner(call, workers):
    port = call.local_address[1]
    owners = (one for one in workers for line in one.net_connections() if line.raddr[1:] == (port,))
    return next(owners)


@needs_linux
def test_workers_share_limits_and_metrics_and_one_that_is_killed_drops_only_its_own_calls(tmp_path):
    (menu := tmp_path / "menu.txt").write_text("billing")
    options = ("--workers", "2", "--max-calls", "30", "--grammars", str(tmp_path))
    with serving(*options) as (process, server), ExitStack() as lines:
        workers = psutil.Process(process.pid).children()
        calls = [lines.enter_context(dial(server, UNLOCKED)) for _ in range(30)]
        with pytest.raises(InvalidStatus, match="503"), dial(server, UNLOCKED):
            pass
        menu.write_text(PHRASE)
        assert "Loaded" in process.stdout.readline()
        menu.write_text("<broken")
        assert "still serves" in process.stdout.readline()
        own = [[call for call in calls if socket_owner(call, workers) == one] for one in workers]
        assert [answer(calls[0])["value"] for calls in own] == [VALUE, VALUE]
        say(survivor := own[1][0], SPEECH[:32000])
        workers[0].kill()
        assert "being replaced" in process.stdout.readline()
        with pytest.raises(ConnectionClosed):
            reply(own[0][0])
        assert say(survivor, SPEECH[32000:] + silence(2.5))[0]["value"] == VALUE
        assert in_progress(server, "call", KEY) == len(own[1])
        assert metric(server, "brogue_results_total", KEY, kind="call", status="match") == 3
        while True:  # until a call reaches the new worker
            with dial(server, f"{UNLOCKED}&grammar=menu") as call:
                if socket_owner(call, psutil.Process(process.pid).children()) != workers[1]:
                    eventually(lambda: configure(call, grammar="menu") or answer(call)["value"])
                    break
        process.kill()
        eventually(lambda: not workers[1].is_running() or workers[1].status() == "zombie")


@needs_linux
def test_a_grammar_compiles_in_a_process_whose_death_drops_no_other_call():
    phrases = [f"room {number}" for number in range(60_000)]
    with serving("--workers", "1") as (process, server):
        supervisor = psutil.Process(process.pid)
        with dial(server, UNLOCKED) as call, dial(server, UNLOCKED) as other:
            configure(call, phrase_list=phrases)
            eventually(lambda: len(supervisor.children()) == 2)
            max(supervisor.children(), key=psutil.Process.create_time).kill()
            assert "make it smaller" in reply(call)["error"]
            assert answer(other)["value"] == VALUE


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
