"""A session for programs with an event loop, such as the frameworks of voice agents."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import soxr

from brogue.audio import Resampler
from brogue.audio.samples import as_floats
from brogue.errors import BrogueError
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Event, Partial, SpeechStarted
from brogue.recognition.keypad import checked_key
from brogue.recognition.question import Question
from brogue.recognition.result import Result
from brogue.recognition.session import Session

FILTER_SECONDS = 0.005  # on each side of a sample, that resampling it depends on


@dataclass(frozen=True)
class SpeechEnded:
    """The turn that a `SpeechStarted` opened is over, with a result or without."""


#: An error is that of a new question which could not be built. The old one still stands.
TurnEvent = Event | SpeechEnded | BrogueError
type Step = Callable[[_Line], list[TurnEvent] | None]


def value_of(result: Result) -> str:
    """The usual transcript of a turn. A refused one has none, so nothing can act on a guess."""
    return result.value or ""


def build_unless_on_loop(question: Question) -> None:
    """Report a mistake at once where that holds up nobody's call."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        question.recognizer  # noqa: B018


def frames_of(pcm: bytes | memoryview, channels: int) -> np.ndarray:
    """A copy of interleaved 16-bit audio, as (frames, channels)."""
    return np.frombuffer(bytes(pcm), "<i2").reshape(-1, channels)


class AsyncSession:
    """Each method returns at once. The work is done in order, on a thread, as `events` is read.

    So audio that follows `listen_for` waits for the new grammar, and none of it is lost.
    """

    def __init__(self, question: Question) -> None:
        self._question = question
        self._steps: asyncio.Queue[tuple[Step, float]] = asyncio.Queue()

    def feed(self, frames: np.ndarray, sample_rate: int) -> None:
        self._later(lambda line: line.feed(frames, sample_rate), len(frames) / sample_rate)

    def press(self, key: str) -> None:
        self._later(partial(_Line.press, key=checked_key(key)))

    def play(self, frames: np.ndarray, sample_rate: int) -> None:
        """Take what the caller is to hear next. It may come far ahead of its time."""
        self._later(lambda line: line.play(frames, sample_rate), 0.0)

    def stop_playing(self) -> None:
        self._later(lambda line: line.session.stop_playing(), 0.0)

    def listen_for(self, question: Question) -> None:
        self._later(lambda line: line.listen_for(question))

    def finish(self) -> None:
        """End the turn now, if the caller has begun one."""
        self._later(_Line.finish)

    def close(self) -> None:
        """Take nothing more. `events` ends once it has caught up."""
        self._steps.shutdown()

    async def events(self) -> AsyncIterator[TurnEvent]:
        """A caller's turn always runs from `SpeechStarted` to `SpeechEnded`."""
        try:
            line = await asyncio.to_thread(_Line, self._question)
            while steps := await self._gathered(line.wanted_seconds):
                for event in await asyncio.to_thread(line.run, steps):
                    yield event
        finally:
            self._steps.shutdown(immediate=True)

    def _later(self, step: Step, seconds: float = math.inf) -> None:
        """`seconds` is how much audio the step brings. By default it cannot wait for more."""
        with suppress(asyncio.QueueShutDown):
            self._steps.put_nowait((step, seconds))

    async def _gathered(self, wanted: float) -> list[Step]:
        """Going to a thread for each small frame would cost as much as recognizing it."""
        steps: list[Step] = []
        with suppress(asyncio.QueueShutDown):
            while wanted > 0 or not steps:
                step, seconds = await self._steps.get()
                steps.append(step)
                wanted -= seconds
        return steps


class _Line:
    """The blocking half of an `AsyncSession`."""

    def __init__(self, question: Question) -> None:
        self._rate = self._caller_rate = rate = question.recognizer.sample_rate
        self._caller, self._prompt = Resampler(rate, rate), _PromptResampler(rate, rate)
        self.session = Session(question.recognizer, rate, question.timeouts or Timeouts())
        self._is_in_turn = False

    @property
    def wanted_seconds(self) -> float:
        return self.session.wanted_bytes / (2 * self._rate)

    def run(self, steps: list[Step]) -> list[TurnEvent]:
        return [event for step in steps for event in step(self) or ()]

    def feed(self, frames: np.ndarray, sample_rate: int) -> list[TurnEvent]:
        events = [] if sample_rate == self._caller_rate else self._restart_resampler(sample_rate)
        return events + self._in_turns(self.session.feed(self._caller.feed(frames)))

    def play(self, frames: np.ndarray, sample_rate: int) -> None:
        if sample_rate != self._prompt.sample_rate:
            self._prompt = _PromptResampler(sample_rate, self._rate)
        if len(samples := self._prompt.feed(frames)):
            self.session.play(samples)

    def press(self, key: str) -> list[TurnEvent]:
        return self._in_turns(self.session.press(key))

    def listen_for(self, question: Question) -> list[TurnEvent]:
        try:
            self.session.listen_for(question.recognizer, question.timeouts or Timeouts())
        except BrogueError as error:
            return [error]
        was_in_turn, self._is_in_turn = self._is_in_turn, False
        return [Partial(""), SpeechEnded()] if was_in_turn else []

    def finish(self) -> list[TurnEvent]:
        events = self._restart_resampler(self._caller_rate)
        last = self.session.finish()
        is_silent = isinstance(last[-1], Result) and last[-1].status == "noinput"
        return events + self._in_turns(last[:-1] if is_silent and not self._is_in_turn else last)

    def _restart_resampler(self, sample_rate: int) -> list[TurnEvent]:
        rest = self._caller.finish()
        self._caller, self._caller_rate = Resampler(sample_rate, self._rate), sample_rate
        return self._in_turns(self.session.feed(rest))

    def _in_turns(self, events: list[Event]) -> list[TurnEvent]:
        """Frameworks need each turn opened and closed, and refused words taken back."""
        out: list[TurnEvent] = []
        for event in events:
            if isinstance(event, SpeechStarted):
                self._is_in_turn = True
            if not isinstance(event, Result) or (
                event.status == "noinput" and not self._is_in_turn
            ):
                out.append(event)
                continue
            if not self._is_in_turn:
                out.append(SpeechStarted(self.session.seconds))
            elif event.status != "match":
                out.append(Partial(""))
            out += [event, SpeechEnded()]
            self._is_in_turn = False
        return out


class _PromptResampler:
    """Holds back a few milliseconds. A `Resampler` holds up to 150, so an echo could come first."""

    def __init__(self, sample_rate: int, rate: int) -> None:
        self.sample_rate, self._rate = sample_rate, rate
        self._unit = sample_rate // math.gcd(sample_rate, rate)  # gives a whole number of samples
        self._margin = self._unit * math.ceil(FILTER_SECONDS * sample_rate / self._unit)
        self._held = np.zeros(self._margin, np.float32)

    def feed(self, frames: np.ndarray) -> np.ndarray:
        held = np.concatenate([self._held, as_floats(frames).mean(axis=1)])
        ready = max(0, len(held) - 2 * self._margin) // self._unit * self._unit
        self._held = held[ready:]
        start, count = (size * self._rate // self.sample_rate for size in (self._margin, ready))
        return soxr.resample(held, self.sample_rate, self._rate, "MQ")[start : start + count]
