"""What goes wrong on real calls, done to a recording on purpose."""

import numpy as np

from brogue.train.augment import RATE, through_codec, trim

FRAME = RATE // 100


def speech_level(samples: np.ndarray) -> float:
    """The amplitude of the loudest tenth of a recording."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return float(np.percentile(frames.std(axis=1), 95)) + 1e-9


def at_level_of(samples: np.ndarray, other: np.ndarray, decibels: float = 0.0) -> np.ndarray:
    return other * np.float32(speech_level(samples) / speech_level(other) * 10 ** (decibels / 20))


def line_noise(samples: np.ndarray, seconds: float) -> np.ndarray:
    """White noise as loud as the quietest tenth of the recording."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    level = np.percentile(frames.std(axis=1), 10)
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)


def with_second_voice(samples: np.ndarray, other: np.ndarray, decibels: float = -30) -> np.ndarray:
    """Somebody else speaks in the room, once the caller has finished."""
    return _sent(samples, line_noise(samples, 0.3), at_level_of(samples, other, decibels))


def with_aside(samples: np.ndarray, other: np.ndarray, is_first: bool) -> np.ndarray:
    """A second of other words, before the answer or after it."""
    aside = trim(other)
    aside = at_level_of(samples, aside[:RATE] if is_first else aside[-RATE:])
    pieces = [aside, line_noise(samples, 0.1), trim(samples, margin=8)]
    return _sent(line_noise(samples, 0.2), *(pieces if is_first else pieces[::-1]))


def with_word_inside(samples: np.ndarray, word: np.ndarray, seconds: float) -> np.ndarray:
    at, pause = round(seconds * RATE), line_noise(samples, 0.12)
    return _sent(samples[:at], pause, at_level_of(samples, trim(word)), pause, samples[at:])


def with_own_echo(samples: np.ndarray, delay: float = 0.25, decibels: float = -20) -> np.ndarray:
    gap = np.zeros(round(delay * RATE), np.float32)
    return _sent(np.r_[samples, gap] + np.r_[gap, samples] * 10 ** (decibels / 20))


def with_lost_packets(samples: np.ndarray, start: float, seconds: float = 0.2) -> np.ndarray:
    damaged = samples.copy()
    damaged[round(start * RATE) : round((start + seconds) * RATE)] = 0
    return _sent(damaged)


def _sent(*pieces: np.ndarray) -> np.ndarray:
    """Down one line, which adds a little noise of its own."""
    samples = np.concatenate(pieces)
    noise = np.random.default_rng(0).normal(0, 1e-4, len(samples))
    return through_codec((samples + noise).astype(np.float32), "ULAW")
