"""One turn of a call: its speech and keys, the moment that it ends, and its result."""

from typing import TYPE_CHECKING

import numpy as np

from brogue.language.automaton import GARBAGE_WORDS
from brogue.model import first_model
from brogue.recognition.endpointer import Endpointer, Timeouts
from brogue.recognition.keypad import Keypad
from brogue.recognition.passes import LivePass
from brogue.recognition.progress import is_final
from brogue.recognition.recording import Checkpoint, Recording
from brogue.recognition.result import Recognition, Result, Word

if TYPE_CHECKING:
    from brogue.recognition.recognizer import Recognizer

SURE = 0.7  # an answer less sure than this waits to see whether the caller goes on
SLACK_SECONDS = 0.02  # a timeout this near the end of a step waits for it


class Turn:
    """A whole recording, which ends only when its audio does."""

    def __init__(self, recognizer: Recognizer, checkpoint: Checkpoint | None = None) -> None:
        self.recording = Recording(recognizer.front_end, recognizer.begin_pass, checkpoint)
        self.keypad = Keypad(recognizer.grammars)
        self._recognizer = recognizer

    def feed(self, samples: np.ndarray) -> None:
        self.recording.add(samples)

    def press(self, key: Word) -> None:
        self.keypad.press(key)
        if key.end > key.start:
            self.recording.mute(key.start, key.end)

    def recognize(self) -> Recognition:
        """Keys take the place of anything said, if a grammar takes keys. The end key alone just
        ends what was said."""
        keypad = self.keypad
        if not (keypad.keys and keypad.is_listening):
            spoken = self.recording.recognize(self._recognizer.threshold)
            if not (keypad.is_used and spoken.result.status == "noinput"):
                return spoken
        return Recognition(keypad.result(), self.recording.seconds, 0)


class LiveTurn(Turn):
    """A live pass gives the partial words and times the silences. When the turn may be over it is
    recognized as a whole, so its result is just what its recording would give."""

    def __init__(self, recognizer: Recognizer, timeouts: Timeouts) -> None:
        super().__init__(recognizer)
        self.endpointer = Endpointer(timeouts)
        self._live = LivePass(first_model(recognizer.model), recognizer.grammars)
        compiled = recognizer.grammars.values()
        self._grammars = [one.grammar for one in compiled if one.grammar and one.graph]
        self._may_be_final: bool | None = False  # None until it is asked about new speech
        self._is_overdue = False  # it would have ended, but for a sound that may be speech

    @property
    def partial(self) -> str:
        words = self.keypad.symbols or self._live.words
        return " ".join(word for word in words if word not in GARBAGE_WORDS)

    @property
    def wanted(self) -> int:
        """Samples until the next decision. Nothing changes without new scores or a timeout.

        So decisions fall at the same points in the audio, however it was cut up.
        """
        rate, now, endpointer = (
            self._recognizer.sample_rate,
            self.recording.seconds,
            self.endpointer,
        )
        step = self._live.wanted(is_urgent=self.keypad.is_used or self._is_overdue)
        dues = [endpointer.deadline(False)]
        if now < (early := endpointer.deadline(True)) < now + step / rate - SLACK_SECONDS:
            dues += [early] if self._is_nearly_final() else []
        return int(min([step, *((due - now) * rate + 2 for due in dues if due > now)]))

    def feed(self, samples: np.ndarray) -> None:
        super().feed(samples)
        for start, end in self._live.feed(samples):
            self.endpointer.speech(start, end)
            self._may_be_final = None

    def press(self, key: Word) -> None:
        super().press(key)
        self.endpointer.key(self.recording.seconds)

    def may_end_within(self, seconds: float) -> bool:
        time = self.recording.seconds + seconds
        if self.endpointer.deadline(False) <= time:
            return True
        return self.endpointer.deadline(True) <= time and self._is_nearly_final()

    def ending(self) -> Recognition | None:
        """The result, if the turn ends here."""
        endpointer, now = self.endpointer, self.recording.seconds
        early, late = endpointer.deadline(True), endpointer.deadline(False)
        self._is_overdue = False
        if now < min(early, late):
            return None
        if self.keypad.is_used and self.keypad.is_final:
            return self.recognize()
        if endpointer.start is not None and now >= endpointer.cut_off:
            return self._cut_short() if early >= endpointer.cut_off else self.recognize()
        if self.keypad.is_used:
            return self.recognize() if now >= late else None
        is_early = self._is_nearly_final()
        if now < (early if is_early else late):
            return None
        if (now < late and self._live.may_be_resuming()) or self._live.speech_is_pending():
            self._is_overdue = True
            return None
        recognition = self.recognize()
        if is_early and now < late and not self._is_surely_final(recognition.result):
            self._may_be_final = False
            return None
        return recognition

    def _cut_short(self) -> Recognition:
        """The caller had not finished, so what was heard is only a part of the answer."""
        recognition = self.recognize()
        if not self._recognizer.threshold:
            return recognition
        heard, mode = recognition.result.heard, recognition.result.mode
        return recognition._replace(
            result=Result("nomatch", mode=mode, reason="too_long", heard=heard)
        )

    def _is_nearly_final(self) -> bool:
        """Whether the final pass is worth running early. The live words can be a word out."""
        if self._may_be_final is None:
            words = self._live.words
            guesses = [words]
            # With rejection off, the whole turn would be forced to fit, and could not tell.
            if self._recognizer.threshold:
                guesses += [words[:-1], words + words[-1:], *self._live.decoder.endings()]
            self._may_be_final = any(is_final(self._grammars, guess) for guess in guesses)
        return self._may_be_final and self.recording.is_held

    def _is_surely_final(self, result: Result) -> bool:
        """In a pause before the last digit, a doubtful sound may have been counted in its place."""
        is_sure = result.confidence >= SURE or not self._recognizer.threshold
        return is_sure and is_final(self._grammars, result.text.split())
