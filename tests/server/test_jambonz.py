"""jambonz's custom speech vendor protocol, as its `mod_jambonz_transcribe` speaks it."""

import json

import pytest

from tests.server.clients import SPEECH, TURN, VALUE, dial, g711, last_replies, pieces, silence

START = {
    "type": "start",
    "language": "en-US",
    "format": "raw",
    "encoding": "LINEAR16",
    "interimResults": False,
    "sampleRateHz": 8000,
    "options": {},
}


def transcripts(server, audio, headers=None, **start):
    """All that the server sends before it closes the line, as it must after `stop`."""
    with dial(server, additional_headers=headers) as call:
        for message in [json.dumps(START | start), *pieces(audio, 320), '{"type": "stop"}']:
            call.send(message)
        return last_replies(call)


def test_an_answer_is_one_final_transcript_of_its_value(start_server):
    options = {"grammars": ["boolean", "phone", "digits"], "callSid": "c1", "hints": ["agent"]}
    server = start_server(api_key="key")
    (final,) = transcripts(server, TURN, {"Authorization": "Bearer key"}, options=options)
    assert final["alternatives"] == [{"transcript": VALUE, "confidence": final["confidence"]}]
    expected = {"type": "transcription", "is_final": True, "channel": 1, "language": "en-US"}
    expected |= {"status": "match", "call_id": "c1", "slots": {}, "mode": "voice", "reason": None}
    assert expected.items() <= final.items()
    assert final["grammar"] in ("phone", "digits")


def test_interim_transcripts_let_it_barge_in(server):
    *interim, final = transcripts(server, g711(SPEECH), interimResults=True, encoding="MULAW")
    assert not any(one["is_final"] for one in interim)
    assert all(one["alternatives"][0]["transcript"] and one["speaking"] for one in interim)
    assert final["value"] == VALUE


def test_a_refusal_has_no_transcript_unless_the_status_is_asked_for(server):
    (final,) = transcripts(server, SPEECH, options={"threshold": 1})
    assert (final["alternatives"][0]["transcript"], final["status"]) == ("", "nomatch")
    (final,) = transcripts(server, silence(0.5), options={"text": "status"})
    assert final["alternatives"][0]["transcript"] == "noinput:no_speech:"


@pytest.mark.parametrize(
    ("start", "named"),
    [({"language": "de-DE"}, "language"), ({"options": {"gramar": 1}}, "gramar")],
)
def test_a_mistake_is_an_error_message(server, start, named):
    with dial(server) as call:
        call.send(json.dumps(START | start))
        error = json.loads(call.recv())
    assert error["type"] == "error"
    assert named in error["error"]
