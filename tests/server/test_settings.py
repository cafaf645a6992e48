"""Settings are honoured or refused by name, and audio comes in any form that a line has."""

import base64
import json
from urllib.parse import quote

import numpy as np
import openai
import pytest
from openai.types.audio.transcription_create_params import TranscriptionCreateParamsStreaming
from websockets.exceptions import InvalidStatus

from brogue.server.transcriptions import UploadSettings
from tests.fixtures.recordings import encoded
from tests.server.clients import (
    EOF,
    PHRASE,
    RATE,
    RESET,
    SAMPLES,
    SPEECH,
    TURN,
    VALUE,
    answer,
    ask,
    configure,
    dial,
    g711,
    pieces,
    reply,
    say,
    silence,
    speech_at,
    transcribe,
)


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("grammar=digits?minlength=3&maxlength=5", "nomatch"),
        ("grammar=digits?minlength=3&partials=false&maxlength=12", "match"),
        ("grammar=digits&length=9", "nomatch"),
        ("threshold=1", "nomatch"),
        ("max_speech_timeout=1", "nomatch"),
    ],
)
def test_the_address_loses_no_setting(server, query, status):
    with dial(server, f"?{query}") as call:
        assert answer(call)["status"] == status


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("no_imput_timeout=1", "no_input_timeout"),
        ("grammar=digits?length=4&complete_timout=1", "complete_timout"),
        ("grammar=digits&colour=red", "colour"),
        ("threshold=2", "threshold"),
        ("encoding=gsm", "ulaw"),
    ],
)
def test_a_bad_setting_in_the_address_is_refused_by_name(server, query, named):
    with pytest.raises(InvalidStatus, match="400") as caught, dial(server, f"?{query}"):
        pass
    assert named in json.loads(caught.value.response.body)["error"]["message"]


def test_a_config_sets_the_threshold_and_names_the_call(server):
    with dial(server) as call:
        configure(call, threshold=1, call_id="c1", model="/opt/vosk", lang="en-us")
        result = answer(call)
        assert (result["reason"], result["value"], result["call_id"]) == ("unsure", None, "c1")
        assert result["heard"].startswith("oh two")
        configure(call, incomplete_timout=1)
        assert "incomplete_timeout" in reply(call)["error"]


def test_an_upload_sets_them_too_and_every_field_of_openais_client_is_known(server):
    result = transcribe(server, extra_body={"threshold": 1, "call_id": "c1"})
    assert (result.status, result.reason, result.call_id) == ("nomatch", "unsure", "c1")
    with pytest.raises(openai.BadRequestError, match="threshold") as caught:
        transcribe(server, extra_body={"treshold": 1})
    assert caught.value.param == "treshold"
    known = UploadSettings.ignored | set(UploadSettings.model_fields)
    assert set(TranscriptionCreateParamsStreaming.__annotations__) <= known
    vad = {"type": "server_vad", "threshold": 1.0}
    assert transcribe(server, chunking_strategy=vad, keywords=["a", "b"]).value == VALUE


def test_several_grammars_are_heard_at_once(server):
    named = {"confirm": "boolean", "account": "digits", "agent": ["agent", "a person"]}
    with dial(server) as call:
        configure(call, grammars=named)
        result = answer(call)
    fields = {name: result[name] for name in ("grammar", "slots", "mode", "reason")}
    assert fields == {"grammar": "account", "slots": {}, "mode": "voice", "reason": None}
    for query in ("grammar=boolean&grammar=digits", "grammar=boolean+digits&minlength=3"):
        with dial(server, f"?{query}") as call:
            assert answer(call)["grammar"] == "digits"
    with dial(server, f"?grammars={quote(json.dumps(named))}") as call:
        assert answer(call)["grammar"] == "account"
    for given in (named, json.dumps(named)):
        assert transcribe(server, extra_body={"grammars": given}).grammar == "account"


