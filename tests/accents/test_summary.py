from pathlib import Path

import pytest

from brogue.corpus import Utterance
from brogue.evaluation.trials import Trial
from brogue.recognition.result import Result
from brogue.studies.accents.comparison import Comparison
from brogue.studies.accents.summary import summarize


def trial(accent, heard, arcs):
    utterance = Utterance("id", Path("a.wav"), ("zero",), 2.0, "speaker", accent)
    return Trial(utterance, Result("match", "", heard, accent="us"), "0", 0.01, arcs)


def fold(size, of_digits=True):
    trials = [trial("us", "oh", 100)] * 30 + [trial("uk", "zero", 300), trial("uk", "one", 500)] * 5
    return Comparison({"UNIV": trials}, {}, {"UNIV": [size]}, of_digits)


def test_each_accent_counts_the_same_in_an_average_and_folds_add_up():
    figures = summarize(fold(1_000_000) + fold(2_000_000))["systems"]["UNIV"]
    assert (figures["strings"], figures["wrong_strings"]) == (80, 10)
    assert figures["string_accuracy"] == 75
    assert figures["arc_count"] == 250
    assert figures["model_megabytes"] == 1.5
    assert figures["accent_accuracy"] == 75
    assert figures["times_real_time"] == pytest.approx(200)
    assert figures["accents"]["uk"]["interval"] == pytest.approx([29.9, 70.1], abs=0.1)
    assert figures["interval"] == pytest.approx([64.5, 85.0], abs=0.1)


def test_oh_for_zero_is_wrong_only_when_words_are_counted():
    figures = summarize(fold(1, of_digits=False))["systems"]["UNIV"]
    assert figures["accents"]["us"]["string_accuracy"] == 0
