import io
from unittest import mock

import numpy as np
import pytest
import soundfile
from threadpoolctl import threadpool_info, threadpool_limits

from brogue import Partial, Result, SpeechStarted, Timeouts
from brogue.acoustic.mixtures import Mixtures
from tests.fixtures.calls import RATE, SAMPLE, call, digits, pcm, quiet, recognizer, said


def results(events):
    return [event for event in events if isinstance(event, Result)]


def test_a_turn_gives_its_start_then_partials_then_a_result():
    events = recognizer().session().feed(call(quiet(1), digits("479"), quiet(3)))
    started, *partials, result = events
    assert isinstance(started, SpeechStarted)
    assert started.time == pytest.approx(1.1, abs=0.2)
    assert {type(event) for event in partials} == {Partial}
    assert result.value == "479"


def test_turns_follow_each_other_on_the_lines_own_clock():
    first, second = call(digits("47"), quiet(3)), call(digits("96"), quiet(3))
    one, two = results(recognizer().session().feed(pcm(call(first, second))))
    assert (one.value, two.value) == ("47", "96")
    assert two.words[0].start == pytest.approx(len(first) / RATE + 0.1, abs=0.15)


def test_the_grammar_can_change_at_each_turn():
    session = recognizer(grammar="digits?length=2").session()
    assert results(session.feed(call(digits("47"), quiet(1.5))))[0].value == "47"
    session.listen_for(recognizer(grammar="boolean"))
    session.feed(said("um-yes-please"))
    assert session.finish()[-1].value == "true"


def test_a_turns_audio_gives_its_result_again():
    session = recognizer().session()
    (result,) = results(session.feed(call(digits("479"), quiet(3))))
    assert recognizer().recognize(session.last_turn, RATE) == result


@pytest.mark.parametrize("size", [1, 320, 4999])
def test_events_do_not_depend_on_how_the_audio_is_cut(size):
    session, data = recognizer().session(), pcm(call(quiet(1), digits("479"), quiet(3)))
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    events = [event for piece in pieces for event in session.feed(piece)]
    assert events == recognizer().session().feed(data)


def test_bytes_and_arrays_stay_in_order():
    session, data = recognizer().session(), pcm(digits("47"))
    for start in range(0, len(data), 640):
        session.feed(data[start : start + 320])
        session.feed(np.frombuffer(data[start + 320 : start + 640], "<i2"))
    session.feed(bytes(2))
    session.finish()
    assert np.array_equal(session.last_turn * 32768, np.frombuffer(data + bytes(2), "<i2"))


def test_less_than_the_wanted_audio_changes_nothing():
    session, data = recognizer().session(), pcm(call(digits("479"), quiet(3)))
    events = []
    while data:
        wanted = session.wanted_bytes
        assert session.feed(data[: wanted - 2]) == []
        events += session.feed(data[wanted - 2 : wanted])
        data = data[wanted:]
    assert results(events)[0].value == "479"


@pytest.mark.parametrize("encoding", ["ulaw", "alaw"])
def test_a_stream_takes_g711(encoding):
    coded = io.BytesIO()
    soundfile.write(coded, call(digits("479"), quiet(3)), RATE, encoding.upper(), format="RAW")
    assert recognizer().stream(encoding=encoding).feed(coded.getvalue()).value == "479"


def test_speaking_turns_true_with_the_first_word():
    stream = recognizer().stream()
    stream.feed(quiet(2))
    assert not stream.speaking
    stream.feed(call(digits("4", pause=0), quiet(0.2)))
    assert stream.speaking


@pytest.mark.parametrize("wait", [1.0, 1.06, 1.12, 1.18])
def test_speaking_is_prompt_wherever_in_a_step_the_word_begins(wait):
    line, stream = call(quiet(wait), digits("47", pause=0), quiet(1)), recognizer().stream()
    start = recognizer().recognize(line, RATE).words[0].start
    stream.feed(line[: round((start + 0.3) * RATE)])
    assert stream.speaking


def test_a_prompts_echo_neither_barges_in_nor_joins_the_value():
    prompt = digits("5381")
    echo = call(np.zeros(RATE // 5, np.float32), prompt * 0.056)
    stream = recognizer().stream(timeouts=Timeouts(no_input=1.5))
    stream.play(pcm(prompt))
    assert stream.feed(call(echo + quiet(9)[: len(echo)], quiet(1))) is None
    assert not stream.speaking
    assert stream.feed(call(digits("47") * 0.3, quiet(3))).value == "47"


@pytest.mark.parametrize("is_live", [False, True])
def test_blas_keeps_to_one_thread_and_is_left_as_it_was(is_live):
    def threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    seen, start = [], Mixtures.start

    def watched(*given):
        scoring = start(*given)
        return lambda *frames, **last: seen.append(threads()) or scoring(*frames, **last)

    gmm = recognizer("gmm")
    with threadpool_limits(2, "blas"), mock.patch.object(Mixtures, "start", watched):
        gmm.stream().feed(call(digits("47"), quiet(3))) if is_live else gmm.recognize(SAMPLE)
        assert threads() == {2}
    assert seen
    assert all(1 in during for during in seen)


def test_a_checkpoint_stops_a_long_recording():
    checkpoint = mock.Mock(side_effect=[None, TimeoutError])
    with pytest.raises(TimeoutError):
        recognizer("gmm").hear([quiet(100)], checkpoint=checkpoint)


def test_a_new_question_drops_all_of_a_half_spoken_answer():
    session, spoken = recognizer().session(), call(digits("47"), digits("9")[: RATE // 4])
    session.feed(spoken)
    session.listen_for(recognizer())
    assert session.seconds == len(spoken) / RATE
