from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg

from brogue import Recognizer
from brogue.acoustic.features.lpc import CEPSTRA, PerceptualCepstra, speech_weights
from brogue.corpus import read_corpus
from brogue.train.digits import Settings, train_digits
from brogue.train.workspace import Workspace
from tests.digits.voices import DIGITS, RATE, say, strings


@pytest.fixture(scope="module")
def model(toy_manifest, tmp_path_factory):
    """With frames 20 ms apart, as in the bundled model."""
    workspace, settings = Workspace(tmp_path_factory.mktemp("steps")), Settings(4, 4, epochs=0)
    settings = replace(settings, perceptual=True, stride=2, states=(2, 3, 2))
    return train_digits(read_corpus(toy_manifest), workspace, settings=settings)


def speech(words=DIGITS, seed=0):
    return say(words, np.random.default_rng(seed), noise=0.02).samples


def test_cepstra_agree_with_a_plain_reference():
    samples = speech()
    static = PerceptualCepstra().static(samples)
    loudest = static[:, CEPSTRA].argmax()
    frame = (samples - 0.95 * np.roll(samples, 1))[80 * loudest :][:240] * np.hamming(240)
    power, hertz = np.abs(np.fft.rfft(frame, 256)) ** 2, np.fft.rfftfreq(256, 1 / RATE)
    edges = 700 * np.expm1(np.linspace(*np.log1p(np.array([60, 3800]) / 700), 22))
    filters = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(20)]
    loudness = np.cbrt([np.average(power, weights=one) + 1e-5 * power.mean() for one in filters])
    correlation = [loudness @ np.cos(lag * np.pi * (np.arange(20) + 0.5) / 20) for lag in range(13)]
    predictor = linalg.solve_toeplitz(correlation[:-1], correlation[1:])
    cepstra = np.fft.irfft(-2 * np.log(np.abs(np.fft.rfft([1, *-predictor], 4096))))[1:13]
    lifter = 1 + 6 * np.sin(np.pi * np.arange(1, 13) / 12)
    assert static[loudest, :CEPSTRA] == pytest.approx(cepstra * lifter, abs=1e-3)


@pytest.mark.parametrize("stride", [1, 2])
def test_normalising_agrees_with_a_plain_reference(stride):
    usual_mean, usual_variance = np.random.default_rng(0).random((2, CEPSTRA))
    front_end = PerceptualCepstra(
        stride=stride, usual_mean=tuple(usual_mean), usual_variance=tuple(usual_variance)
    )
    static = front_end.static(speech())
    cepstra, weights = static[:, :CEPSTRA], stride * np.interp(static[:, CEPSTRA], [-7, -3], [0, 1])
    centred = cepstra - (weights @ cepstra + 15 * usual_mean) / (weights.sum() + 15)
    variance = (weights @ centred**2 + 100 * usual_variance) / (weights.sum() + 100)
    expected = np.column_stack([centred * np.sqrt(usual_variance / variance), static[:, CEPSTRA]])
    assert front_end.normalised(static) == pytest.approx(expected, abs=1e-4)


def test_a_long_recording_gets_the_usual_variance_whatever_its_loudness():
    front_end = PerceptualCepstra(usual_variance=(0.01,) * CEPSTRA)
    samples = speech(DIGITS * 100)
    features = front_end(samples)
    spread = np.average(features[:, :CEPSTRA] ** 2, 0, speech_weights(features))
    assert spread == pytest.approx(0.01, rel=0.03)
    assert np.allclose(front_end(samples / 100), features, atol=1e-2)


@pytest.mark.parametrize(("length", "frames"), [(0, 0), (239, 0), (240, 1), (8000, 49)])
def test_digital_silence_gives_finite_features(model, length, frames):
    features = model.front_end(np.zeros(length, np.float32))
    assert features.shape == (frames, 39)
    assert np.isfinite(features).all()


def test_a_stride_leaves_frames_out():
    every, strided = (PerceptualCepstra(stride=stride).static(speech()) for stride in (1, 2))
    assert strided[:, :CEPSTRA] == pytest.approx(every[::2, :CEPSTRA], abs=0.02)


def test_word_times_allow_for_the_stride(model):
    spoken = say(DIGITS, np.random.default_rng(3))
    words = Recognizer(model, threshold=0).recognize(spoken.samples, RATE).words
    times = np.array([(word.start, word.end) for word in words])
    assert times == pytest.approx(np.array(spoken.times), abs=0.07)


def test_the_projected_model_recognizes_files_and_calls(model):
    assert model.front_end.projection.shape == (9 * 13, 39)
    recognizer = Recognizer(model, threshold=0)
    for seed, words in enumerate(strings(8, seed=9)):
        samples = say(words, np.random.default_rng(seed)).samples
        stream = recognizer.stream(RATE)
        stream.feed(samples)
        assert recognizer.recognize(samples, RATE).text == stream.finish().text == " ".join(words)
