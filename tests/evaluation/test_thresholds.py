from pathlib import Path

import pytest

from brogue import Result
from brogue.corpus import Utterance
from brogue.evaluation.report import p_value, percent
from brogue.evaluation.thresholds import lowest_meeting, sweep
from brogue.evaluation.trials import Trial


def trial(expected, value, confidence, slots=None):
    result = Result("match", value, confidence=confidence, slots=slots or {})
    return Trial(Utterance("id", Path("a.wav"), (), 1.0, "ann"), result, expected, 0.1, 1)


TRIALS = [
    *[trial("1", "1", 0.95)] * 6,
    trial({"size": "large"}, '{"size":"large"}', 0.6, {"size": "large"}),
    trial("1", "1", 0.2),
    trial("1", "2", 0.7),
    trial(None, "3", 0.3),
]


def test_each_clip_is_right_wrong_or_refused():
    low, high = sweep(TRIALS, [0.3, 0.5])
    assert (low.right, low.wrong, low.refused, low.false_accepts) == (70, 20, 10, 100)
    assert (high.right, high.wrong, high.refused, high.false_accepts) == (70, 10, 20, 0)
    assert (high.wrong_when_accepted, high.false_rejects) == (12.5, 12.5)


@pytest.mark.parametrize(("max_error", "threshold"), [(20, 0.01), (15, 0.31), (0, 0.71)])
def test_the_lowest_threshold_that_meets_an_error_rate(max_error, threshold):
    assert lowest_meeting(sweep(TRIALS), max_error).threshold == threshold


def test_refusing_everything_meets_no_error_rate():
    assert lowest_meeting(sweep([trial("1", "2", 0.9)]), 1) is None


def test_small_figures_are_not_rounded_to_nothing():
    assert percent(0, (0, 0.004)) == "0.000 (0.000–0.004)"
    assert (p_value(0.00005), p_value(0.04)) == ("<0.001", "0.040")
