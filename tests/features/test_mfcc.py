import numpy as np
import pytest
from scipy.signal import lfilter

from brogue.acoustic.features.base import with_derivatives
from brogue.acoustic.features.mel import CEPSTRA, WARPS, spectra
from brogue.acoustic.features.mfcc import CROSSINGS, Mfcc, Sound, best_warp
from brogue.train.estimate.warping import fit_voice

RATE = 16000
FORMANTS = [(730, 1090, 2440), (270, 2290, 3010), (300, 870, 2240), (530, 1840, 2480)]


def vowels(scale=1.0, seed=0):
    """Whispered, through a vocal tract whose formants are `scale` times the usual."""
    rng, pieces = np.random.default_rng(seed), []
    for formants in FORMANTS * 2:
        poles = 0.97 * np.exp(2j * np.pi * scale * np.array(formants) / RATE)
        piece = lfilter([1], np.poly([*poles, *poles.conj()]).real, rng.normal(size=RATE // 5))
        pieces.append(0.1 * piece / piece.std())
    return np.concatenate(pieces).astype(np.float32)


def test_spectra_are_those_of_the_plain_transform():
    frames = np.random.default_rng(0).normal(size=(5, 400)).astype(np.float32)
    expected = abs(np.fft.rfft(frames * np.hamming(400), 512)) ** 2
    np.testing.assert_allclose(spectra(frames), expected, rtol=1e-3, atol=1e-3)


def test_untrained_features_are_the_statics_with_two_derivatives():
    front_end = Mfcc()
    static = front_end.normalised(front_end.static(vowels()))
    derived = with_derivatives(static[:, :CROSSINGS])[:, CROSSINGS:]
    expected = np.column_stack([static, derived])
    assert front_end.dimension == 3 * (CEPSTRA + 1) + 1
    np.testing.assert_allclose(front_end(vowels())[4:-4], expected[4:-4], atol=1e-3)


def test_a_tone_crosses_zero_twice_a_cycle():
    tone = np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE + 0.1).astype(np.float32)
    assert Mfcc().static(tone)[:, CROSSINGS].mean() == pytest.approx(2 * 1000 / RATE, rel=0.02)


def test_loudness_changes_nothing_and_the_channel_little():
    front_end, samples = Mfcc(), np.tile(vowels(), 4)
    # A band that is down at the floor does not follow the channel, so fill them all.
    samples += np.random.default_rng(1).normal(0, 0.02, len(samples)).astype(np.float32)
    muffled = lfilter([1, 0.7], [1], samples).astype(np.float32)
    np.testing.assert_allclose(front_end(samples / 50), front_end(samples), atol=1e-2)
    raw = front_end.static(muffled) - front_end.static(samples)
    left = front_end(muffled) - front_end(samples)
    assert abs(left[:, 1:CEPSTRA]).mean() < abs(raw[:, 1:CEPSTRA]).mean() / 4


def test_a_long_recording_is_normalised_part_by_part():
    front_end, first = Mfcc(), np.tile(vowels(), 13)
    second = lfilter([1, -0.7], [1], first).astype(np.float32)
    features = front_end(np.concatenate([first, second]))
    assert len(features) == (2 * len(first) - 240) // 160
    assert abs(features[-1500:] - front_end(second)[-1500:]).mean() < 0.01


@pytest.mark.parametrize("length", [0, 399, 400, 5000])
def test_digital_silence_gives_finite_features(length):
    features = Mfcc()(np.zeros(length, np.float32))
    assert len(features) == max(0, (length - 240) // 160)
    assert np.isfinite(features).all()


def test_warps_follow_the_length_of_the_vocal_tract():
    def heard(scale, seed):
        return Sound(vowels(scale, seed), Mfcc()).at_every_warp()

    voice = fit_voice(
        [heard(scale, seed) for seed, scale in enumerate(np.linspace(0.93, 1.07, 12))]
    )
    long, short = (WARPS[best_warp(voice, heard(scale, 99))] for scale in (0.9, 1.1))
    assert short / long == pytest.approx(1.1 / 0.9, rel=0.07)
