import numpy as np
import pytest
from scipy import linalg, signal

from brogue.acoustic.features.base import with_derivatives
from brogue.acoustic.features.live import LiveFeatures
from brogue.acoustic.features.logmel import LogMel, _filters
from brogue.acoustic.features.lpc import LpcCepstra, autocorrelations, lpc_cepstra
from brogue.acoustic.network import POOLED_BANDS, _peaks


def vowel(seconds=1.0):
    noise = np.random.default_rng(0).normal(0, 0.01, int(8000 * seconds))
    shaped = signal.lfilter([1], [1, -1.3, 0.8], noise) * np.hanning(len(noise))
    return shaped.astype(np.float32)


def test_cepstra_of_one_pole_are_the_textbook_series():
    correlation = 0.8 ** np.arange(11.0)
    index = np.arange(1, 13)
    assert lpc_cepstra(correlation[None], 12)[0] == pytest.approx(0.8**index / index)


def test_cepstra_agree_with_the_log_spectrum_of_the_predictor():
    samples, taper = vowel()[4000:4240], np.hamming(240).astype(np.float32)
    frame = (samples - 0.95 * np.append(samples[0], samples[:-1])) * taper
    correlation = np.correlate(frame, frame, "full")[239:250].astype(float)
    predictor = linalg.solve_toeplitz(correlation[:-1], correlation[1:])
    expected = np.fft.irfft(-2 * np.log(np.abs(np.fft.rfft([1, *-predictor], 4096))))[1:13]
    found = lpc_cepstra(autocorrelations(samples, taper, 80, 10), 12)[0]
    assert found == pytest.approx(expected, abs=1e-3)


def test_features_do_not_depend_on_loudness():
    assert LpcCepstra()(vowel() / 100) == pytest.approx(LpcCepstra()(vowel()), abs=1e-2)


def test_derivatives_of_a_parabola():
    time = np.arange(20.0)[:, None]
    assert with_derivatives(time**2)[10] == pytest.approx([100, 20, 2])


@pytest.mark.parametrize("front_end", [LpcCepstra(), LogMel()])
@pytest.mark.parametrize("length", [0, 100, 240, 8000])
def test_digital_silence_gives_finite_features(front_end, length):
    features = front_end(np.zeros(length, np.float32))
    assert features.shape[1] == front_end.dimension
    assert np.isfinite(features).all()
    assert (len(features) > 0) == (length >= 240)


def test_a_tone_peaks_in_the_band_where_whisper_puts_it():
    tone = np.sin(2 * np.pi * 1000 * np.arange(8000) / 8000).astype(np.float32)
    assert LogMel()(tone).mean(axis=0).argmax() == 26  # 1 kHz is 15 mels, in steps of 0.559


def test_log_mel_agrees_with_its_definition():
    samples = vowel(seconds=3)
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(float), 200)[::80]
    powers = np.abs(np.fft.rfft(frames * signal.get_window("hann", 200))) ** 2
    expected = np.log10(powers @ _filters() + 1e-8) / 4 + 1
    np.testing.assert_allclose(LogMel()(samples), expected, atol=1e-4)


def test_peaks_are_the_highest_mean_of_each_group_of_bands():
    features = LogMel()(vowel())
    groups = np.split(features, range(POOLED_BANDS, features.shape[1], POOLED_BANDS), axis=1)
    assert _peaks(features) == pytest.approx([one.mean(axis=1).max() for one in groups], abs=1e-6)


def test_live_features_of_a_causal_front_end_are_exact():
    live = LiveFeatures(LogMel())
    pieces = [live.feed(piece) for piece in np.array_split(vowel(), 61)]
    assert np.array_equal(np.concatenate(pieces), LogMel()(vowel()))


def test_live_features_lose_no_frame_however_long_the_audio():
    live, samples = LiveFeatures(LpcCepstra()), vowel(seconds=8)
    frames = sum(len(live.feed(piece)) for piece in np.array_split(samples, 50))
    assert frames == len(LpcCepstra()(samples)) - 4
