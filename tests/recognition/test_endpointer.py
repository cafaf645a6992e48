import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError, Timeouts
from brogue.recognition.endpointer import Endpointer


def after(*words, **timeouts):
    endpointer = Endpointer(Timeouts(**timeouts))
    for start, end in words:
        endpointer.speech(start, end)
    return endpointer


def test_silence_is_late_some_time_after_the_prompt():
    endpointer = after(no_input=3)
    assert endpointer.deadline(False) == 3
    endpointer.prompt(5)
    assert endpointer.deadline(False) == 8


def test_a_brisk_caller_gets_a_quick_answer_only_when_nothing_can_follow():
    endpointer = after((1, 1.3), (1.35, 1.7), (1.8, 2))
    assert (endpointer.deadline(True), endpointer.deadline(False)) == pytest.approx((2.45, 4.2))


def test_a_caller_who_pauses_between_groups_is_given_longer_than_their_pauses():
    assert 3.7 < after((0, 1), (1.7, 3)).deadline(True) < 4.2


@given(st.lists(st.floats(0.01, 5), min_size=2, max_size=20))
def test_the_wait_stays_between_the_two_timeouts(lengths):
    times = [sum(lengths[:count]) for count in range(len(lengths) + 1)]
    endpointer = after(*zip(times[::2], times[1::2], strict=False), max_speech=math.inf)
    assert 0.45 - 1e-9 <= endpointer.deadline(True) - endpointer.end <= 2.2 + 1e-9


def test_a_caller_who_never_stops_is_cut_off():
    assert after((1, 9), max_speech=5).deadline(False) == 6


def test_speech_does_not_keep_a_keyed_turn_open():
    endpointer = after((0, 1), between_keys=2)
    endpointer.key(1.5)
    endpointer.speech(2, 3)
    assert (endpointer.deadline(True), endpointer.deadline(False)) == (1.5, 3.5)


@pytest.mark.parametrize("seconds", [0, -1, math.nan, "1", None])
def test_timeouts_are_positive(seconds):
    with pytest.raises(BrogueError, match="more than 0"):
        Timeouts(complete=seconds)
