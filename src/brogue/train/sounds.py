"""What a line carries when nobody speaks: silence, key presses, clatter and music."""

import numpy as np

from brogue.train.augment import RATE, kitchen

KEYPAD_ROWS = (697, 770, 852, 941)
KEYPAD_COLUMNS = (1209, 1336, 1477)


def not_speech(rng: np.random.Generator) -> np.ndarray:
    make = (hiss, key_presses, clatter, tune, tune, tune)[rng.integers(6)]
    return make(rng).astype(np.float32)


def hiss(rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal(int(rng.uniform(0.5, 3) * RATE)) * 1e-3


def clatter(rng: np.random.Generator) -> np.ndarray:
    return 0.1 * kitchen(2 * RATE, rng)


def key_presses(rng: np.random.Generator) -> np.ndarray:
    time = np.arange(int(rng.uniform(0.05, 0.4) * RATE)) / RATE
    pieces = []
    for _ in range(rng.integers(2, 7)):
        pair = (rng.choice(KEYPAD_ROWS), rng.choice(KEYPAD_COLUMNS))
        pieces += [0.2 * np.sin(2 * np.pi * np.outer(pair, time)).sum(axis=0), np.zeros(len(time))]
    return np.concatenate(pieces)


def tune(rng: np.random.Generator) -> np.ndarray:
    """A few instruments, each with its own overtones and decay, playing notes of one scale."""
    time = np.arange(int(rng.uniform(0.12, 0.6) * RATE), dtype=np.float32) / RATE
    notes = int(3 / time[-1])
    music = np.zeros((notes, len(time)))
    for _ in range(rng.integers(1, 4)):
        overtones = rng.random(8) / np.arange(1, 9) ** rng.uniform(0, 2)
        envelope = np.minimum(time * rng.uniform(10, 300), 1) * np.exp(-rng.uniform(0, 12) * time)
        pitches = rng.uniform(80, 500) * 2 ** (rng.choice([0, 2, 4, 5, 7, 9, 12], notes) / 12)
        for note, pitch in zip(music, pitches, strict=True):
            hertz = np.float32(pitch) * np.arange(1, 9, dtype=np.float32)
            waves = np.sin(2 * np.pi * np.outer(hertz, time))
            note += envelope * ((overtones * (hertz < RATE / 2)) @ waves)
    return 0.1 * music.ravel()
