"""Fit a bundled model's confidence on real answers and real strangers from kept-out speakers."""

from itertools import chain

import numpy as np

from brogue import Recognizer
from brogue.corpus import Utterance
from brogue.evaluation.metrics import spoken_digits
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model
from brogue.train.augment import RATE, Telephone
from brogue.train.calibrate import Observation, calibrated, observe
from brogue.util.parallel import each
from recipes.corpora import Corpora, is_digits

LINE = Telephone(signal_to_noise_db=(10, 40), child_share=0)
# How many lines each clip is heard over. Real strings and noises are few.
DIGIT_TAKES = {"an4": 6, "speechocean": 6, "speech-commands": 2, "synthetic": 2}
STRANGER_TAKES = {"speech-commands": 2, "noise": 6}


def calibrated_on_calls(model: Model, corpora: Corpora) -> Model:
    engine = Recognizer(model).engine
    noises = [clip.samples(RATE) for clip in corpora.check["noise"]]

    def trial(call: tuple[int, Utterance]) -> list[Observation]:
        number, clip = call
        samples = LINE(clip.samples(RATE), noises, np.random.default_rng(number))
        decoding = engine.decoders[0].decode(model.front_end(samples))
        return observe(decoding, engine.grammar, spoken_digits(clip.words) or None)

    calls: list[Utterance] = []
    for name, clips in corpora.check.items():
        calls += list(filter(is_digits, clips)) * DIGIT_TAKES.get(name, 1)
        strangers = [clip for clip in clips if STRING_WORDS.isdisjoint(clip.words)]
        calls += strangers * STRANGER_TAKES.get(name, 1)
    observed = chain.from_iterable(each(trial, list(enumerate(calls)), label="Trying calls"))
    return calibrated(model, list(chain.from_iterable(corpora.check.values())), list(observed))
