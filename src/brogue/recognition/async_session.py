"""A session for programs with an event loop, such as the frameworks of voice agents."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from brogue.audio import Resampler
from brogue.errors import BrogueError
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Event, Partial, SpeechStarted
from brogue.recognition.keypad import checked_key
from brogue.recognition.question import Question
from brogue.recognition.result import Result
from brogue.recognition.session import Session

PROMPT_GAP_SECONDS = 0.1  # with no more of a prompt for this long, it is over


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
        self._later(lambda line: line.prompt.add(frames, sample_rate), 0.0)

    def stop_playing(self) -> None:
        self._later(lambda line: line.prompt.clear(), 0.0)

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
        rate = question.recognizer.sample_rate
        self.prompt = _Prompt(rate)
        self._caller = _AnyRate(rate)
        self._session = Session(question.recognizer, rate, question.timeouts or Timeouts())
        self._is_in_turn = False
        self._bytes_per_second = 2 * rate

    @property
    def wanted_seconds(self) -> float:
        return self._session.wanted_bytes / self._bytes_per_second

    def run(self, steps: list[Step]) -> list[TurnEvent]:
        return [event for step in steps for event in step(self) or ()]

    def feed(self, frames: np.ndarray, sample_rate: int) -> list[TurnEvent]:
        return self._hear(self._caller.feed(frames, sample_rate))

    def press(self, key: str) -> list[TurnEvent]:
        return self._in_turns(self._session.press(key))

    def listen_for(self, question: Question) -> list[TurnEvent]:
        try:
            self._session.listen_for(question.recognizer, question.timeouts or Timeouts())
        except BrogueError as error:
            return [error]
        was_in_turn, self._is_in_turn = self._is_in_turn, False
        return [Partial(""), SpeechEnded()] if was_in_turn else []

    def finish(self) -> list[TurnEvent]:
        events = self._hear(self._caller.finish())
        last = self._session.finish()
        is_silent = isinstance(last[-1], Result) and last[-1].status == "noinput"
        return events + self._in_turns(last[:-1] if is_silent and not self._is_in_turn else last)

    def _hear(self, samples: np.ndarray) -> list[TurnEvent]:
        if len(played := self.prompt.take(len(samples))):
            self._session.play(played)
        return self._in_turns(self._session.feed(samples))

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
                out.append(SpeechStarted(self._session.seconds))
            elif event.status != "match":
                out.append(Partial(""))
            out += [event, SpeechEnded()]
            self._is_in_turn = False
        return out


class _AnyRate:
    """Resamples audio whose every piece says its own rate."""

    def __init__(self, rate: int) -> None:
        self._rate, self._sample_rate = rate, rate
        self._resampler = Resampler(rate, rate)

    def feed(self, frames: np.ndarray, sample_rate: int) -> np.ndarray:
        if sample_rate == self._sample_rate:
            return self._resampler.feed(frames)
        self._sample_rate = sample_rate
        return np.concatenate([self.finish(), self._resampler.feed(frames)])

    def finish(self) -> np.ndarray:
        rest = self._resampler.finish()
        self._resampler = Resampler(self._sample_rate, self._rate)
        return rest


class _Prompt:
    """What the caller has yet to hear. It plays at the pace at which their own audio comes."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._source = _AnyRate(rate)
        self._samples = np.empty(0, np.float32)
        self._idle_seconds = math.inf

    def add(self, frames: np.ndarray, sample_rate: int) -> None:
        self._append(self._source.feed(frames.mean(axis=1) / 2**15, sample_rate))
        self._idle_seconds = 0.0

    def take(self, count: int) -> np.ndarray:
        if count > len(self._samples) and PROMPT_GAP_SECONDS < self._idle_seconds < math.inf:
            self._append(self._source.finish())
            self._idle_seconds = math.inf
        self._idle_seconds += count / self._rate
        taken, self._samples = self._samples[:count], self._samples[count:]
        return taken

    def clear(self) -> None:
        self._source.finish()
        self._samples = self._samples[:0]

    def _append(self, samples: np.ndarray) -> None:
        self._samples = np.concatenate([self._samples, samples])
