"""What goes wrong on real calls must never give a wrong value."""

import numpy as np
import pytest

from brogue import Recognizer, audio
from brogue.recognition.damage import clipped_start, dropout
from brogue.recognition.own_echo import without_own_echo
from brogue.recognition.talker import frame_levels
from recipes import faults
from tests.fixtures.calls import RATE, SAMPLE, SAMPLE_VALUE, call, digits, quiet, recognizer, said

both_models = pytest.mark.parametrize("model", ["default", "gmm"])


def sample():
    """On a line with some noise of its own."""
    samples = audio.load(SAMPLE, RATE)
    return samples + np.random.default_rng(0).normal(0, 2e-3, len(samples)).astype(np.float32)


@both_models
@pytest.mark.parametrize("is_first", [False, True])
def test_a_faint_second_voice_adds_nothing(model, is_first):
    pieces = [digits("479"), faults.at_level_of(digits("479"), digits("58", pause=0.3), -30)]
    samples = call(*pieces[:: -1 if is_first else 1], quiet(0.3))
    assert recognizer(model).recognize(samples, RATE).value == "479"


def test_a_caller_who_trails_off_is_still_heard():
    assert recognizer().recognize(call(digits("479"), digits("6") / 4), RATE).value == "4796"


@pytest.mark.parametrize(("delay", "decibels"), [(0.15, -8), (0.25, -20), (0.6, -12)])
def test_the_callers_own_echo_is_taken_out(delay, decibels):
    voice = sample()
    echoing = faults.with_own_echo(voice, delay, decibels)
    left = without_own_echo(echoing, RATE)[: len(voice)] - voice
    assert left.std() < 0.04 * voice.std()
    assert recognizer().recognize(echoing, RATE).value == SAMPLE_VALUE


@pytest.mark.parametrize("number", ["77", "777", "4774", "4747"])
def test_a_word_that_is_played_twice_is_no_echo(number):
    assert recognizer().recognize(call(digits(number), quiet(0.3)), RATE).value == number


def test_lost_packets_inside_a_word_lower_confidence_and_never_give_another_value():
    clean = recognizer().recognize(sample(), RATE)
    for word in clean.words[1:-1]:
        result = recognizer().recognize(faults.with_lost_packets(sample(), word.start + 0.04), RATE)
        assert result.value in (None, SAMPLE_VALUE)
        assert result.confidence < clean.confidence - 0.1


def test_pauses_between_joined_words_are_no_dropout():
    levels = frame_levels(digits("47965"), RATE)
    starts = np.linspace(10, len(levels) - 30, 5).astype(int)
    assert dropout(levels, levels.max(), starts, starts + 30) == 0


def test_a_clipped_start_lowers_confidence():
    whole = recognizer().recognize(sample(), RATE)
    cut = sample()[round((whole.words[0].start + whole.words[0].end) / 2 * RATE) :]
    levels = frame_levels(cut, RATE)
    assert clipped_start(levels, levels.max() - 3, 0) > 0.5
    assert recognizer().recognize(cut, RATE).confidence < whole.confidence


@pytest.mark.parametrize("word", ["no", "sorry", "wait"])
def test_a_caller_who_corrects_themselves_is_asked_again(word):
    result = recognizer().recognize(said(f"four-one-{word}-four-two-five"), RATE)
    assert (result.status, result.value) == ("nomatch", None)


@pytest.mark.parametrize("grammar", ["digits", "phone", "digits?length=4"])
def test_a_builtin_takes_a_lead_in(grammar):
    result = recognizer(grammar=grammar).recognize(
        said("please-ring-me-back-on-four-nine-two-six"), RATE
    )
    assert (result.value, result.text) == ("4926", "four nine two six")


def test_no_part_of_an_answer_hides_in_a_lead_in():
    result = recognizer(grammar="digits?length=3").recognize(
        said("please-ring-me-back-on-four-nine-two-six"), RATE
    )
    assert result.status == "nomatch"


def test_one_digit_in_a_sentence_is_no_answer():
    samples = call(said("can-i-speak-to-an-agent-please"), digits("4"))
    assert recognizer().recognize(samples, RATE).status == "nomatch"


def test_garbage_in_a_grammar_takes_any_speech(tmp_path):
    path = tmp_path / "agent.abnf"
    path.write_text("#ABNF 1.0;\nroot $a;\n$a = $GARBAGE (agent | billing) $GARBAGE;")
    spotter = Recognizer(grammar=path)
    assert spotter.recognize(said("can-i-speak-to-an-agent-please"), RATE).value == "agent"
    assert spotter.recognize(said("technical-support"), RATE).status == "nomatch"


@pytest.mark.parametrize(
    ("grammar", "samples", "reason"),
    [
        ("digits", quiet(1), "no_speech"),
        ("digits", said("technical-support"), "outside_grammar"),
        ("digits?length=5", digits("4796"), "too_short"),
        ("digits?length=9", digits("47"), "too_short"),
        ("digits?length=3", digits("4796"), "too_long"),
        ("card", digits("4539148803436468"), "failed_check"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(grammar, samples, reason):
    assert recognizer(grammar=grammar).recognize(samples, RATE).reason == reason


def test_a_clear_answer_below_the_threshold_is_unsure_and_says_what_was_heard():
    result = recognizer(threshold=1).recognize(digits("47"), RATE)
    assert (result.reason, result.heard, result.text) == ("unsure", "four seven", "")


def test_a_refusal_speaks_of_the_grammar_that_came_closest():
    both = Recognizer(grammars={"agent": ["agent", "someone"], "account": "digits?length=8"})
    result = both.recognize(digits("4796"), RATE)
    assert (result.reason, result.heard) == ("too_short", "four seven nine six")


def test_a_caller_who_pauses_between_groups_is_not_cut_off_after_the_right_count():
    groups = [call(digits(group), quiet(0.7)) for group in ("47", "96", "25")]
    result = recognizer(grammar="digits?length=4").stream().feed(call(*groups, quiet(3)))
    assert (result.status, result.reason) == ("nomatch", "too_long")
