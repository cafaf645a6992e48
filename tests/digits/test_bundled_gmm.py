from importlib.resources import files

import numpy as np

from brogue import Recognizer, audio
from brogue.model import BUNDLED

SAMPLE = files("brogue") / "data" / "sample.wav"


def test_it_is_small_and_hears_a_kept_out_voice():
    assert BUNDLED["gmm"].stat().st_size < 5e6
    assert Recognizer("gmm").recognize(SAMPLE).value == "0207946001"


def test_it_refuses_noise_and_speech_played_backwards():
    noise = np.random.default_rng(0).normal(0, 0.05, 16000)
    assert Recognizer("gmm").recognize(noise, 8000).status == "noinput"
    assert Recognizer("gmm").recognize(audio.load(SAMPLE, 8000)[::-1], 8000).status == "nomatch"
