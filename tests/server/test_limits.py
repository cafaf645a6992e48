"""Limits, and clients that stall, drop or send rubbish."""

import json
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import openai
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from brogue.recognition.turn import Turn
from brogue.server.limits import MAX_EMPTY_MESSAGES, MAX_MESSAGE_BYTES, MEGABYTE
from tests.server.clients import (
    FORM_START,
    PATIENCE,
    SPEECH,
    TURN,
    VALUE,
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
    unfinished_upload,
)


def last_words(call) -> dict:
    """The last message before the server hangs up."""
    with suppress(ConnectionClosed):
        while True:
            message = reply(call)
    return message


def test_a_call_too_many_is_refused_until_a_place_is_free(start_server):
    server = start_server(calls=1)
    with dial(server):
        with pytest.raises(InvalidStatus, match="503") as caught, dial(server):
            pass
        assert caught.value.response.headers["Retry-After"] == "1"
        assert transcribe(server).value == VALUE
    eventually(lambda: in_progress(server, "call") == 0)
    with dial(server) as call:
        assert answer(call)["value"] == VALUE
    assert metric(server, "brogue_refusals_total", reason="busy") == 1


def test_an_upload_too_many_is_refused_until_a_place_is_free(start_server):
    server = start_server(uploads=1)
    with unfinished_upload(server):
        eventually(lambda: in_progress(server, "upload") == 1)
        with pytest.raises(openai.InternalServerError, match="try again") as caught:
            transcribe(server)
        assert caught.value.code == "busy"
    eventually(lambda: in_progress(server, "upload") == 0)
    assert transcribe(server).value == VALUE


def test_a_large_upload_is_refused_before_it_is_sent(server):
    with unfinished_upload(server, promised=1000 * MEGABYTE) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_upload_that_hides_its_size_is_refused_too(start_server):
    server = start_server(upload_megabytes=1)
    chunks = iter([FORM_START, bytes(MEGABYTE), bytes(MEGABYTE)])
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    status, text = request(server, "/v1/audio/transcriptions", chunks, headers)
    assert status == 413
    assert "1 MB" in json.loads(text)["error"]["message"]


def test_long_audio_is_refused(start_server):
    server = start_server(upload_seconds=2, call_seconds=100)
    with pytest.raises(openai.BadRequestError, match="limit of 2 s"):
        transcribe(server)
    with dial(server) as call:
        assert ask(call, silence(101))["code"] == "too_large"


def test_a_large_message_or_phrase_list_is_refused(server):
    with dial(server) as call, pytest.raises(ConnectionClosed):
        ask(call, bytes(MAX_MESSAGE_BYTES + 1))
    with dial(server) as call:
        configure(call, phrase_list=["a" * 1000] * 1100)
        assert "phrase list may hold" in reply(call)["error"]


def test_a_flood_of_empty_messages_is_refused_but_small_frames_are_not(server):
    with dial(server) as call:
        assert not say(call, silence(1.1), size=16)
        for _ in range(MAX_EMPTY_MESSAGES + 1):
            with suppress(ConnectionClosed):
                call.send(b"")
        assert "no audio" in last_words(call)["error"]


def test_stalled_clients_lose_their_places(start_server):
    server = start_server(idle_seconds=0.3)
    with dial(server) as call, unfinished_upload(server) as upload:
        assert reply(call)["code"] == "timed_out"
        assert upload.recv(100).startswith(b"HTTP/1.1 408")
        eventually(lambda: in_progress(server, "call") == in_progress(server, "upload") == 0)


def test_a_call_ends_at_its_limit_however_long_it_may_be_idle(start_server):
    with dial(start_server(call_seconds=0.3, idle_seconds=10 * PATIENCE)) as call:
        assert reply(call)["code"] == "timed_out"


def test_bad_clients_affect_no_other_call(server, caplog):
    rubbish = random.Random(0).randbytes(20_000)
    with dial(server) as good, dial(server) as stalled, plain_connection(server):
        assert not say(good, SPEECH[:32000])
        stalled.send(SPEECH[:9001])
        with dial(server) as dropped:
            dropped.send(SPEECH)
            dropped.socket.shutdown(socket.SHUT_RDWR)
        with dial(server) as noisy:
            say(noisy, rubbish, size=4999)
            noisy.socket.sendall(rubbish)
        with plain_connection(server) as scanner:
            scanner.sendall(rubbish)
        unfinished_upload(server).close()
        assert [one["value"] for one in say(good, SPEECH[32000:] + silence(1.5))] == [VALUE]
        eventually(lambda: in_progress(server, "call") == 2)
    assert not [
        record
        for record in caplog.records
        if record.name.startswith("uvicorn.") and record.exc_info
    ]


def test_calls_at_once_each_get_their_own_answer(server):
    def value(number: int) -> str | None:
        with dial(server) as call:
            configure(call, grammar="boolean" if number % 2 else "digits")
            return answer(call)["value"]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(value, range(8))) == [VALUE, None] * 4


def test_a_connection_that_sends_no_whole_request_is_closed(start_server):
    server = start_server(idle_seconds=0.3)
    health = f"GET /health HTTP/1.1\r\nHost: {server}\r\n"
    for sent in ("", health, f"{health}\r\n{health}"):
        with plain_connection(server) as connection, suppress(ConnectionResetError):
            connection.sendall(sent.encode())
            while connection.recv(1000):  # it times out if the server never closes
                pass


def test_endless_headers_are_cut_off(server):
    with plain_connection(server) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: " + b"a" * 32 * MEGABYTE)


def test_pings_alone_do_not_keep_a_place(start_server):
    with dial(start_server(idle_seconds=0.3), ping_interval=0.05) as call:
        assert reply(call)["code"] == "timed_out"


def test_a_message_may_come_in_fragments(server):
    with dial(server) as call:
        call.send(['{"config": {"gram', 'mar": "digits"}}'])
        assert call.ping().wait(PATIENCE)
        call.send([SPEECH[:1001], b"", SPEECH[1001:] + silence(3)])
        assert reply(call)["value"] == VALUE


@pytest.mark.parametrize(
    ("cores", "lead_in", "is_on_loop"), [(1, 0, True), (1, 16, False), (2, 0, False)]
)
def test_only_a_worker_with_one_core_ends_a_short_turn_on_its_loop(
    start_server, monkeypatch, cores, lead_in, is_on_loop
):
    monkeypatch.setattr("brogue.server.service.cores", lambda: cores)
    server, threads, recognize = start_server(), [], Turn.recognize

    def watched(turn):
        threads.append(threading.current_thread().name)
        return recognize(turn)

    monkeypatch.setattr(Turn, "recognize", watched)
    with dial(server) as call:
        configure(call, no_input_timeout=60)
        assert say(call, silence(lead_in) + TURN, size=640)[0]["value"] == VALUE
    assert {not name.startswith("call") for name in threads} == {is_on_loop}
