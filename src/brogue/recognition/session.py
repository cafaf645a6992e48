"""An open line: audio and keys go in, and events come out, turn after turn."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from brogue.audio import Resampler
from brogue.audio.dtmf import Key
from brogue.errors import BrogueError
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Event, Partial, SpeechStarted
from brogue.recognition.keypad import END_KEY, checked_key
from brogue.recognition.line import Audio, LineKeys, Prompt
from brogue.recognition.recording import Checkpoint
from brogue.recognition.result import Recognition, Word
from brogue.recognition.turn import LiveTurn, Turn
from brogue.util.parallel.blas import one_blas_thread

if TYPE_CHECKING:
    from brogue.recognition.recognizer import Recognizer

LATE_END_KEY_SECONDS = 2.0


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
        channel: int | None = None,
        single_turn: bool = False,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.latest: Recognition | None = None  #: Of the last turn that ended.
        self.last_turn = np.empty(0, np.float32)  #: Its samples, at the recognizer's rate.
        self._recognizer, self._timeouts, self._single_turn = recognizer, timeouts, single_turn
        self._sample_rate, self._rate = sample_rate, recognizer.sample_rate
        self._new_resampler = partial(Resampler, sample_rate, self._rate, encoding)
        self._channel = channel
        self._resampler = self._new_resampler(channel)
        self._keys = LineKeys(self._rate, start)
        self._prompt: Prompt | None = None
        self._unread = b""  # too little to be worth decoding
        self._waiting: list[np.ndarray] = []  # too little yet for anything to change
        self._waiting_count = 0
        self._start, self._checkpoint = start, checkpoint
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
    def turn_seconds(self) -> float:
        """How much of that belongs to this turn."""
        return self._turn.recording.seconds

    @property
    def wanted_bytes(self) -> int:
        """How much more audio it takes for anything to change. A busy caller can gather that."""
        samples = (self._wanted - self._waiting_count) * self._sample_rate / self._rate
        return self._resampler.sample_bytes * round(samples) - len(self._unread)

    @property
    def may_end(self) -> bool:
        """Whether the next decision is likely to run the final pass, which is the slow step."""
        turn = self._turn
        return isinstance(turn, LiveTurn) and turn.may_end_within(self._wanted / self._rate + 0.1)

    def feed(self, audio: Audio) -> list[Event]:
        """Take bytes in the line's encoding, or an array, in pieces of any size."""
        if self._is_closed:
            return []
        if not isinstance(audio, bytes):
            self._catch_up()
            return self._read(audio)
        # A resampler or an echo canceller holds some back, and might let it go at any time.
        can_wait = self._sample_rate == self._rate and self._prompt is None
        if can_wait and len(audio) < self.wanted_bytes:
            self._unread += audio
            return []
        audio, self._unread = self._unread + audio, b""
        return self._read(audio)

    def press(self, key: str) -> list[Event]:
        """Take a key that arrived out of band."""
        key = checked_key(key)
        if self._is_closed:
            return []
        self._catch_up()
        self._hear(self._next(self._waiting_count))
        self._press(self._keys.press(key, self.seconds))
        return self._events()

    def play(self, audio: Audio) -> None:
        """Take what the caller is being played, so that its echo is never taken for the caller.

        It is in the line's rate and encoding, and plays from now or after what was given before.
        The wait for the caller to start is counted from its end.
        """
        self._catch_up()
        self._prompt = self._prompt or Prompt(self._new_resampler(), self._rate)
        with one_blas_thread:
            self._prompt.play(audio, self.seconds + self._waiting_count / self._rate)

    def stop_playing(self) -> None:
        """The rest of what was given to `play` will not be played, as after a barge-in."""
        if self._prompt:
            self._prompt.stop(self.seconds + self._waiting_count / self._rate)

    def listen_for(self, recognizer: Recognizer, timeouts: Timeouts | None = None) -> None:
        """Drop the turn in progress, and start one with another recognizer."""
        if recognizer.sample_rate != self._rate:
            raise BrogueError(f"this session listens at {self._rate} Hz: start another")
        self._catch_up()
        if self._has_started:  # what awaits its step is more of the same answer
            self._hear(self._next(self._waiting_count), is_last=True)
        self._start = self.seconds
        self._recognizer, self._timeouts = recognizer, timeouts or self._timeouts
        self._begin_turn()

    def finish(self) -> list[Event]:
        """End the turn now. The last event is its result, and later audio starts another turn."""
        if self._is_closed:
            return []
        self._catch_up()
        events = self._take(self._cleaned(self._resampler.finish()))
        events += self._take(self._prompt.canceller.finish()) if self._prompt else []
        self._resampler = self._new_resampler(self._channel)
        if not self._is_closed:
            self._hear(self._next(self._waiting_count), is_last=True)
            self._press(self._keys.finish())
            with one_blas_thread:
                events += self._end_turn(self._turn.recognize())
        return events

    @property
    def _is_closed(self) -> bool:
        return self._single_turn and self.latest is not None

    def _begin_turn(self) -> None:
        recognizer, timeouts = self._recognizer, self._timeouts
        self._turn = turn = (
            LiveTurn(recognizer, timeouts) if timeouts else Turn(recognizer, self._checkpoint)
        )
        self._wanted = turn.wanted if isinstance(turn, LiveTurn) else 0
        self._has_started, self._partial = False, ""

    def _catch_up(self) -> None:
        """Decode what is unread, which is too little to cause any event."""
        if unread := self._unread:
            self._unread = b""
            self._read(unread)

    def _read(self, audio: Audio) -> list[Event]:
        return self._take(self._cleaned(self._resampler.feed(audio)))

    def _cleaned(self, samples: np.ndarray) -> np.ndarray:
        if self._prompt is None:
            return samples
        with one_blas_thread:
            return self._prompt.canceller.cancel(samples)

    def _take(self, samples: np.ndarray) -> list[Event]:
        if not isinstance(self._turn, LiveTurn):
            self._hear(samples)
            return []
        self._waiting = [*self._waiting, samples] if self._waiting_count else [samples]
        self._waiting_count += len(samples)
        events: list[Event] = []
        while self._waiting_count >= self._wanted and not self._is_closed:
            with one_blas_thread:  # setting the limit once is far cheaper than twice
                self._hear(self._next(self._wanted))
                events += self._events()
        return events

    def _next(self, count: int) -> np.ndarray:
        if len(self._waiting) != 1:
            self._waiting = [np.concatenate([np.empty(0, np.float32), *self._waiting])]
        taken, self._waiting[0] = self._waiting[0][:count], self._waiting[0][count:]
        self._waiting_count -= count
        return taken

    def _hear(self, samples: np.ndarray, *, is_last: bool = False) -> None:
        """The last samples of a turn need no live pass."""
        if len(samples):
            with one_blas_thread:
                (self._turn.recording.add if is_last else self._turn.feed)(samples)
                self._press(self._keys.feed(samples))

    def _press(self, keys: list[Key]) -> None:
        for symbol, start, end in keys:
            is_soon = start - self._start < LATE_END_KEY_SECONDS and not self._turn.keypad.keys
            if symbol == END_KEY and is_soon and self.latest and self.latest.result.mode == "dtmf":
                continue  # the last digit had already ended the turn that this was meant to end
            self._turn.press(Word(symbol, start - self._start, end - self._start, 1.0))

    def _events(self) -> list[Event]:
        """What has changed since the last decision."""
        if not isinstance(turn := self._turn, LiveTurn):
            return []
        events: list[Event] = []
        if self._prompt:
            turn.endpointer.prompt(self._prompt.end - self._start)
        if self._keys.is_sounding and turn.keypad.keys:
            turn.endpointer.key(turn.recording.seconds)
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
        result = recognition.result
        if self._start or result.mode == "dtmf":  # a word's times are rounded already
            words = tuple(
                replace(one, start=self._since_opening(one.start), end=self._since_opening(one.end))
                for one in result.words
            )
            recognition = recognition._replace(result=replace(result, words=words))
        self.latest = recognition
        self.last_turn = self._turn.recording.samples
        if not self._single_turn:
            self._start = self.seconds
            self._begin_turn()
        return [self.latest.result]

    def _since_opening(self, seconds: float) -> float:
        return round(self._start + seconds, 3)