def test_keys_answer_like_audio(server):
    with dial(server, "?grammar=digits") as call:
        assert ask(call, '{"dtmf": "04"}') == {"partial": "0 4", "speaking": True}
        result = ask(call, '{"dtmf": "2#"}')
        assert (result["value"], result["mode"]) == ("042", "dtmf")
        assert "key" in ask(call, '{"dtmf": "x"}')["error"]


def test_a_reply_says_when_the_caller_has_begun(server):
    with dial(server, "?partials=false") as call:
        replies = [ask(call, piece) for piece in pieces(silence(1) + SPEECH[:32000], 1600)]
    assert replies[:10] == [{"partial": ""}] * 10
    assert replies[-1] == {"partial": "", "speaking": True}


def test_the_echo_of_what_is_played_neither_barges_in_nor_answers(server):
    echo = (np.pad(SAMPLES, (1600, 0))[: len(SAMPLES)] * 0.05).astype("<i2").tobytes()
    with dial(server) as call:
        call.send(json.dumps({"play": base64.b64encode(SPEECH).decode()}))
        assert all(ask(call, piece) == {"partial": ""} for piece in pieces(echo, 1600))
        assert ask(call, RESET)["status"] == "noinput"
        assert answer(call)["value"] == VALUE


@pytest.mark.parametrize("law", ["ulaw", "alaw"])
def test_a_call_and_an_upload_can_be_g711(server, law):
    with dial(server, f"?encoding={law}") as call:
        assert [one["value"] for one in say(call, g711(TURN, law), 160)] == [VALUE]
    file = ("call.pcm", g711(SPEECH, law))
    assert transcribe(server, file, extra_body={"encoding": law}).value == VALUE


@pytest.mark.parametrize(("rate", "subtype", "size"), [(16000, "PCM_16", 8000), (8000, "ULAW", 30)])
def test_a_wav_header_gives_the_rate_and_is_not_heard(server, rate, subtype, size):
    wav = encoded(np.frombuffer(speech_at(rate), "<i2"), rate, subtype=subtype)
    with dial(server) as call:
        results = [*say(call, wav[:60], size), *say(call, wav[60:], 8000), ask(call, EOF)]
    assert results[0]["value"] == VALUE


def test_a_channel_is_asked_for_where_two_hold_different_speech(server):
    wav = encoded(np.stack([SAMPLES[::-1], SAMPLES], axis=1), RATE)
    with pytest.raises(openai.BadRequestError, match="channel"):
        transcribe(server, ("both.wav", wav))
    assert transcribe(server, ("both.wav", wav), extra_body={"channel": 2}).value == VALUE
    with dial(server, "?channel=2") as call:
        assert [*say(call, wav), ask(call, EOF)][0]["value"] == VALUE


def test_eof_may_come_in_a_binary_message(server):
    with dial(server, "?grammar=digits") as call:
        assert not say(call, SPEECH)
        assert ask(call, EOF.encode())["value"] == VALUE


def test_a_message_with_a_refused_turn_and_a_match_is_refused(server):
    with dial(server) as call:
        result = ask(call, SPEECH[:32000] + silence(3) + TURN)
    assert (result["status"], result["value"], result["text"]) == ("nomatch", None, "")
    assert result["heard"].count("oh two") == 2


def test_the_list_of_vosks_sample_client_selects_digits(server):
    with dial(server) as call:
        halves = ["zero one two three four five", "six seven eight nine oh"]
        configure(call, phrase_list=halves, sample_rate=8000.0, words=0)
        assert answer(call)["value"] == VALUE
        configure(call, phrase_list=" ".join(halves).split())  # a menu of single digits
        assert answer(call)["status"] == "nomatch"


def test_a_reply_names_the_words_whose_sound_was_guessed(server):
    result = transcribe(server, extra_body={"phrase_list": [PHRASE, "call zorblatt"]})
    assert (result.value, result.guessed) == (PHRASE, ["zorblatt"])
