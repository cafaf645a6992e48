import numpy as np
import pytest

from brogue import BrogueError, Recognizer, Result
from tests.fixtures.calls import RATE, call, digits, quiet, recognizer


def tones(keys, seconds=0.08):
    time = np.arange(int(seconds * RATE)) / RATE
    pieces = [quiet(0.2)]
    for key in keys:
        row, column = divmod("123456789*0#".index(key), 3)
        pair = ((697, 770, 852, 941)[row], (1209, 1336, 1477)[column])
        pieces += [0.2 * np.sin(2 * np.pi * np.outer(pair, time)).sum(axis=0), quiet(0.12)]
    return call(*pieces).astype(np.float32)


def pressed(stream, keys):
    return [stream.press(key) for key in keys]


@pytest.mark.parametrize("model", ["default", "gmm"])
def test_tones_in_a_recording_are_keys(model):
    result = recognizer(model).recognize(tones("0207#"), RATE)
    assert (result.value, result.mode, result.confidence) == ("0207", "dtmf", 1)
    assert [word.start for word in result.words] == pytest.approx([0.2, 0.4, 0.6, 0.8], abs=0.02)


def test_the_last_key_of_a_known_length_ends_the_turn():
    stream = recognizer(grammar="digits?length=3").stream()
    *early, result = pressed(stream, "020")
    assert (early, result.value, stream.speaking) == ([None, None], "020", True)


def test_keys_of_any_length_end_with_the_end_key_or_a_timeout():
    assert pressed(recognizer().stream(), "47#")[-1].value == "47"
    stream = recognizer().stream()
    pressed(stream, "47")
    assert (stream.feed(quiet(2.8)), stream.partial) == (None, "4 7")
    assert stream.feed(quiet(0.4)).value == "47"


def test_a_long_press_is_one_key_and_keeps_the_turn_open():
    keys = call(tones("4"), quiet(2), tones("7", seconds=2), quiet(4))
    assert recognizer().stream().feed(keys).value == "47"


@pytest.mark.parametrize(
    ("grammar", "keys", "reason"),
    [
        ("digits?length=4", "47#", "too_short"),
        ("digits?length=2", "479#", "too_long"),
        ("digits", "4*7#", "outside_grammar"),
        ("digits", "#", "too_short"),
        ("card", "4539148803436468#", "failed_check"),
        (("sales", "billing"), "1", "outside_grammar"),
    ],
)
def test_refused_keys_say_why(grammar, keys, reason):
    result = recognizer(grammar=grammar).recognize(tones(keys), RATE)
    assert (result.status, result.mode, result.reason) == ("nomatch", "dtmf", reason)


def test_keys_take_the_place_of_speech_but_the_end_key_only_ends_it():
    for keys, value in (("96#", "96"), ("#", "47")):
        stream = recognizer().stream()
        stream.feed(call(digits("47"), quiet(0.3)))
        assert pressed(stream, keys)[-1].value == value


def test_a_key_that_comes_as_a_tone_and_as_an_event_counts_once():
    stream = recognizer().stream()
    for key in "447":
        stream.press(key)
        stream.feed(tones(key))
    assert stream.finish().value == "447"


def test_an_end_key_after_a_finished_answer_does_not_start_a_turn():
    session = recognizer(grammar="digits?length=2").session()
    events = [event for key in "47#" for event in session.press(key)]
    assert [event.value for event in events if isinstance(event, Result)] == ["47"]
    assert not session.speaking


def test_a_key_waits_while_another_grammar_could_take_more():
    stream = Recognizer(grammars={"confirm": "boolean", "pin": "digits?length=2"}).stream()
    first, result = pressed(stream, "17")
    assert (first, result.grammar, result.value) == (None, "pin", "17")


@pytest.mark.parametrize("key", ["", "12", "x", 5, None])
def test_only_keys_can_be_pressed(key):
    with pytest.raises(BrogueError, match="there is no key"):
        recognizer().stream().press(key)
