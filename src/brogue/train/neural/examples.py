"""An endless supply of training examples, each a recording damaged in a new way."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from brogue.acoustic.features.logmel import BANDS, LogMel
from brogue.acoustic.network import OVERLAP, ended, silence
from brogue.corpus import Utterance
from brogue.train import augment
from brogue.train.neural.batch import STRIDE
from brogue.train.recordings import Recordings
from brogue.train.sounds import not_speech
from brogue.train.workspace import Workspace

MAX_JOINED = 14  # words
JOINED_WORD_SECONDS = 0.7  # with its pause
ALONE_SHARE = 0.3  # of the draws from words to be joined
GATED_SHARE = 0.35  # of single words: cut down to their loud part, as a voice detector may
NOT_SPEECH_SHARE = 0.02  # of the audio: tones, tunes and silence
INTERRUPTED_SHARE = 0.15  # of the clips: a bark, a click or a beep comes before or after


@dataclass(frozen=True)
class Source:
    utterances: Sequence[Utterance]  # those with an empty transcript also serve as background noise
    share: float  # of the audio heard, relative to the other sources
    joined: bool = False  # whether to string its single words together
    babbles: bool = False  # whether its speech is also heard behind that of others
    # Changes the samples of each word to be joined, given the word.
    respeak: Callable[[np.ndarray, str, np.random.Generator], np.ndarray] | None = None


@dataclass(frozen=True)
class Example:
    features: np.ndarray  # padded as the network's scorer pads a recording
    words: tuple[str, ...] | None  # None without a transcript


class Examples:
    def __init__(
        self, sources: Sequence[Source], telephone: augment.Telephone, workspace: Workspace
    ) -> None:
        self._sources = sources
        self._telephone = telephone
        self._audio = [Recordings.of(source.utterances, workspace) for source in sources]
        self._chances = [_chances(source) for source in sources]
        self._speakers = [
            np.unique([one.speaker for one in source.utterances], return_inverse=True)[1]
            for source in sources
        ]
        everything = (utterance for source in sources for utterance in source.utterances)
        self._noises = Recordings.of([*filter(_is_noise, everything)], workspace)
        babbling = (audio for one, audio in zip(sources, self._audio, strict=True) if one.babbles)
        self._voices = Recordings([place for audio in babbling for place in audio.places])
        draws = [source.share / _usual_seconds(source) for source in sources]
        draws.append(NOT_SPEECH_SHARE * sum(source.share for source in sources) / 2.5)
        self._draws = np.array(draws) / sum(draws)

    def transcribed(self) -> Examples:
        """Without the sources that only a teacher can label."""
        has_words = [source.utterances[0].is_transcribed for source in self._sources]
        other, draws = copy.copy(self), self._draws * [*has_words, True]
        other._draws = draws / draws.sum()
        return other

    def batch(self, seconds: float, rng: np.random.Generator) -> list[Example]:
        examples = []
        while seconds > 0:
            samples, words = self._draw(rng)
            is_gated = words and len(words) == 1 and rng.random() < GATED_SHARE
            if not is_gated and rng.random() < INTERRUPTED_SHARE:
                samples = self._interrupted(samples, rng)
            samples = self._telephone(samples, self._noises, rng, self._voices)
            if is_gated:
                samples = augment.trim(samples, rng.uniform(10, 28), margin=int(rng.integers(2)))
            features = padded(_masked(_stretched(LogMel()(samples), rng), rng))
            examples.append(Example(features.astype(np.float16), words))
            seconds -= len(examples[-1].features) / 100
        return examples

    def _interrupted(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        length = int(np.exp(rng.uniform(-3, 0.3)) * augment.RATE)
        is_recorded = len(self._noises) and rng.random() < 0.7
        sound = (
            augment.recorded_noise(length, self._noises, rng) if is_recorded else not_speech(rng)
        )
        level = 10 ** rng.uniform(-1.3, 0.1) * samples.std() / (sound[:length].std() + 1e-5)
        pause = np.zeros(int(rng.exponential(0.2) * augment.RATE))
        parts = [samples, pause, level * sound[:length]]
        return np.concatenate(parts[:: rng.choice([1, 1, -1])], dtype=np.float32)

    def _draw(self, rng: np.random.Generator) -> tuple[np.ndarray, tuple[str, ...] | None]:
        number = rng.choice(len(self._draws), p=self._draws)
        if number == len(self._sources):
            return not_speech(rng), ()
        source, chances = self._sources[number], self._chances[number]
        picks = rng.choice(len(chances), 1, p=chances)
        if not source.utterances[picks[0]].is_transcribed:
            return _cut(self._audio[number][picks[0]], rng), None
        if source.joined and rng.random() > ALONE_SHARE:
            # About half the words after the first are in its voice.
            voice = chances * (self._speakers[number] == self._speakers[number][picks[0]])
            mixed = (chances + voice / voice.sum()) / 2
            picks = np.r_[picks, rng.choice(len(chances), rng.integers(MAX_JOINED), p=mixed)]
        clips = [self._audio[number][pick] for pick in picks]
        words = tuple(word for pick in picks for word in source.utterances[pick].words)
        if source.respeak:
            clips = [source.respeak(*said, rng) for said in zip(clips, words, strict=True)]
        return augment.string_together(clips, rng) if source.joined else _cut(clips[0], rng), words


def padded(features: np.ndarray) -> np.ndarray:
    return ended(np.concatenate([silence(OVERLAP), features]), STRIDE)


def _is_noise(utterance: Utterance) -> bool:
    return utterance.is_transcribed and not utterance.words


def _usual_seconds(source: Source) -> float:
    if source.joined:
        return (1 + (1 - ALONE_SHARE) * (MAX_JOINED - 1) / 2) * JOINED_WORD_SECONDS
    return float(np.mean([utterance.duration for utterance in source.utterances]))


def _chances(source: Source) -> np.ndarray:
    """Draw common transcripts less often than they occur, or the network learns to guess them."""
    counts = Counter(utterance.words for utterance in source.utterances)
    power = -0.8 if source.joined else -0.6
    chances = np.array([counts[utterance.words] ** power for utterance in source.utterances])
    return chances / chances.sum()


def _cut(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some recordings are cut close to the speech, and some have a wait at either end."""
    if len(samples) and rng.random() < 0.6:
        samples = augment.trim(samples, rng.uniform(25, 40), margin=int(rng.integers(2, 15)))
    waits = rng.exponential(np.where(rng.random(2) < 0.2, 0.4, 0.02)) + np.array([0.03, 0])
    return np.pad(samples, (waits * augment.RATE).astype(int))


def _stretched(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Change the tempo but not the voice. Callers are mostly slower than readers."""
    if len(features) < 2:
        return features
    times = np.arange(0, len(features) - 1, np.exp(rng.normal(-0.1, 0.17)))
    before, part = times.astype(int), (times % 1).astype(np.float32)[:, None]
    return features[before] * (1 - part) + features[before + 1] * part


def _masked(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """SpecAugment, with gaps too short to hide a whole word."""
    if len(features) == 0 or rng.random() < 0.3:
        return features
    level = features.mean()
    for band in rng.integers(BANDS, size=2):
        features[:, band : band + rng.integers(9)] = level
    for frame in rng.integers(len(features), size=len(features) // 80):
        features[frame : frame + rng.integers(7)] = level
    return features
