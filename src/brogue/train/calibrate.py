"""Fit a model's confidence, so that it can refuse what is not an answer under any grammar.

Training data has no wrong answers and no out-of-grammar speech, so both are made: its clips are
played at another speed in noise, and heard through grammars that lack what was said, or backwards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from brogue.corpus import Utterance, vocabulary_of
from brogue.language.base import Builtin
from brogue.language.expansion import Expansion, Phrase, Repeat, choice
from brogue.language.grammar import load_grammar
from brogue.model import Model
from brogue.recognition.compiling import CompiledGrammar
from brogue.recognition.own_echo import without_own_echo
from brogue.recognition.passes import FinalPass
from brogue.recognition.talker import frame_levels
from brogue.search.confidence import DOUBTS, PRIOR_WEIGHTS, Calibration, Evidence
from brogue.train.augment import add_noise, change_speed
from brogue.train.estimate.alignment import forced_paths
from brogue.util.parallel import each
from brogue.util.ragged import Ragged

CLIPS = 100
BIAS_CLIPS = 40  # enough to fit one number
MAX_WORDS = 8  # in a clip; longer utterances are cut
LIST_WORDS = 12
OUT_OF_GRAMMAR_WEIGHT = 0.3  # most callers do give an answer
RIDGE = 0.1


class Trial(NamedTuple):
    grammar: CompiledGrammar
    expected: str | None  # the value, or None for out-of-grammar speech
    weight: float = 1.0
    task: str = ""


@dataclass(frozen=True, eq=False)
class Observation:
    evidence: Evidence
    is_right: bool
    weight: float
    task: str = ""


def calibrated(model: Model, utterances: Sequence[Utterance]) -> Model:
    known = {word for word in vocabulary_of(utterances) if word in model.lexicon}
    usable = [one for one in utterances if one.words and known.issuperset(one.words)]
    observed = _observed(model, usable[:: max(1, len(usable) // CLIPS)], sorted(known))
    return replace(model, calibration=fit_calibration(observed))


def recalibration(adapted: Model, unheard: Sequence[Utterance]) -> Calibration:
    """An adapted model's confidence, lowered if it is too sure of clips that it never heard.

    Adapting makes everything from the new line fit better, answer or not. The clips are too few
    to weigh the evidence afresh, so only the bias moves.
    """
    clips = [unheard[number * len(unheard) // BIAS_CLIPS] for number in range(BIAS_CLIPS)]
    bias, *weights = adapted.calibration.weights
    observed = _observed(adapted, clips, sorted(vocabulary_of(unheard)))
    known = np.array([adapted.calibration.log_odds(one.evidence) for one in observed])
    (shift,) = _logistic_regression(np.ones((len(observed), 1)), observed, known)
    return Calibration((round(bias + min(float(shift), 0), 4), *weights))


def observe(model: Model, samples: np.ndarray, trials: Sequence[Trial]) -> Iterator[Observation]:
    """What the calibration would be asked about some audio under each grammar, if it would be."""
    rate = model.front_end.sample_rate
    samples = without_own_echo(samples, rate)
    if not len(features := model.front_end(samples)):
        return
    scores = np.concatenate([*model.scorer.start()(features, last=True)])
    levels = frame_levels(samples, rate)
    for grammar, expected, weight, task in trials:
        final = FinalPass(model, {None: grammar})
        final.listen(levels)
        final.advance(scores)
        verdict = final.verdict(len(samples) / rate)
        if verdict.ranked and (best := verdict.ranked[0]).interpretation and best.is_valid:
            yield Observation(verdict.evidence, best.interpretation.value == expected, weight, task)


def grammar_of(model: Model, expansion: Expansion) -> CompiledGrammar:
    """A grammar whose values are its words."""
    grammar = load_grammar(Builtin(expansion), model.lexicon)
    return CompiledGrammar.of(model, grammar, grammar.automaton)


def any_word(words: Sequence[str]) -> Expansion:
    return choice(Phrase((word,)) for word in dict.fromkeys(words))


def fit_calibration(observations: Sequence[Observation]) -> Calibration:
    """Logistic regression in which a worse fit never makes an answer surer.

    Evidence that the observations say little about keeps about its prior weight.
    """
    if len({one.is_right for one in observations}) < 2:
        return Calibration()
    rows = np.array([one.evidence for one in observations], float)
    used = np.ones(rows.shape[1], bool)
    while True:
        weights = np.array(PRIOR_WEIGHTS) * used
        weights[used] += _logistic_regression(rows[:, used], observations, rows @ weights)
        perverse = weights * DOUBTS
        if perverse.max() <= 0:
            return Calibration(tuple(weights.round(4).tolist()))
        used[perverse.argmax()] = False


def _logistic_regression(
    rows: np.ndarray, observations: Sequence[Observation], known_odds: np.ndarray
) -> np.ndarray:
    """By Newton's method, with steps cut short enough not to overshoot."""
    right = np.array([one.is_right for one in observations])
    importance = np.array([one.weight for one in observations])
    weights, ridge = np.zeros(rows.shape[1]), RIDGE * np.eye(rows.shape[1])
    for _ in range(100):
        chances = 0.5 + 0.5 * np.tanh((rows @ weights + known_odds) / 2)
        gradient = rows.T @ (importance * (right - chances)) - ridge @ weights
        curvature = rows.T * (importance * chances * (1 - chances)) @ rows + ridge
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(1, np.abs(step).max())
    return weights


def _observed(model: Model, clips: Sequence[Utterance], vocabulary: list[str]) -> list[Observation]:
    numbered = list(enumerate(clips))
    found = each(partial(_clip_trials, model, vocabulary), numbered, label="Calibrating confidence")
    return list(chain.from_iterable(found))


def _clip_trials(
    model: Model, vocabulary: list[str], clip: tuple[int, Utterance]
) -> list[Observation]:
    """Under a loop of words, and under a list of phrases."""
    number, utterance = clip
    rng = np.random.default_rng(number)
    samples, words = _excerpt(model, utterance, rng)
    samples = change_speed(samples, rng.uniform(0.88, 1.12))
    if len(samples) == 0:
        return []
    samples = add_noise(samples, rng.standard_normal(len(samples)), rng.uniform(15, 40))
    listed = [*words, *rng.permutation(vocabulary)[:LIST_WORDS].tolist()]
    loop = grammar_of(model, Repeat(any_word(listed), 1, None))
    others = {tuple(rng.choice(vocabulary, len(words)).tolist()) for _ in range(LIST_WORDS)}
    phrases = [Phrase(other) for other in sorted(others - {words})]
    trials = [Trial(loop, " ".join(words))]
    trials.append(Trial(grammar_of(model, choice([Phrase(words), *phrases])), " ".join(words)))
    if phrases:
        trials.append(Trial(grammar_of(model, choice(phrases)), None, OUT_OF_GRAMMAR_WEIGHT))
    if lacking := [word for word in listed if word != words[number % len(words)]]:
        short_loop = grammar_of(model, Repeat(any_word(lacking), 1, None))
        trials.append(Trial(short_loop, None, OUT_OF_GRAMMAR_WEIGHT))
    backwards = [Trial(loop, None, OUT_OF_GRAMMAR_WEIGHT)]
    return [*observe(model, samples, trials), *observe(model, samples[::-1].copy(), backwards)]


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
    times = model.seconds(path.spoken.start, path.spoken.end, utterance.duration)
    count = rng.integers(1, MAX_WORDS + 1)
    first = rng.integers(len(times) - count + 1)
    start, end = int(times[first, 0] * rate), int(times[first + count - 1, 1] * rate)
    return samples[start:end], utterance.words[first : first + count]
