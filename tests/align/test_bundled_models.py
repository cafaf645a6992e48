from dataclasses import replace

import numpy as np
import pytest
import soundfile

from brogue.align import Aligned, Failure, align_corpus
from brogue.corpus import Utterance
from brogue.model import SAMPLE, load_model

SAID = tuple("oh two oh seven nine four six double oh one".split())
OTHER = tuple("three eight five three five eight three eight".split())
PAUSE = 1.0


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    """The bundled sample, a pause and the sample again; and the seconds between the two starts."""
    samples, rate = soundfile.read(str(SAMPLE))
    pause = np.random.default_rng(0).normal(0, 1e-3, round(PAUSE * rate))
    path = tmp_path_factory.mktemp("twice") / "twice.wav"
    soundfile.write(path, np.concatenate([samples, pause, samples]), rate)
    seconds = len(samples) / rate
    return Utterance("twice", path, SAID * 2, 2 * seconds + PAUSE, "lily"), seconds + PAUSE


def starts(model, utterance):
    (aligned,) = align_corpus(load_model(model), [utterance])
    return np.array([word.start for word in aligned.words])


@pytest.mark.parametrize("model", ["default", "gmm"])
def test_units_fill_their_words_and_wrong_words_are_refused(model, twice):
    utterance, period = twice
    right, wrong = align_corpus(load_model(model), [utterance, replace(utterance, words=OTHER * 2)])
    assert isinstance(right, Aligned) and isinstance(wrong, Failure)
    assert tuple(word.label for word in right.words) == utterance.words

    words, units = (np.array([one[:2] for one in tier]) for tier in (right.words, right.phones))
    assert (np.diff(units.ravel()) >= 0).all() and (np.diff(units) > 0).all()
    assert np.diff(units).sum() == pytest.approx(np.diff(words).sum())
    assert np.median(abs(words[len(SAID) :] - words[: len(SAID)] - period)) < 0.05


def test_the_network_and_the_gaussians_agree_on_where_words_start(twice):
    assert np.median(abs(starts("default", twice[0]) - starts("gmm", twice[0]))) < 0.1
