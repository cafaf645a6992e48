"""An open line: audio and keys go in, and events come out, turn after turn."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from brogue.audio import Resampler
from brogue.errors import BrogueError
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Event, Partial, SpeechStarted
from brogue.recognition.keypad import END_KEY, checked_key
from brogue.recognition.result import Recognition, Word
from brogue.recognition.turn import LiveTurn, Turn
from brogue.util.parallel.blas import one_blas_thread

if TYPE_CHECKING:
    from brogue.recognition.recognizer import Recognizer

Audio = bytes | bytearray | memoryview | np.ndarray


class Session:
    """One caller's line, with no audio lost between turns. Use it from one thread at a time.

    Times are counted from when the line opened, plus `start`. With `timeouts=None` nothing but
    `finish` ends a turn, as for a recording. With `single_turn` all after the first is ignored.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        sample_rate: int = 8000,
        timeouts: Timeouts | None = Timeouts(),  # noqa: B008 (it is immutable)
        encoding: str = "pcm16",
        start: float = 0.0,
        *,
        single_turn: bool = False,
    ) -> None:
        self.latest: Recognition | None = None  #: Of the last turn that ended.
        self.last_turn = np.empty(0, np.float32)  #: Its samples, at the recognizer's rate.
        self._recognizer, self._timeouts, self._single_turn = recognizer, timeouts, single_turn
        self._sample_rate, self._encoding, self._rate = (
            sample_rate,
            encoding,
            recognizer.sample_rate,
        )
        self._resampler = Resampler(sample_rate, self._rate, encoding)
        self._waiting: list[np.ndarray] = []  # too little yet for anything to change
        self._waiting_count = 0
        self._start = start
        self._begin_turn()

    @property
    def speaking(self) -> bool:
        """Whether the caller has begun to speak or to key in this turn."""
        return self._has_started

    @property
    def partial(self) -> str:
        """The words or keys of this turn so far. They may still change."""
        return self._partial

    @property
    def seconds(self) -> float:
        """How much audio has been heard, from `start`."""
        return self._start + self._turn.recording.seconds

    @property
    def wanted_bytes(self) -> int:
        """How much more audio it takes for anything to change. A busy caller can gather that."""
        samples = (self._wanted - self._waiting_count) * self._sample_rate / self._rate
        return self._resampler.sample_bytes * round(samples)

    def feed(self, audio: Audio) -> list[Event]:
        """Take bytes in the line's encoding, or an array, in pieces of any size."""
        return [] if self._is_closed else self._take(self._resampler.feed(audio))

    def press(self, key: str) -> list[Event]:
        """Take a key that arrived out of band."""
        key = checked_key(key)
        if self._is_closed:
            return []
        self._hear(self._next(self._waiting_count))
        self._press(key, self.seconds, self.seconds)
        return self._events()

    def listen_for(self, recognizer: Recognizer, timeouts: Timeouts | None = None) -> None:
        """Drop the turn in progress, and start one with another recognizer."""
        if recognizer.sample_rate != self._rate:
            raise BrogueError(f"this session listens at {self._rate} Hz: start another")
        self._start = self.seconds
        self._recognizer, self._timeouts = recognizer, timeouts or self._timeouts
        self._begin_turn()

    def finish(self) -> list[Event]:
        """End the turn now. The last event is its result, and later audio starts another turn."""
        if self._is_closed:
            return []
        events = self._take(self._resampler.finish())
        self._resampler = Resampler(self._sample_rate, self._rate, self._encoding)
        if not self._is_closed:
            self._hear(self._next(self._waiting_count))
            with one_blas_thread:
                events += self._end_turn(self._turn.recognize())
        return events

    @property
    def _is_closed(self) -> bool:
        return self._single_turn and self.latest is not None

    def _begin_turn(self) -> None:
        recognizer, timeouts = self._recognizer, self._timeouts
        self._turn = turn = LiveTurn(recognizer, timeouts) if timeouts else Turn(recognizer)
        self._wanted = turn.wanted if isinstance(turn, LiveTurn) else 0
        self._has_started, self._partial = False, ""

    def _take(self, samples: np.ndarray) -> list[Event]:
        if not isinstance(self._turn, LiveTurn):
            self._hear(samples)
            return []
        self._waiting.append(samples)
        self._waiting_count += len(samples)
        events: list[Event] = []
        while self._waiting_count >= self._wanted and not self._is_closed:
            self._hear(self._next(self._wanted))
            events += self._events()
        return events

    def _next(self, count: int) -> np.ndarray:
        if len(self._waiting) != 1:
            self._waiting = [np.concatenate([np.empty(0, np.float32), *self._waiting])]
        taken, self._waiting[0] = self._waiting[0][:count], self._waiting[0][count:]
        self._waiting_count -= count
        return taken

    def _hear(self, samples: np.ndarray) -> None:
        with one_blas_thread:
            self._turn.feed(samples)

    def _press(self, key: str, start: float, end: float) -> None:
        follows_keys = self.latest and self.latest.result.mode == "dtmf" and not self._has_started
        # Callers end with that key even where the last digit has already ended the turn.
        if not (key == END_KEY and follows_keys and self._turn.recording.seconds < 2):
            self._turn.press(Word(key, start - self._start, end - self._start, 1.0))

    def _events(self) -> list[Event]:
        """What has changed since the last decision."""
        if not isinstance(turn := self._turn, LiveTurn):
            return []
        events: list[Event] = []
        if turn.endpointer.start is not None and not self._has_started:
            self._has_started = True
            events.append(SpeechStarted(round(self._start + turn.endpointer.start, 3)))
        with one_blas_thread:
            recognition = turn.ending()
        if recognition:
            return events + self._end_turn(recognition)
        if (partial := turn.partial) != self._partial:
            self._partial = partial
            events.append(Partial(partial))
        self._wanted = turn.wanted
        return events

    def _end_turn(self, recognition: Recognition) -> list[Event]:
        words = tuple(
            replace(word, start=self._since_opening(word.start), end=self._since_opening(word.end))
            for word in recognition.result.words
        )
        self.latest = recognition._replace(result=replace(recognition.result, words=words))
        self.last_turn = self._turn.recording.samples
        if not self._single_turn:
            self._start = self.seconds
            self._begin_turn()
        return [self.latest.result]

    def _since_opening(self, seconds: float) -> float:
        return round(self._start + seconds, 3)
