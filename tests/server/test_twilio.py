"""Twilio's Media Streams, with the messages of its reference page, and a webhook on loopback."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosedError, ConnectionClosedOK, InvalidStatus

from tests.server.clients import (
    SAMPLES,
    SPEECH,
    TURN,
    VALUE,
    dial,
    eventually,
    g711,
    in_progress,
    last_replies,
    pieces,
    reply,
)


class Stream:
    def __init__(self, call, **parameters):
        self.call, self.sent = call, 0
        call.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        self.send(
            "start",
            streamSid="MZ1",
            accountSid="AC1",
            callSid="CA1",
            tracks=["inbound"],
            mediaFormat={"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
            customParameters=parameters,
        )

    def send(self, event, **body):
        self.sent += 1
        envelope = {"event": event, "sequenceNumber": str(self.sent), "streamSid": "MZ1"}
        self.call.send(json.dumps(envelope | {event: body}))

    def media(self, **tracks):
        cut = (pieces(g711(pcm), 160) for pcm in tracks.values())
        for chunk, frames in enumerate(zip(*cut, strict=True)):
            for track, frame in zip(tracks, frames, strict=True):
                times = {"chunk": str(chunk + 1), "timestamp": str(20 * chunk)}
                self.send("media", track=track, payload=base64.b64encode(frame).decode(), **times)

    def mark(self):
        message = reply(self.call)
        assert message.keys() == {"event", "streamSid", "mark"}
        return json.loads(message["mark"]["name"])


@pytest.fixture
def application():
    """Notes what is posted to it, and answers each result with the next of its `answers`."""
    state = SimpleNamespace(events=[], answers=[], keys=set(), status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.keys.add(self.headers["Authorization"])
            state.events.append(event)
            self.send_response(state.status)
            self.end_headers()
            if event["event"] == "result" and state.answers:
                self.wfile.write(json.dumps(state.answers.pop(0)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        state.address = f"http://127.0.0.1:{listener.server_port}/heard"
        yield state
        listener.shutdown()


def test_with_no_webhook_it_sends_only_what_twilio_takes(server):
    with dial(server, "twilio") as call:
        stream = Stream(call, grammar="boolean digits", FirstName="Jane")
        stream.media(inbound=TURN)
        assert reply(call) == {"event": "clear", "streamSid": "MZ1"}
        result = stream.mark()
        assert (result["value"], result["grammar"], result["call_id"]) == (VALUE, "digits", "CA1")
        assert result["parameters"] == {"FirstName": "Jane"}
        stream.send("mark", name="it sends each mark back")
        stream.send("stop", accountSid="AC1", callSid="CA1")
        with pytest.raises(ConnectionClosedOK):
            reply(call)


def test_the_webhook_gets_each_event_and_chooses_the_next_grammar(start_server, application):
    application.answers = [{"config": {"grammar": "digits?length=2"}}, {"eof": 1}]
    server = start_server(api_key="key", webhook=application.address)
    with dial(server, "twilio") as call:
        stream = Stream(call, api_key="key")
        stream.media(inbound=TURN)
        for key in "42":
            stream.send("dtmf", track="inbound_track", digit=key)
        assert last_replies(call) == []
    assert [one["event"] for one in application.events] == ["speech_started", "result"] * 2
    results = [(one["value"], one["mode"]) for one in application.events[1::2]]
    assert results == [(VALUE, "voice"), ("42", "dtmf")]
    assert application.keys == {"Bearer key"}
    assert not any(one["parameters"] for one in application.events)


def test_the_last_turn_reaches_the_webhook_though_twilio_has_gone(start_server, application):
    with dial(start_server(webhook=application.address), "twilio") as call:
        stream = Stream(call, grammar="digits")
        stream.media(inbound=SPEECH)
        stream.send("stop", accountSid="AC1", callSid="CA1")
    eventually(lambda: application.events and application.events[-1].get("value") == VALUE)


def test_a_failing_webhook_closes_the_stream(start_server, application):
    application.status = 500
    with dial(start_server(webhook=application.address), "twilio") as call:
        Stream(call).send("dtmf", track="inbound_track", digit="1")
        with pytest.raises(ConnectionClosedError, match="webhook_failed"):
            reply(call)


def test_the_outbound_track_is_never_taken_for_the_caller(server):
    echo = (np.pad(SAMPLES, (1600, 0))[: len(SAMPLES)] * 0.05).astype("<i2").tobytes()
    with dial(server, "twilio") as call:
        stream = Stream(call)
        stream.media(outbound=SPEECH, inbound=echo)
        stream.send("stop")
        assert stream.mark()["status"] == "noinput"


def test_the_key_is_a_parameter_and_no_place_is_held_until_it_comes(start_server):
    server = start_server(api_key="key", calls=1)
    with dial(server, "twilio") as waiting, dial(server, "?api_key=key"):
        waiting.send(SPEECH)
        assert reply(waiting)["code"] == "invalid_api_key"
    for parameters in ({}, {"api_key": "wrong"}):
        eventually(lambda: in_progress(server, "call", key="key") == 0)
        with dial(server, "twilio") as call:
            Stream(call, **parameters)
            assert reply(call)["code"] == "invalid_api_key"
    with pytest.raises(InvalidStatus, match="401"), dial(server, "elsewhere"):
        pass


def test_a_misspelt_parameter_is_refused(server):
    with dial(server, "twilio") as call:
        assert "gramar" in Stream(call, gramar="digits").mark()["error"]
