"""Fit a model's confidence, so that it can refuse what is not an answer.

A training corpus holds no wrong answers and no strangers, so both are made: its clips are played
at another speed in noise, and heard through word lists that lack what was said, or backwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from brogue.corpus import Utterance, vocabulary_of
from brogue.language.automaton import WordAutomaton
from brogue.language.grammar import Grammar
from brogue.model import Model
from brogue.recognition.decoder import Decoder, Decoding
from brogue.recognition.verdict import candidates
from brogue.search.confidence import DOUBTS, Calibration
from brogue.search.graph.graph import NO_WORD
from brogue.train.augment import add_noise, change_speed
from brogue.train.estimate.alignment import forced_paths
from brogue.util.parallel import each
from brogue.util.ragged import Ragged

CLIPS = 100
BIAS_CLIPS = 40  # enough to fit one number
MAX_WORDS = 8  # in a clip; longer utterances are cut
LIST_WORDS = 12
OUTSIDER_WEIGHT = 0.3  # most callers do give an answer
RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class Observation:
    evidence: np.ndarray
    is_right: bool
    weight: float


def calibrated(
    model: Model, utterances: Sequence[Utterance], observed: Sequence[Observation] = ()
) -> Model:
    """Fit on trials made from the utterances, and on any that were `observed` elsewhere."""
    known = {word for word in vocabulary_of(utterances) if word in model.lexicon}
    usable = [one for one in utterances if one.words and known.issuperset(one.words)]
    trials = _trials(model, usable[:: max(1, len(usable) // CLIPS)], sorted(known))
    return replace(model, calibration=fit_calibration([*observed, *trials]))


def recalibration(adapted: Model, unheard: Sequence[Utterance]) -> Calibration:
    """An adapted model's confidence, lowered if it is too sure of clips that it never heard.

    Adapting makes everything from the new line fit better, answer or not. The clips are too few
    to weigh the evidence afresh, so only the bias moves.
    """
    clips = [unheard[number * len(unheard) // BIAS_CLIPS] for number in range(BIAS_CLIPS)]
    bias, *weights = adapted.calibration.weights
    trials = _trials(adapted, clips, sorted(vocabulary_of(unheard)))
    known = np.array([one.evidence @ (bias, *weights) for one in trials])
    (shift,) = _logistic_regression(np.ones((len(trials), 1)), trials, known)
    return Calibration((round(bias + min(float(shift), 0), 4), *weights))


def observe(
    decoding: Decoding, grammar: Grammar | None, expected: str | None, weight: float = 1.0
) -> list[Observation]:
    """What the calibration would be asked about this decoding, if it would be asked at all."""
    ranked = candidates(decoding.paths, grammar)
    if not (ranked and decoding.heard_speech and (best := ranked[0]).reading):
        return []
    return [Observation(best.evidence, best.reading.value == expected, weight)]


def fit_calibration(observations: Sequence[Observation]) -> Calibration:
    """Logistic regression in which a worse fit never makes an answer surer."""
    if len({one.is_right for one in observations}) < 2:
        return Calibration()
    rows = np.array([one.evidence for one in observations])
    used = np.ones(rows.shape[1], bool)
    while True:
        weights = np.zeros(len(used))
        weights[used] = _logistic_regression(rows[:, used], observations)
        perverse = weights * DOUBTS
        if perverse.max() <= 0:
            return Calibration(tuple(weights.round(4).tolist()))
        used[perverse.argmax()] = False


def _logistic_regression(
    rows: np.ndarray, observations: Sequence[Observation], known_odds: np.ndarray | float = 0.0
) -> np.ndarray:
    """By Newton's method, with steps cut short enough not to overshoot."""
    right = np.array([one.is_right for one in observations])
    importance = np.array([one.weight for one in observations])
    weights, ridge = np.zeros(rows.shape[1]), RIDGE * np.eye(rows.shape[1])
    for _ in range(100):
        chances = 0.5 + 0.5 * np.tanh((rows @ weights + known_odds) / 2)
        slope = rows.T @ (importance * (right - chances)) - ridge @ weights
        step = np.linalg.solve(
            rows.T * (importance * chances * (1 - chances)) @ rows + ridge, slope
        )
        weights += step / max(1, np.abs(step).max())
    return weights


def _trials(model: Model, clips: Sequence[Utterance], vocabulary: list[str]) -> list[Observation]:
    numbered = list(enumerate(clips))
    found = each(partial(_clip_trials, model, vocabulary), numbered, label="Calibrating confidence")
    return list(chain.from_iterable(found))


def _clip_trials(
    model: Model, vocabulary: list[str], clip: tuple[int, Utterance]
) -> list[Observation]:
    number, utterance = clip
    rng = np.random.default_rng(number)
    samples, words = _excerpt(model, utterance, rng)
    samples = change_speed(samples, rng.uniform(0.88, 1.12))
    if len(samples) == 0:
        return []
    samples = add_noise(samples, rng.standard_normal(len(samples)), rng.uniform(15, 40))
    listed = list(dict.fromkeys([*words, *rng.permutation(vocabulary)[:LIST_WORDS].tolist()]))
    lacking = [word for word in listed if word != words[number % len(words)]]
    decoder = Decoder(model, model.compile(WordAutomaton.loop(listed)))
    features = model.front_end(samples)
    trials = observe(decoder.decode(features), None, " ".join(words))
    backwards = model.front_end(samples[::-1].copy())
    trials += observe(decoder.decode(backwards), None, None, OUTSIDER_WEIGHT)
    if lacking:
        decoder = Decoder(model, model.compile(WordAutomaton.loop(lacking)))
        trials += observe(decoder.decode(features), None, None, OUTSIDER_WEIGHT)
    return trials


def _excerpt(
    model: Model, utterance: Utterance, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[str, ...]]:
    rate = model.front_end.sample_rate
    samples = utterance.samples(rate)
    if len(utterance.words) <= MAX_WORDS:
        return samples, utterance.words
    (path,) = forced_paths(model, Ragged.from_rows([model.front_end(samples)]), [utterance.words])
    if path is None:
        return samples[:0], ()
    spoken = path.segments.word != NO_WORD
    times = model.seconds(
        path.segments.start[spoken], path.segments.end[spoken], utterance.duration
    )
    count = rng.integers(1, MAX_WORDS + 1)
    first = rng.integers(len(times) - count + 1)
    start, end = int(times[first, 0] * rate), int(times[first + count - 1, 1] * rate)
    return samples[start:end], utterance.words[first : first + count]
