"""A toy language: a word glides through three vowels, and an accent scales their formants."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

RATE = 8000
VOWELS = {"a": (750, 1200), "e": (500, 1900), "i": (300, 2400), "o": (480, 850), "u": (300, 750)}
WORDS = {
    "zero": "ieo",
    "one": "uae",
    "two": "eiu",
    "five": "aie",
    "oh": "aou",
    "double": "oia",
    "नौ": "oua",
    "żółć": "iai",
}
DIGITS = ("zero", "one", "two", "five")


class Realization(NamedTuple):
    samples: np.ndarray
    times: list[tuple[float, float]]  # of each word


def say(words, rng, accent=1.0, noise=0.002, jitter=0.02) -> Realization:
    pieces, times = [np.zeros(int(rng.uniform(0.15, 0.3) * RATE))], []
    for word in words:
        start = sum(map(len, pieces)) / RATE
        pieces.append(_word(word, rng, accent, jitter))
        times.append((start, start + len(pieces[-1]) / RATE))
        pieces.append(np.zeros(rng.choice([0, 800])))
    samples = np.concatenate([*pieces, np.zeros(1600)])
    return Realization((samples + rng.normal(0, noise, len(samples))).astype(np.float32), times)


def _word(word, rng, accent, jitter):
    time = np.linspace(0, 1, int(rng.uniform(0.22, 0.32) * RATE))
    targets = np.array([VOWELS[vowel] for vowel in WORDS[word]]) * accent
    targets *= rng.normal(1, jitter, targets.shape)
    tracks = [np.interp(time, [0.1, 0.5, 0.9], formant) for formant in targets.T]
    tones = sum(np.sin(2 * np.pi * np.cumsum(track) / RATE) for track in tracks)
    return 0.2 * tones * np.minimum(1, 20 * np.minimum(time, 1 - time))


def strings(count, vocabulary=DIGITS, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(vocabulary, rng.integers(1, 5)).tolist() for _ in range(count)]


def write_corpus(manifest: Path, transcripts, seed=0, fields=None, **voice) -> Path:
    """Add a row and a recording for each transcript."""
    rng = np.random.default_rng(seed)
    for number, words in enumerate(transcripts):
        samples = say(words, rng, **voice).samples
        add_row(manifest, f"{manifest.stem}-{seed}-{number}", samples, words, **fields or {})
    return manifest


def add_row(manifest: Path, name, samples, words, **fields) -> None:
    soundfile.write(manifest.with_name(f"{name}.wav"), samples, RATE)
    row = {"audio_filepath": f"{name}.wav", "text": " ".join(words), **fields}
    with manifest.open("a") as file:
        print(json.dumps(row), file=file)
