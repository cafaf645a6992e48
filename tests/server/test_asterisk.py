"""Asterisk's speech engines, driven as `res_speech_aeap` and `res_speech_vosk` drive them."""

import json
import re
from uuid import uuid4

import pytest

from tests.server.clients import (
    SPEECH,
    TURN,
    VALUE,
    ask,
    dial,
    g711,
    manual_block,
    pieces,
    reply,
    silence,
)


class Engine:
    """What the dialplan's applications and functions send, and what they make of the replies."""

    def __init__(self, call, codec="ulaw", **params):
        self.call, self.codec, self.results = call, codec, []
        assert call.subprotocol == "speech_to_text"
        response = self.request("setup", version="0.1.0", codecs=[{"name": codec}], params=params)
        assert response["codecs"] == [{"name": codec}]

    def request(self, name, **body):
        self.call.send(json.dumps({"request": name, "id": (sent := str(uuid4())), **body}))
        while "request" in (message := reply(self.call)):
            assert message["request"] == "set"
            self.results = message["params"]["results"][::-1]
            self.call.send(json.dumps({"response": "set", "id": message["id"]}))
        assert (message["response"], message["id"]) == (name, sent)
        return message

    def set(self, name, value):
        return self.request("set", params={name: value})

    def get(self, name):
        (value,) = self.request("get", params=[name])["params"].values()
        assert isinstance(value, str)
        return value

    def background(self, frames):
        """Sends audio until there are results. Each `get` waits for the server to catch up."""
        self.results = []
        for frame in frames:
            self.call.send(frame if self.codec == "slin" else g711(frame, self.codec))
            self.get("status")
            if self.results:
                return self.results[0]
        return None


def frames(pcm):
    return iter(pieces(pcm, 1600))


@pytest.fixture
def line(server):
    with dial(server, subprotocols=["speech_to_text"]) as call:
        yield call


@pytest.mark.parametrize("codec", ["ulaw", "alaw", "slin"])
def test_a_result_has_the_value_a_score_and_the_grammar(line, codec):
    result = Engine(line, codec, grammar="boolean digits").background(frames(TURN))
    assert (result["text"], result["grammar"], result["best"]) == (VALUE, "digits", 0)
    assert result["score"] == round(1000 * result["confidence"]) > 500


def test_one_line_asks_several_questions_and_tells_a_refusal_from_silence(line):
    engine = Engine(line, no_input_timeout="2")
    for grammar, audio, expected in [
        ("digits?length=10", TURN, ["match", VALUE, ""]),
        ("digits?length=4", TURN, ["nomatch", "", "too_long"]),
        ("boolean", silence(3), ["noinput", "", "no_speech"]),
    ]:
        engine.set("grammar", grammar)
        assert engine.get("status") == "listening"
        assert engine.background(frames(audio))["text"] == expected[1]
        assert [engine.get(name) for name in ("status", "value", "reason")] == expected


def test_asking_again_drops_a_half_spoken_answer(line):
    engine = Engine(line, grammar="digits")
    assert engine.background(frames(SPEECH[:32000])) is None
    engine.set("grammar", "digits")
    assert engine.background(frames(TURN))["text"] == VALUE


def test_barge_in_ends_the_prompt_and_the_answer_goes_on(line):
    engine, audio = Engine(line, barge_in="true"), frames(TURN)
    assert engine.background(audio)["text"] == engine.get("status") == "speaking"
    assert engine.background(audio)["text"] == VALUE


@pytest.mark.parametrize(
    ("keys", "expected"), [("0420", "match"), ("042", "nomatch"), ("04201", "nomatch")]
)
def test_keys_are_checked_against_the_grammar(line, keys, expected):
    engine = Engine(line, grammar="digits?length=4")
    engine.set("dtmf", keys)
    assert not engine.results  # Asterisk is filling in its own
    assert (engine.get("status"), engine.get("mode")) == (expected, "dtmf")
    assert engine.get("value") == (keys if expected == "match" else "")


def test_a_mistake_is_the_error_of_its_request(line):
    assert "must be a builtin" in Engine(line).set("grammar", "no such")["error_msg"]


def vosk_module(server, query, audio):
    """The texts at which the module would end `SpeechBackground`."""
    with dial(server, f"?text=status&{query}", subprotocols=["ws"]) as call:
        replies = [ask(call, piece) for piece in pieces(audio, 3200)]
    return [text for one in replies if (text := one.get("partial") or one.get("text"))]


def test_the_vosk_module_can_have_the_status_and_the_grammar_in_its_text(server):
    several = manual_block("telephony.md", "[general]").strip().partition("status&")[2]
    several += "&barge_in=true"
    assert vosk_module(server, several, TURN) == ["speaking", f"match:digits:{VALUE}"]
    assert vosk_module(server, "grammar=digits&length=4", TURN) == ["nomatch:too_long:"]
    assert vosk_module(server, "no_input_timeout=1", silence(1.6)) == ["noinput:no_speech:"]


def test_the_server_takes_all_that_the_manuals_dialplan_sends(start_server, tmp_path):
    (tmp_path / "agent.txt").write_text("agent\na person")
    server = start_server(grammars=tmp_path)
    settings = dict(re.findall(r"@(\w+)=(\S+)", manual_block("telephony.md", "type=client")))
    dialplan = manual_block("telephony.md", "[ask]")
    grammars = re.findall(r"Gosub\(ask,s,1\([^,]+,(.+)\)\)", dialplan)
    turns = [(TURN, VALUE), ("12*50", "12.50"), (silence(13), "")]
    for grammar, (given, value) in zip(grammars, turns, strict=True):
        with dial(server, subprotocols=["speech_to_text"]) as call:
            engine = Engine(call, **settings)
            for name, text in re.findall(r"Set\(SPEECH_ENGINE\((\w+)\)=(.+)\)", dialplan):
                assert "error_msg" not in engine.set(name, text.replace("${ARG2}", grammar))
            if isinstance(given, str):
                engine.set("dtmf", given)
            elif engine.background(audio := frames(given))["text"] == "speaking":
                engine.background(audio)
            read = {
                name: engine.get(name) for name in re.findall(r"{SPEECH_ENGINE\((\w+)", dialplan)
            }
        status, name = ("match", grammar.partition("?")[0]) if value else ("noinput", "")
        assert read == {"status": status, "grammar": name, "value": value}
