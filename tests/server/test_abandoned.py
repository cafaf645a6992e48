"""Work that nobody waits for stops, and never takes the place of work in use."""

import asyncio
import os
import pickle
import socket
import sys
import threading
from concurrent.futures import CancelledError
from multiprocessing import get_context

import pytest

from brogue import Recognizer
from brogue.recognition.session import Session
from brogue.server import catalog
from brogue.server.compiler import Compiler
from brogue.server.limits import Limits
from brogue.server.pool import NICENESS
from brogue.server.service import Service
from brogue.server.settings import Settings
from tests.server.clients import (
    EOF,
    GRAMMAR,
    PATIENCE,
    PHRASE,
    WAV,
    answer,
    ask,
    configure,
    dial,
    eventually,
    in_progress,
    transcribe,
    unfinished_upload,
)


@pytest.fixture
def compiled(monkeypatch):
    """The first phrase of each list that is compiled. One that starts with "wait" waits."""
    firsts, gate, real = [], threading.Event(), catalog.compile_grammar

    def compile_grammar(source, model):
        firsts.append(source[0])
        if source[0].startswith("wait"):
            gate.wait(PATIENCE)
        return real(source, model)

    monkeypatch.setattr(catalog, "compile_grammar", compile_grammar)
    yield firsts, gate
    gate.set()


def test_a_grammar_is_not_compiled_once_its_client_has_gone(start_server, compiled):
    server, (firsts, gate) = start_server(), compiled
    for number in range(20):
        with dial(server) as call:
            configure(call, phrase_list=[f"wait {number}", *["a long list"] * 300])
            eventually(lambda: firsts)
    eventually(lambda: in_progress(server, "call") == 0)
    with dial(server) as call:  # a short list does not wait for a long one
        configure(call, phrase_list=[PHRASE])
        assert answer(call)["value"] == PHRASE
    gate.set()
    transcribe(server, extra_body={"phrase_list": ["last", *["a long list"] * 300]})
    assert firsts == ["wait 0", PHRASE, "last"]


def test_unused_grammars_push_out_none_that_is_in_use(recognizer, compiled, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_KEPT", 1)
    grammars, (firsts, _) = Service(recognizer, {None: GRAMMAR}, Limits()).catalog, compiled

    async def ask_for(phrase):
        return await grammars.question(Settings(phrase_list=[phrase]))

    async def scene():
        grammars.keep(await ask_for("answered"))
        held, _ = await asyncio.gather(ask_for("held"), ask_for("held"))
        for phrase in ("one", "two", "three", "answered", "held"):
            await ask_for(phrase)
        return held

    asyncio.run(scene())
    assert firsts == ["answered", "held", "one", "two", "three"]


def test_the_queue_of_long_lists_is_bounded(start_server, compiled, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_HELD_CHARACTERS", 5000)
    server, (firsts, _) = start_server(), compiled
    with dial(server) as first, dial(server) as second:
        configure(first, phrase_list=["wait", *["a long list"] * 300])
        eventually(lambda: firsts)
        configure(second, phrase_list=["next", *["a long list"] * 300])
        assert '"busy"' in second.recv(PATIENCE)


def test_an_abandoned_upload_stops_or_never_starts(start_server, monkeypatch):
    server, fates, gate, real = start_server(), [], threading.Event(), Recognizer.hear

    def hear(self, blocks, **options):
        fates.append("begun")
        gate.wait(PATIENCE)
        try:
            return real(self, blocks, **options)
        except CancelledError:
            fates.append("stopped")
            raise

    monkeypatch.setattr(Recognizer, "hear", hear)
    uploads = [unfinished_upload(server, rest=WAV + b"\r\n--x--\r\n") for _ in range(40)]
    eventually(lambda: fates and in_progress(server, "upload") == 40)
    for upload in uploads:
        upload.close()
    eventually(lambda: in_progress(server, "upload") == 0)
    begun = len(fates)
    gate.set()
    eventually(lambda: fates.count("stopped") == begun < 40)
    assert transcribe(server).status == "match"
    assert fates.count("begun") == begun + 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
def test_uploads_give_way_to_calls(start_server, monkeypatch):
    server, niceness, finish = start_server(), [], Session.finish
    monkeypatch.setattr(Session, "finish", lambda self: niceness.append(os.nice(0)) or finish(self))
    transcribe(server)
    with dial(server) as call:
        ask(call, EOF)
    assert niceness == [max(NICENESS, os.nice(0)), os.nice(0)]


def for_ever(*_):
    threading.Event().wait()


@pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_jobs_process_ends_when_its_worker_hangs_up():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        job = get_context("fork").Process(target=Compiler(None).do_job, args=[theirs], daemon=True)
        job.start()
        ours.sendall(pickle.dumps((for_ever, None)))
        job.join(0.2)
        assert job.is_alive()
        ours.shutdown(socket.SHUT_RDWR)
        job.join(PATIENCE)
    assert job.exitcode == 0
