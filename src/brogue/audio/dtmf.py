"""Hearing the keys of a telephone: DTMF, within the limits of ITU-T Q.24.

Every 10 ms block is screened for energy at the eight frequencies. The few that pass three times in
a row are examined closely: speech can have two strong harmonics, but not two steady ones alone.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from brogue.util.compiled import kernel

ROWS, COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477, 1633)  # Hz
KEYPAD = ("123A", "456B", "789C", "*0#D")

BLOCK_SECONDS = 0.01
TONE_BLOCKS = 3  # a tone of 40 ms always fills as many, and one of 25 ms never
PAUSE_BLOCKS = 2.5  # a pause of 30 ms parts two keys, and a lost packet of 20 ms does not
TOLERANCE = 0.025  # of a frequency: between the 1.8% that must work and the 3% that must not
# A pitch and its octave can pass for 2, 6 or C, as in a cock's crow. Near one, tones must be purer.
OCTAVE, NEAR_OCTAVE, PURER = 0.008, 0.04, 10 ** (-10 / 20)
MAX_TWIST = 10 ** (11 / 20)
MIN_AMPLITUDE = 0.694 * 10 ** (-38 / 20)  # of each tone; 0.694 is 0 dBm0 in G.711
MIN_PURITY = 0.9  # the two tones' share of the energy
MAX_THIRD_TONE = 10 ** (-19.5 / 20)  # beside the stronger of the two
ECHO_BLOCKS, ECHO_AMPLITUDE = 60, 10 ** (-12 / 20)


class Key(NamedTuple):
    """A key, and when it sounded, in seconds since the detector began."""

    symbol: str
    start: float
    end: float


@dataclass
class _Press:
    row: int
    column: int
    start: int  # in blocks
    end: int
    amplitude: float
    missing: float = 0.0  # how many blocks' worth of the tone, since it was last whole


class KeyDetector:
    """Finds the same keys in mono floats however they are cut up. Each comes when it has ended."""

    def __init__(self, rate: int) -> None:
        self._rate, self._size = rate, round(rate * BLOCK_SECONDS)
        self._waves = _screening_waves(rate, self._size)
        self._samples = np.zeros((TONE_BLOCKS - 1) * self._size, np.float32)
        self._blocks = 0  # that have been heard
        self._press: _Press | None = None
        self._latest: _Press | None = None  # that has ended

    @property
    def is_sounding(self) -> bool:
        """Whether a key has been heard that has not yet ended."""
        return self._press is not None

    def feed(self, samples: np.ndarray) -> list[Key]:
        samples = np.concatenate([self._samples, samples], dtype=np.float32)
        count = len(samples) // self._size - (TONE_BLOCKS - 1)
        self._samples = samples[count * self._size :].copy()
        blocks = samples[: (count + TONE_BLOCKS - 1) * self._size].reshape(-1, self._size)
        powers, is_candidate, candidates = _screened(blocks, self._waves)
        keys: list[Key] = []
        if self._press or candidates:
            for at in range(count):
                if is_candidate[at] or self._press:
                    window = blocks[at : at + TONE_BLOCKS].ravel()
                    pair = _tone_pair(window, self._rate) if is_candidate[at] else None
                    keys += self._advance(
                        self._blocks + at + 1, pair, powers[:, at : at + TONE_BLOCKS]
                    )
        self._blocks += count
        return keys

    def finish(self) -> list[Key]:
        """The key that is still sounding, if any is."""
        press, self._press = self._press, None
        if press is None:
            return []
        self._latest = press
        start, end = (round(at * self._size / self._rate, 3) for at in (press.start, press.end))
        return [Key(KEYPAD[press.row][press.column], start, end)]

    def _advance(self, end: int, pair: tuple[int, int] | None, powers: np.ndarray) -> list[Key]:
        """Take the block that ends at `end`. `powers` are those of the last few."""
        press = self._press
        if pair is not None:
            amplitude = float(np.median(_amplitudes(powers, *pair)))
            if press and (press.row, press.column) == pair:
                press.end, press.amplitude, press.missing = end, amplitude, 0.0
                return []
            ended = self.finish()
            if not self._is_echo(end, amplitude):
                self._press = _Press(*pair, max(0, end - TONE_BLOCKS), end, amplitude)
            return ended
        if press is None:
            return []
        share = _amplitudes(powers, press.row, press.column)[-1] / press.amplitude
        press.missing = press.missing + 1 - share if share < 0.8 else 0.0
        return self.finish() if press.missing >= PAUSE_BLOCKS else []

    def _is_echo(self, end: int, amplitude: float) -> bool:
        if (latest := self._latest) is None:
            return False
        return end - latest.end < ECHO_BLOCKS and amplitude < ECHO_AMPLITUDE * latest.amplitude


def _amplitudes(powers: np.ndarray, row: int, column: int) -> np.ndarray:
    return np.sqrt(powers[row] + powers[len(ROWS) + column])


def _waves(cycles: np.ndarray, length: int) -> np.ndarray:
    """A column for the cosine of each frequency, and then one for each sine."""
    phases = 2 * np.pi * np.outer(np.arange(length), cycles)
    return np.hstack([np.cos(phases), np.sin(phases)])


@lru_cache(maxsize=8)
def _screening_waves(rate: int, size: int) -> np.ndarray:
    waves = _waves(np.array(ROWS + COLUMNS) / rate, size).T * 2 / size
    return np.ascontiguousarray(waves, np.float32)


@kernel
def _screened(blocks: np.ndarray, waves: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The squared amplitude of each frequency in each block, whether each run of `TONE_BLOCKS`
    might be a key, and how many might. Far looser than `_tone_pair`."""
    tones, size = len(waves) // 2, blocks.shape[1]
    powers = np.empty((tones, len(blocks)), np.float32)
    is_candidate = np.empty(len(blocks) - (TONE_BLOCKS - 1), np.bool_)
    passed = candidates = 0
    for at in range(len(blocks)):
        low = high = energy = np.float32(0)
        for tone in range(tones):
            real = imaginary = energy = np.float32(0)
            for n in range(size):
                real += blocks[at, n] * waves[tone, n]
                imaginary += blocks[at, n] * waves[tones + tone, n]
                energy += blocks[at, n] * blocks[at, n]
            powers[tone, at] = power = real * real + imaginary * imaginary
            low, high = (max(low, power), high) if tone < len(ROWS) else (low, max(high, power))
        both = low + high  # twice the mean square, if there is nothing else
        passes = both > max(energy / size, MIN_AMPLITUDE**2) and min(low, high) > 0.015 * both
        passed = passed + 1 if passes else 0
        if at >= TONE_BLOCKS - 1:
            is_candidate[at - (TONE_BLOCKS - 1)] = passed >= TONE_BLOCKS
            candidates += passed >= TONE_BLOCKS
    return powers, is_candidate, candidates


