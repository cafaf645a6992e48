"""Guess an English word's phones from its spelling.

A small network reads the word from its end, since endings decide the stress. It gives each letter
its sound, of up to two phones, from the letters around it and the sounds that follow.
"""

import re
from functools import cache
from importlib.resources import files
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from brogue.lexicon import cmudict
from brogue.lexicon.classes import without_stress
from brogue.lexicon.text import unaccented
from brogue.util.compiled import kernel

ALPHABET = " '" + ascii_lowercase  # the space lies beyond both ends of a word
REACH = 5  # letters to each side
HISTORY = 4  # sounds
MAX_LETTERS = 100
SPELLABLE = re.compile(f"[a-z']{{1,{MAX_LETTERS}}}")
CODES = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))
SOUNDS_OF_ACCENTS = str.maketrans(dict(zip("šžčćçñ", "sh zh ch ch s ny".split(), strict=True)))


class Weights(NamedTuple):
    """The first layer is a sum of rows: one for each letter in reach and each sound before."""

    letters: np.ndarray  # place, letter, unit
    history: np.ndarray  # place, sound, unit
    hidden: np.ndarray  # in, out; its last row is the bias, as is the output's
    output: np.ndarray


class LetterToSound(NamedTuple):
    weights: Weights
    sounds: list[list[str]]  # the phones of each output; the first stands for none so far

    def phones(self, word: str) -> tuple[str, ...]:
        chosen = _choose_sounds(padded_codes(word), *self.weights)
        return tuple(phone for sound in chosen[::-1].tolist() for phone in self.sounds[sound])


def guess(word: str) -> tuple[str, ...]:
    """ARPAbet phones; none for a word that is not in Latin letters."""
    plain = unaccented(word.translate(SOUNDS_OF_ACCENTS))
    if not SPELLABLE.fullmatch(plain):
        return ()
    if set(plain).isdisjoint("aeiouy'"):  # initials
        names = (cmudict.stressed_pronunciations(letter)[0] for letter in plain)
        return without_stress(phone for name in names for phone in name)
    return _bundled().phones(plain)


def padded_codes(word: str) -> np.ndarray:
    """The word's letters from last to first, with room to look past its ends."""
    padded = " " * REACH + word[::-1] + " " * REACH
    return np.frombuffer(padded.encode().translate(CODES), np.uint8)


@cache
def _bundled() -> LetterToSound:
    with files("brogue").joinpath("data/letter-to-sound.npz").open("rb") as file:
        stored = np.load(file)
        weights = Weights(*(stored[name].astype(np.float32) for name in Weights._fields))
        return LetterToSound(weights, [sound.split() for sound in stored["sounds"].tolist()])


@kernel
def _choose_sounds(
    codes: np.ndarray,
    letters: np.ndarray,
    history: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    chosen = np.zeros(HISTORY + len(codes) - 2 * REACH, np.int64)
    for at in range(len(chosen) - HISTORY):
        units = np.zeros(letters.shape[2], np.float32)
        for place in range(len(letters)):
            _add(units, letters[place, codes[at + place]], np.float32(1))
        for place in range(HISTORY):
            _add(units, history[place, chosen[at + place]], np.float32(1))
        chosen[at + HISTORY] = _layer(_layer(units, hidden), output).argmax()
    return chosen[HISTORY:]


@kernel
def _layer(units: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A rectifier and then a linear layer. Most units are off, and cost nothing."""
    total = weights[-1].copy()
    for unit in range(len(units)):
        if units[unit] > 0:
            _add(total, weights[unit], units[unit])
    return total


@kernel
def _add(total: np.ndarray, row: np.ndarray, scale: np.float32) -> None:
    for place in range(len(total)):
        total[place] += scale * row[place]
