"""The kernels that follow the talker and find speech, against plain references."""

import numpy as np
import pytest

from brogue.recognition.talker import (
    DEPTH_DB,
    FLOOR_DB,
    REACH,
    SILENCE_LEAD,
    MainTalker,
    frame_levels,
)
from brogue.recognition.vad import VoiceActivity
from tests.fixtures.calls import RATE, call, digits, quiet, recognizer

TWO_VOICES = call(digits("47"), np.zeros(RATE, np.float32), digits("96") / 100, quiet(0.5))


def test_levels_are_variances_in_decibels():
    frames = TWO_VOICES[: len(TWO_VOICES) // 80 * 80].reshape(-1, 80).astype(float)
    expected = np.maximum(10 * np.log10(frames.var(axis=1) + 1e-30), FLOOR_DB)
    np.testing.assert_allclose(frame_levels(TWO_VOICES, RATE), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["default", "gmm"])
def test_frames_far_quieter_than_the_caller_become_silence(name):
    model, levels = recognizer(name).model, frame_levels(TWO_VOICES, RATE)
    scale, stride = model.decoder_options.acoustic_scale, model.stride
    scores = np.concatenate([*model.scorer.start()(model.front_end(TWO_VOICES), last=True)])
    talker = MainTalker(model)
    talker.listen(levels)
    followed, over_silence = talker(scores)

    expected, others = scores.copy(), 0
    for frame, row in enumerate(expected):
        near = frame * stride + stride // 2 + np.arange(-REACH, REACH + 1)
        if levels.take(near, mode="clip").max() < talker.level - DEPTH_DB:
            row -= SILENCE_LEAD / scale
            row[model.silent_states], others = scores[frame].max(), others + 1
    assert 0 < others < len(scores)
    np.testing.assert_allclose(followed, expected, rtol=1e-6)
    lead = expected.max(axis=1) - expected[:, model.silent_states].max(axis=1)
    np.testing.assert_allclose(over_silence, scale * lead, rtol=1e-5)
    assert talker.peak(3, 20) == levels[: 20 + REACH // 2].max()


def test_speech_is_reported_once_there_is_enough_of_it():
    activity = VoiceActivity()
    assert not len(activity.follow(np.array([0, 1.5, 0.4], np.float32)))
    assert activity.follow(np.array([1.0, 0.5, 1.0], np.float32)).tolist() == [3, 5]
    assert activity.has_speech
