"""Real servers on loopback, each on a thread of the test's process."""

import threading
from contextlib import ExitStack, contextmanager

import pytest

from brogue.recognition.recognizer import Recognizer
from brogue.server.access import Access
from brogue.server.limits import Limits
from brogue.server.running import Server, listen_on
from brogue.server.service import Service
from brogue.server.webhook import Webhook
from tests.server.clients import GRAMMAR, eventually


@contextmanager
def running(
    recognizer, api_key=None, origins=(), grammars=None, keep_turns=None, webhook=None, **limits
):
    limits = Limits(grace_seconds=0, **limits)
    webhook = webhook and Webhook(webhook, api_key)
    service = Service(recognizer, {None: GRAMMAR}, limits, 1, grammars, keep_turns, webhook)
    with listen_on("127.0.0.1", 0) as listener:
        server = Server(service, listener, Access(api_key, origins))
        thread = threading.Thread(target=server.run_until_stopped, daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started)
            yield server.address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def recognizer():
    return Recognizer(grammar=GRAMMAR)


@pytest.fixture(scope="module")
def server(recognizer):
    """The address of a server with the default limits and no key."""
    with running(recognizer) as address:
        yield address


@pytest.fixture
def start_server(recognizer):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(recognizer, **settings))
