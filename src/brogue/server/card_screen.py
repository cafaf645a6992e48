"""Finding turns that may hold a card number, whatever grammar they were heard under."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from brogue import Recognizer, Result
from brogue.language.cards import LONGEST, SHORTEST, passes_luhn
from brogue.language.english import ENGLISH
from brogue.server.compiler import System

MIN_DIGITS = SHORTEST - 1  # one may be missed
MAX_HELD = 24  # turns
LEVEL_TENTHS = 4  # of a second, on either side of a sound, over which its level is taken
MAX_GAIN = 30


class DigitListener:
    """Hears a turn again as digits, since its own grammar may have hidden them."""

    def __init__(self, model: System) -> None:
        self._recognizer = Recognizer(model, "digits", threshold=0)

    def digits(self, samples: np.ndarray, result: Result) -> tuple[str, bool]:
        """As many as the turn may hold, and whether any were keyed."""
        again = self._recognizer.hear([_levelled(samples, self._recognizer.sample_rate)]).result
        if keyed := [one.heard for one in (result, again) if one.mode == "dtmf"]:
            return max(("".join(filter(str.isdigit, keys)) for keys in keyed), key=len), True
        return max(
            (ENGLISH.digits_of(one.heard.split()) for one in (again, result)), key=len
        ), False


def _levelled(samples: np.ndarray, rate: int) -> np.ndarray:
    """Recognition passes over a voice far quieter than the caller's, but the file would hold it."""
    if not len(samples):
        return samples
    starts = np.arange(0, len(samples), rate // 10)
    peaks = np.pad(np.maximum.reduceat(np.abs(samples), starts), LEVEL_TENTHS)
    nearby = sliding_window_view(peaks, 2 * LEVEL_TENTHS + 1).max(axis=1)
    gains = np.clip(nearby.max() / 3 / np.maximum(nearby, 1e-9), 1, MAX_GAIN)
    return (samples * np.interp(np.arange(len(samples)), starts, gains)).astype(np.float32)


@dataclass
class _Held[Turn]:
    turn: Turn
    digits: str
    question: object
    is_suspect: bool = False


class CardScreen[Turn]:
    """Holds a call's turns back until no later one could make them part of a card number.

    A turn is dropped if it has nearly a card's digits, as are digits next to it in answer to the
    same question. So is a run of turns that has a card's digits between them, if they pass its
    check or all answer the same question.
    """

    def __init__(self) -> None:
        self._held: list[_Held[Turn]] = []
        self._previous: _Held[Turn] | None = None  # with any digits

    def feed(self, turn: Turn, digits: str, question: object, is_private: bool) -> list[Turn]:
        """The turns that are now clear. A private one never is, but its digits count."""
        self._held.append(new := _Held(turn, digits, question, is_private))
        if digits:
            pair = [one for one in (self._previous, new) if one and one.question == question]
            for one in pair:
                one.is_suspect |= any(len(other.digits) >= MIN_DIGITS for other in pair)
            self._previous = new
        for start in reversed(range(len(self._held))):
            run = self._held[start:]
            joined = "".join(one.digits for one in run)
            if len(joined) > LONGEST or len(run) > MAX_HELD:
                return self._release(start + 1)
            is_one_answer = all(one.question == question for one in run if one.digits)
            if len(joined) >= SHORTEST and (is_one_answer or passes_luhn(joined)):
                for one in run:
                    one.is_suspect |= bool(one.digits)
        return [] if any(one.digits for one in self._held) else self.finish()

    def finish(self) -> list[Turn]:
        return self._release(len(self._held))

    def _release(self, count: int) -> list[Turn]:
        released, self._held = self._held[:count], self._held[count:]
        return [one.turn for one in released if not one.is_suspect]