def _tone_pair(window: np.ndarray, rate: int) -> tuple[int, int] | None:
    """The row and column of the key that fills this window, if one does."""
    size = 1 << rate.bit_length()  # a bin is under 1 Hz
    taper = np.hanning(len(window))
    spectrum = np.abs(np.fft.rfft(window * taper, size))
    found, frequencies = [], []
    for group in (ROWS, COLUMNS):
        first, last = (round(hertz * size / rate) for hertz in (0.95 * group[0], 1.05 * group[-1]))
        frequency = (first + spectrum[first:last].argmax()) * rate / size
        errors = np.abs(frequency / np.array(group) - 1)
        if errors.min() > TOLERANCE:
            return None
        found.append(int(errors.argmin()))
        frequencies.append(frequency)
    off_octave = abs(frequencies[1] / frequencies[0] - 2)
    if off_octave < OCTAVE:
        return None
    waves = _waves(np.array(frequencies) / rate, len(window))
    weights = np.linalg.solve(waves.T @ waves, waves.T @ window)
    weaker, stronger = sorted(np.hypot(weights[:2], weights[2:]))
    rest = window - window.mean() - waves @ weights
    third = np.abs(np.fft.rfft(rest * taper, 4 * len(rest))).max() * 2 / taper.sum()
    is_key = (
        weaker > max(MIN_AMPLITUDE, stronger / MAX_TWIST)
        and rest.var() < (1 - MIN_PURITY) * window.var()
        and third < MAX_THIRD_TONE * stronger * (PURER if off_octave < NEAR_OCTAVE else 1)
    )
    return (found[0], found[1]) if is_key else None
