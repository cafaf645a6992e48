"""One live call, whatever its protocol: commands go in, and the session's events come out."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from brogue import Result
from brogue.audio import LiveWav
from brogue.audio.encodings import SAMPLE_BYTES
from brogue.recognition.events import Event
from brogue.recognition.session import Session
from brogue.server.limits import MAX_EMPTY_MESSAGES, MAX_ITEMS, MAX_PLAYED_SECONDS
from brogue.server.refusal import INVALID, TOO_LARGE, Refusal
from brogue.server.service import Service
from brogue.server.settings import CallSettings

# A long message goes to the threads in slices, so that other calls get their turn in between.
SLICE_SECONDS = 1
# A light step runs on the event loop, since handing the interpreter to and fro would add a fifth.
LIGHT_SECONDS = 0.02
LIGHT_SPARE_SECONDS = 0.1  # of audio beyond the step, which `Session.may_end` allows for
# With one core, a thread only makes a short turn's result share it with every call's next frame.
# On the loop that takes tens of milliseconds, and the frames that wait are then read together.
SHORT_TURN_SECONDS = 15
COUNTED_SECONDS = 5  # of audio at a time, since the metrics are in shared memory


class Command(NamedTuple):
    """What one message asks for."""

    audio: bytes | None = None
    played: bytes | None = None  # what the caller is hearing
    keys: str | None = None
    settings: Mapping[str, Any] | None = None
    starts_turn: bool = False  # even if no setting changes
    ends_turn: bool = False
    ends_call: bool = False


class Call:
    def __init__(self, service: Service) -> None:
        self.settings = CallSettings()
        self.question = service.catalog.default
        self.partial, self.speaking = "", False
        self.turns = 0  # that have ended
        self._service = service
        self._kept = service.turn_log.of_one_caller() if service.turn_log else None
        self._wav = LiveWav()
        self._session: Session | None = None  # made for the first audio, which may give the rate
        self._format, self._bytes_per_second = ("", 0), 1
        self._queue: deque[tuple[bool, bytes | memoryview]] = deque()  # (is played, audio)
        self._wanted_bytes = 0  # until the queue can change anything
        self._seconds = self._played_until = self._counted_seconds = 0.0
        self._empty_messages = 0
        self._is_light = False  # as the last step was, under this question

    def gather(self, command: Command) -> bool:
        """Take a command's audio. True if that is all there is to do, as for most 20 ms frames."""
        self._empty_messages += 1
        if self._empty_messages > MAX_EMPTY_MESSAGES:
            message = f"{MAX_EMPTY_MESSAGES} messages in a row held next to no audio: send frames"
            raise Refusal(INVALID, message)
        if command.audio is not None:
            self._enqueue(self._wav.feed(command.audio), False)
        elif command.played is not None:
            self._enqueue(command.played, True)
        else:
            return False
        return self._wanted_bytes > 0

    async def perform(self, command: Command) -> list[Event]:
        """Do the rest of a command that has been gathered."""
        arrival, events = time.perf_counter(), list[Event]()
        if command.ends_call:
            self._enqueue(self._wav.finish(), False)
        if self._queue and self._wanted_bytes <= 0:
            self._empty_messages = 0
        while self._queue:
            session = self._opened()
            if self._is_quick(session):
                events += self._hear_a_slice(session)
            else:
                events += await self._service.calls.run(self._hear_a_slice, session)
        self._count(events, arrival)
        if command.settings or command.starts_turn:
            await self._configure(command.settings or {}, command.starts_turn)
        if command.keys or command.ends_turn:
            if len(command.keys or "") > MAX_ITEMS:
                raise Refusal(INVALID, f"a message may hold {MAX_ITEMS} keys", "dtmf")
            last = await self._service.calls.run(self._press_and_end, self._opened(), command)
            self._count(last, arrival)
            events += last
        return events

    def close(self) -> None:
        self._count_audio()
        if self._kept:
            self._kept.close()

    def _enqueue(self, audio: bytes, is_played: bool) -> None:
        if not audio:
            return
        if self._session is None or (self._wav.rate and self._wav.rate != self._format[1]):
            self._opened()
        seconds = len(audio) / self._bytes_per_second
        if is_played:
            self._played_until = max(self._played_until, self._seconds) + seconds
            if self._played_until > self._seconds + MAX_PLAYED_SECONDS:
                message = f"what is played may be {MAX_PLAYED_SECONDS} s ahead: send it in pieces"
                raise Refusal(TOO_LARGE, message)
        else:
            self._seconds += seconds
            if self._seconds > (limit := self._service.limits.call_seconds):
                raise Refusal(TOO_LARGE, f"a call may hold {limit:g} s of audio: start another")
        self._wanted_bytes -= len(audio)
        self._queue.append((is_played, audio))

    async def _configure(self, given: Mapping[str, Any], starts_turn: bool) -> None:
        """A change drops the turn in progress."""
        earlier, settings = self.settings, self.settings.updated(given)
        question = await self._service.catalog.question(settings)
        if settings.channel != earlier.channel:
            if self._seconds:
                raise Refusal(INVALID, "choose the channel before any audio is sent", "channel")
            self._wav = LiveWav(settings.channel)
        is_new = dict(settings) != dict(earlier) or question.entries != self.question.entries
        self.settings, self.question, self._is_light = settings, question, False
        if self._session and (is_new or starts_turn):
            if self._format == self._stated_format():
                self._session.listen_for(question.recognizer, settings.timeouts)
            self._note(self._opened(), ())

    def _stated_format(self) -> tuple[str, int]:
        wav, settings = self._wav, self.settings
        return wav.encoding or settings.encoding, wav.rate or settings.sample_rate

    def _opened(self) -> Session:
        if self._session is None or self._format != self._stated_format():
            encoding, rate = self._format = self._stated_format()
            self._bytes_per_second = rate * SAMPLE_BYTES[encoding]
            recognizer, timeouts = self.question.recognizer, self.settings.timeouts
            self._session = Session(recognizer, rate, timeouts, encoding, self._seconds)
            self._note(self._session, ())
        return self._session

    def _is_quick(self, session: Session) -> bool:
        """Whether all that is queued can be heard without holding up the other calls."""
        spare_seconds = -self._wanted_bytes / self._bytes_per_second
        is_short = spare_seconds < SLICE_SECONDS and session.turn_seconds < SHORT_TURN_SECONDS
        if is_short and self._service.has_one_core and self.question.is_quick:
            return True
        return self._is_light and spare_seconds < LIGHT_SPARE_SECONDS and not session.may_end

    def _hear_a_slice(self, session: Session) -> list[Event]:
        """What is played stays in step with what is heard, or its echo could not be found."""
        events: list[Event] = []
        room, began = SLICE_SECONDS * self._bytes_per_second, time.perf_counter()
        while self._queue and room:
            is_played, pieces = self._queue[0][0], []
            while self._queue and self._queue[0][0] == is_played and room:
                audio = memoryview(self._queue.popleft()[1])
                if len(audio) > room:
                    self._queue.appendleft((is_played, audio[room:]))
                pieces.append(audio[:room])
                room -= len(pieces[-1])
            take = session.play if is_played else session.feed
            events += self._note(session, take(b"".join(pieces)) or ())
        self._is_light = time.perf_counter() - began < LIGHT_SECONDS and not self._queue
        return events

    def _press_and_end(self, session: Session, command: Command) -> list[Event]:
        events: list[Event] = []
        for key in command.keys or "":
            events += self._note(session, session.press(key))
        if command.ends_turn:
            events += self._note(session, session.finish())
        return events

    def _note(self, session: Session, events: Sequence[Event]) -> Sequence[Event]:
        self.partial, self.speaking = session.partial, session.speaking
        self._wanted_bytes = session.wanted_bytes
        if self._kept and (results := [one for one in events if isinstance(one, Result)]):
            self._kept.add(self.question, results[-1], session.last_turn, self.settings.call_id)
        return events

    def _count(self, events: Sequence[Event], arrival: float) -> None:
        service, delay = self._service, time.perf_counter() - arrival
        if self._seconds > self._counted_seconds + COUNTED_SECONDS:
            self._count_audio()
        for event in events:
            if isinstance(event, Result):
                self._count_audio()
                self.turns += 1
                service.count_result("call", self.question, event, delay)

    def _count_audio(self) -> None:
        self._service.heard["call"].inc(self._seconds - self._counted_seconds)
        self._counted_seconds = self._seconds
