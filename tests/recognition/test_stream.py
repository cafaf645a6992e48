from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue import Recognizer, Timeouts, audio
from brogue.acoustic.network import Network
from brogue.recognition.passes import LivePass
from brogue.search.confidence import Calibration
from tests.fixtures.calls import (
    RATE,
    SAMPLE,
    SAMPLE_VALUE,
    call,
    digits,
    pcm,
    quiet,
    recognizer,
    said,
)

both_models = pytest.mark.parametrize("model", ["default", "gmm"])
FRAME_BYTES = 320


def listen(stream, samples, frame_bytes=FRAME_BYTES):
    """Feed frames until the turn ends. Returns the result and the seconds that were fed."""
    data = pcm(samples)
    for start in range(0, len(data), frame_bytes):
        if result := stream.feed(data[start : start + frame_bytes]):
            return result, (start + frame_bytes) / 2 / RATE
    return None, len(samples) / RATE


@both_models
@settings(max_examples=5)
@given(frame_bytes=st.integers(101, 20_000))
def test_chunks_of_any_size_give_the_files_result(model, frame_bytes):
    samples = audio.load(SAMPLE, RATE)
    stream = recognizer(model).stream(RATE)
    listen(stream, samples, frame_bytes)
    whole = recognizer(model).recognize(np.frombuffer(pcm(samples), "<i2"), RATE)
    assert stream.finish().words == whole.words
    assert stream.finish().value == SAMPLE_VALUE


def test_a_stream_takes_any_rate_and_arrays():
    stream = recognizer().stream(48000)
    for piece in np.array_split(soxr.resample(audio.load(SAMPLE, RATE), RATE, 48000), 50):
        assert stream.feed(piece) is None
    assert stream.finish().value == SAMPLE_VALUE


@both_models
def test_partial_words_grow(model):
    stream = recognizer(model).stream(RATE)
    assert stream.partial == ""
    stream.feed(call(digits("47"), quiet(0.6)))
    assert stream.partial == "four seven"
    stream.feed(call(digits("9"), quiet(0.6)))
    assert stream.partial == "four seven nine"


@both_models
@pytest.mark.parametrize("number", ["4796", "2974"])
def test_the_last_digit_of_a_known_length_ends_the_turn_quickly(model, number):
    stream = recognizer(model, "digits?length=4").stream(RATE)
    result, seconds = listen(stream, call(digits(number), quiet(3)))
    assert result.value == number
    assert 0 < seconds - len(digits(number)) / RATE <= 0.6


@both_models
@pytest.mark.parametrize("grammar", ["digits?length=4", "digits"])
def test_a_pause_in_the_middle_does_not_end_the_turn(model, grammar):
    samples = call(digits("47"), quiet(1.5), digits("96"), quiet(3))
    assert listen(recognizer(model, grammar).stream(RATE), samples)[0].value == "4796"


@both_models
@pytest.mark.parametrize("spoken", ["479", "47962"])
def test_a_caller_who_says_too_few_or_too_many_digits_gets_nomatch(model, spoken):
    stream = recognizer(model, "digits?length=4").stream(RATE)
    assert listen(stream, call(digits(spoken), quiet(3)))[0].status == "nomatch"


@pytest.mark.parametrize("other_sign", ["may_be_resuming", "speech_is_pending"])
def test_a_word_that_begins_just_before_the_timeout_keeps_the_turn_open(other_sign, monkeypatch):
    monkeypatch.setattr(LivePass, other_sign, lambda _: False)
    four = recognizer(grammar="digits?length=4")
    line, word = call(digits("4796"), quiet(3)), said("two")
    first = four.stream(RATE)
    assert first.feed(line).value == "4796"
    onset = np.argmax(np.abs(word) > np.abs(word).max() / 5)
    cut = round((first.seconds - 0.08) * RATE) - onset
    assert four.stream(RATE).feed(call(line[:cut], word, quiet(3))).reason == "too_long"


@both_models
@pytest.mark.parametrize("line", [np.zeros(4 * RATE), quiet(4)], ids=["muted", "quiet"])
def test_a_caller_who_says_nothing_times_out(model, line):
    result, seconds = listen(recognizer(model).stream(RATE, Timeouts(no_input=2)), line)
    assert (result.status, seconds) == ("noinput", pytest.approx(2, abs=0.12))


def test_a_caller_who_starts_just_in_time_is_heard():
    stream = recognizer().stream(RATE, Timeouts(no_input=2))
    assert listen(stream, call(quiet(1.7), digits("47"), quiet(3)))[0].value == "47"


def test_a_caller_who_never_stops_is_cut_off():
    stream = recognizer().stream(RATE, Timeouts(max_speech=3))
    result, seconds = listen(stream, digits("9274605381" * 2))
    assert (result.status, result.reason) == ("nomatch", "too_long")
    assert seconds == pytest.approx(3.2, abs=0.3)


def test_other_speech_ends_in_nomatch():
    stream = recognizer().stream(RATE)
    assert listen(stream, call(said("sorry-what"), quiet(3)))[0].status == "nomatch"


def test_an_ended_turn_keeps_its_result():
    stream = recognizer().stream(RATE)
    result = stream.feed(call(digits("47"), quiet(3)))
    assert stream.feed(digits("9")) is stream.finish() is result
    assert stream.partial == "four seven"


@both_models
def test_a_line_that_closes_at_once_is_noinput(model):
    assert recognizer(model).stream(RATE).finish().status == "noinput"


@pytest.mark.parametrize("level", [0, 1, 30])
def test_a_steady_line_rests_the_networks_until_the_caller_speaks(level, monkeypatch):
    runs, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda *given: runs.append(given[0]) or run(*given))
    stream = recognizer().stream(RATE)
    line = level * quiet(8)
    stream.feed(line[: 5 * RATE])
    assert runs.count(recognizer().model.scorer) < 2
    assert len(runs) < 10  # of 21 steps
    stream.feed(line[5 * RATE :] + call(digits("47"), np.zeros(3 * RATE))[: 3 * RATE])
    assert stream.partial == "four seven"


def test_a_doubtful_answer_waits_to_see_whether_the_caller_goes_on():
    model = replace(recognizer().model, calibration=Calibration((0.5, 0, 0, 0, 0, 0, 0)))
    stream = Recognizer(model, "digits?length=2").stream(RATE)
    result, seconds = listen(stream, call(digits("47"), quiet(3)))
    assert (result.value, result.confidence) == ("47", pytest.approx(0.62, abs=0.01))
    assert seconds - len(digits("47")) / RATE > 2
