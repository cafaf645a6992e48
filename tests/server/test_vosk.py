"""Vosk's WebSocket protocol, as its server and its telephone clients speak it."""

import json

import pytest
from websockets.exceptions import ConnectionClosedError, ConnectionClosedOK

from tests.server.clients import (
    EOF,
    PATIENCE,
    PHRASE,
    RESET,
    SPEECH,
    TURN,
    VALUE,
    WAV,
    answer,
    ask,
    configure,
    dial,
    pieces,
    reply,
    say,
    silence,
    speech_at,
)


def test_config_gets_no_reply_and_each_frame_gets_one(server):
    frames = pieces(TURN, 320)
    with dial(server) as call:
        configure(call, sample_rate=8000)
        for message in [*frames, EOF]:
            call.send(message)
        replies = [reply(call) for _ in range(len(frames) + 1)]
        with pytest.raises(ConnectionClosedOK):
            reply(call)
    assert [one["value"] for one in replies if "partial" not in one] == [VALUE, None]
    assert replies[0] == {"partial": ""}
    assert any("two oh seven nine" in one.get("partial", "") for one in replies)


@pytest.mark.parametrize("size", [320, 777, len(TURN)])
def test_a_call_gives_what_its_file_does_however_it_is_cut_up(server, recognizer, size):
    expected = recognizer.recognize(WAV)
    with dial(server) as call:
        (result,) = say(call, TURN, size)
    assert (result["status"], result["value"], result["text"]) == ("match", VALUE, expected.text)
    assert [word["word"] for word in result["result"]] == expected.text.split()
    starts = [word["start"] for word in result["result"]]
    assert starts == pytest.approx([word.start for word in expected.words], abs=0.05)


def test_turns_follow_one_another_and_times_run_on(server):
    with dial(server) as call:
        first, second = say(call, 2 * TURN)
    assert first["value"] == second["value"] == VALUE
    gap = second["result"][3]["start"] - first["result"][3]["start"]
    assert gap == pytest.approx(len(TURN) / 16000, abs=0.15)


def test_two_turns_in_one_message_share_its_reply(server):
    with dial(server) as call:
        assert ask(call, 2 * TURN)["value"] == f"{VALUE} {VALUE}"


def test_reset_ends_the_turn_and_keeps_the_line(server):
    with dial(server) as call:
        assert not say(call, SPEECH[: len(SPEECH) // 2])
        cut_short = ask(call, RESET)
        assert (cut_short["status"], cut_short["text"]) == ("nomatch", "")
        assert answer(call)["value"] == VALUE


def test_repeating_the_config_does_not_drop_the_turn(server):
    with dial(server) as call:
        say(call, TURN[:32000])
        configure(call, sample_rate=8000)
        assert say(call, TURN[32000:])[0]["value"] == VALUE


def test_a_muted_line_times_out(server):
    with dial(server, "?no_input_timeout=1") as call:
        assert not say(call, silence(0.8))
        assert [result["status"] for result in say(call, silence(0.6))] == ["noinput"]


@pytest.mark.parametrize(("length", "kept"), [(10, [VALUE]), (9, [])])
def test_asterisk_is_left_with_the_value_and_never_with_a_refused_partial(server, length, kept):
    with dial(server, f"?text=value&grammar=digits?length={length}", subprotocols=["ws"]) as call:
        assert call.subprotocol == "ws"
        replies = [ask(call, piece) for piece in pieces(SPEECH + silence(3), 3200)]
    # It keeps the last text that is not empty, of a partial or of a result.
    assert [text for one in replies if (text := one.get("partial") or one.get("text"))] == kept


def test_freeswitch_drops_any_reply_that_holds_an_empty_string(server):
    with dial(server) as call:
        call.send(TURN)
        result = call.recv(PATIENCE)
    assert VALUE in result
    assert '""' not in result and '"partial"' not in result


def test_jitsi_gives_its_rate_as_a_float_and_sends_everything_at_once(server):
    with dial(server) as call:
        for message in ['{"config" : {"sample_rate" : 48000.0 }}', speech_at(48000), EOF]:
            call.send(message)
        replies = [json.loads(message) for message in call]
    assert len(replies) == 2
    assert all("partial" in one or "text" in one for one in replies)
    assert VALUE in [one.get("value") for one in replies]


def test_words_and_alternatives_are_shaped_as_asked(server):
    with dial(server) as call:
        configure(call, words=False, max_alternatives=1)
        result = answer(call)
    assert "result" not in result
    assert [(one["value"], one["text"]) for one in result["alternatives"]] == [
        (VALUE, result["text"])
    ]


def test_a_phrase_list_is_enforced_until_a_grammar_replaces_it(server):
    with dial(server) as call:
        configure(call, phrase_list=["billing", PHRASE, "[unk]"])
        assert answer(call)["value"] == PHRASE
        configure(call, phrase_list=["billing", "technical support"])
        assert answer(call)["status"] == "nomatch"
        configure(call, grammar="digits")
        assert answer(call)["value"] == VALUE


def test_a_long_phrase_list_works_too(server):
    others = [f"flat {a} {b} {c}" for a in PHRASE.split() for b in "abcd" for c in "wxyz"]
    with dial(server) as call:
        configure(call, phrase_list=[*others, PHRASE])
        assert answer(call)["value"] == PHRASE


def test_vosks_way_of_asking_for_digits_takes_any_string_of_them(server):
    with dial(server) as call:
        configure(call, phrase_list=["oh one two three four five six seven eight nine zero"])
        assert answer(call)["value"] == VALUE


def test_the_address_can_name_the_grammar(server):
    with dial(server, "?grammar=boolean") as call:
        assert answer(call)["status"] == "nomatch"


def test_a_client_cannot_name_a_model(server):
    with dial(server) as call:
        configure(call, model="no/such/model.brogue")
        assert answer(call)["value"] == VALUE


def test_a_client_cannot_name_a_file_or_learn_that_it_exists(server, tmp_path):
    (tmp_path / "real.jsgf").write_text("#JSGF V1.0; grammar a; public <a> = yes;")
    errors = set()
    for name in ("real.jsgf", "missing.jsgf"):
        with dial(server) as call:
            configure(call, grammar=str(tmp_path / name))
            errors.add(reply(call)["error"])
    (error,) = errors
    assert "must be a builtin" in error


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ("hello", "binary messages"),
        ("[" * 100_000, "binary messages"),
        ('{"config": 3}', "JSON object"),
        ('{"config": {"sample_rate": 0}}', "sample_rate"),
        ('{"config": {"sample_rate": NaN}}', "sample_rate"),
        ('{"config": {"complete_timeout": NaN}}', "complete_timeout"),
        ('{"config": {"phrase_list": "yes"}}', "phrase_list"),
        ('{"config": {"phrase_list": ["\\ud800"]}}', "phrase"),
        ('{"config": {"phrase_list": ["?!"]}}', "phrase"),
        ('{"config": {"grammar": "digits?length=many"}}', "length"),
    ],
    ids=range(10),
)
def test_a_bad_message_is_explained_and_ends_the_call(server, message, complaint):
    with dial(server) as call:
        refusal = ask(call, message)
        with pytest.raises(ConnectionClosedError):
            reply(call)
    assert complaint in refusal["error"]
    assert (refusal["text"], call.close_code) == ("", 1008)
