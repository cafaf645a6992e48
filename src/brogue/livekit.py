"""Brogue as the speech-to-text of a LiveKit agent."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, Literal
from weakref import WeakSet

from brogue.errors import BrogueError, needs_extra
from brogue.model import Model
from brogue.recognition.async_session import (
    AsyncSession,
    SpeechEnded,
    TurnEvent,
    build_unless_on_loop,
    frames_of,
    value_of,
)
from brogue.recognition.compiling import Check, GrammarSource
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.events import Partial, SpeechStarted
from brogue.recognition.question import Question
from brogue.recognition.result import Result
from brogue.util.files import FilePath

with needs_extra("livekit", "brogue.livekit"):
    from livekit import rtc
    from livekit.agents import AgentSession, LanguageCode, stt, utils
    from livekit.agents.log import logger
    from livekit.agents.stt import SpeechData, SpeechEvent, SpeechEventType
    from livekit.agents.types import (
        DEFAULT_API_CONNECT_OPTIONS,
        NOT_GIVEN,
        APIConnectOptions,
        NotGivenOr,
        TimedString,
    )
    from livekit.agents.voice.io import AudioOutput, AudioOutputCapabilities

ENGLISH = LanguageCode("en")
# LiveKit's own detectors would take the prompt's echo for the caller, and wait after our endpoint.
TURN_HANDLING = {
    "turn_detection": "stt",
    "endpointing": {"min_delay": 0.0},
    "interruption": {"resume_false_interruption": False},
}


class STT(stt.STT[Literal["speech_started", "result"]]):
    """Hears one caller's speech and keys, and decides when each of their turns starts and ends.

    A turn ends in one final transcript, with the value as its `text` and the fields of the
    `Result` as its `metadata`. The event "result" gives the `Result` itself, and each `noinput`.

    Args:
        model: As for `Recognizer`, and so are `grammar`, `lm`, `threshold`, `grammars` and `check`.
        timeouts: When a turn ends.
        transcript: Writes the text for a result. By default it is the value, or "" if refused.
    """

    def __init__(
        self,
        model: FilePath | Model = "default",
        grammar: GrammarSource | None = None,
        lm: FilePath | None = None,
        threshold: float = 0.5,
        *,
        grammars: Mapping[str, GrammarSource] | None = None,
        check: Check | Mapping[str, Check] | None = None,
        timeouts: Timeouts | None = None,
        transcript: Callable[[Result], str] = value_of,
    ) -> None:
        # Without `manual_flush`, LiveKit's voice detector cannot end a turn at a pause.
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))
        self._question = Question(model, grammar, lm, threshold, grammars, check, timeouts)
        build_unless_on_loop(self._question)
        self._transcript = transcript
        self._model_name = "custom" if isinstance(model, Model) else str(model)
        self._sessions: WeakSet[AsyncSession] = WeakSet()
        self._unstarted: AgentSession | None = None

    @property
    def model(self) -> str:
        return self._model_name

    @property
    def provider(self) -> str:
        return "Brogue"

    def agent_session(self, **options: Any) -> AgentSession:
        """An `AgentSession` that follows our turns and barge-in, and gives us its keys and prompts.

        `options` are those of `AgentSession`, such as `llm` and `tts`.
        """
        turn_handling = TURN_HANDLING | options.pop("turn_handling", {})
        # While it warms up, LiveKit replaces the caller with silence, and would clip an answer.
        options = {"vad": None, "aec_warmup_duration": None} | options
        self._unstarted = AgentSession(stt=self, turn_handling=turn_handling, **options)
        return self._unstarted

    def update_options(self, **changes: Any) -> None:
        """Start a new turn with other arguments, such as `grammar`. The rest stay as they are."""
        self._question = self._question.changed(**changes)
        for session in self._sessions:
            session.listen_for(self._question)

    def press(self, key: str) -> None:
        """Take a key that arrived out of band. `agent_session` does this for a SIP caller."""
        for session in self._sessions:
            session.press(key)

    def stream(
        self,
        *,
        language: NotGivenOr[str] = NOT_GIVEN,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
    ) -> RecognizeStream:
        session = AsyncSession(self._question)
        self._sessions.add(session)
        return RecognizeStream(self, session, conn_options)

    def prewarm(self) -> None:
        """A session calls this once it has its room and output, and before the agent speaks."""
        session, self._unstarted = self._unstarted, None
        if session is None:
            return
        self.on("speech_started", lambda _: _barge_in(session))
        if session.output.audio:
            session.output.audio = _PromptTap(session.output.audio, self._sessions)
        try:
            room_io = session.room_io
        except RuntimeError:  # it has no room
            return

        def on_key(key: rtc.SipDTMF) -> None:
            caller = room_io.linked_participant
            if caller and key.participant and key.participant.identity == caller.identity:
                self.press(key.digit)

        room_io.room.on("sip_dtmf_received", on_key)
        session.once("close", lambda _: room_io.room.off("sip_dtmf_received", on_key))

    async def _recognize_impl(
        self,
        buffer: utils.AudioBuffer,
        *,
        language: NotGivenOr[str] = NOT_GIVEN,
        conn_options: APIConnectOptions,
    ) -> SpeechEvent:
        question, audio = self._question, rtc.combine_audio_frames(buffer)
        samples = frames_of(audio.data, audio.num_channels)
        result = await asyncio.to_thread(
            lambda: question.recognizer.recognize(samples, audio.sample_rate)
        )
        return self._final(result, 0.0)

    def _final(self, result: Result, offset: float) -> SpeechEvent:
        words = [
            TimedString(word.text, offset + word.start, offset + word.end, word.confidence, offset)
            for word in result.words
        ]
        speech = SpeechData(
            ENGLISH,
            self._transcript(result),
            confidence=result.confidence,
            words=words,
            metadata=asdict(result),
        )
        if result.words:
            speech.start_time = offset + result.words[0].start
            speech.end_time = offset + result.words[-1].end
        return SpeechEvent(SpeechEventType.FINAL_TRANSCRIPT, alternatives=[speech])


class RecognizeStream(stt.RecognizeStream):
    """One caller's audio, turn after turn, from `STT.stream`.

    Audio skips the base class's queue, to keep its order among keys and changes of grammar.
    """

    _stt: STT

    def __init__(self, owner: STT, session: AsyncSession, conn_options: APIConnectOptions) -> None:
        super().__init__(stt=owner, conn_options=conn_options)
        self._session = session

    def push_frame(self, frame: rtc.AudioFrame) -> None:
        self._check_input_not_ended()
        self._check_not_closed()
        self._session.feed(frames_of(frame.data, frame.num_channels), frame.sample_rate)

    def flush(self) -> None:
        super().flush()
        self._session.finish()

    def end_input(self) -> None:
        super().end_input()
        self._session.close()

    async def _run(self) -> None:
        async for event in self._session.events():
            self._pass_on(event)

    def _pass_on(self, event: TurnEvent) -> None:
        send = self._event_ch.send_nowait
        match event:
            case SpeechStarted():
                began = min(self.start_time + event.time, time.time())
                send(SpeechEvent(SpeechEventType.START_OF_SPEECH, speech_start_time=began))
                self._stt.emit("speech_started", event)
            case Partial(text):
                speech = SpeechData(ENGLISH, text)
                send(SpeechEvent(SpeechEventType.INTERIM_TRANSCRIPT, alternatives=[speech]))
            case Result():
                if event.status != "noinput":
                    send(self._stt._final(event, self.start_time_offset))
                self._stt.emit("result", event)
            case SpeechEnded():
                send(SpeechEvent(SpeechEventType.END_OF_SPEECH))
            case BrogueError():
                logger.error("Brogue keeps its old grammar: %s", event)
                self._emit_error(event, recoverable=True)


class _PromptTap(AudioOutput):
    """Passes the agent's speech on, and tells recognition of it so that its echo is cancelled."""

    def __init__(self, output: AudioOutput, sessions: WeakSet[AsyncSession]) -> None:
        super().__init__(
            label="Brogue",
            capabilities=AudioOutputCapabilities(pause=False),
            next_in_chain=output,
            sample_rate=output.sample_rate,
        )
        self._output: AudioOutput = self.next_in_chain or output
        self._sessions = sessions
        self.on("playback_finished", self._stop)

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        await self._output.capture_frame(frame)
        for session in self._sessions:
            session.play(frames_of(frame.data, frame.num_channels), frame.sample_rate)

    def flush(self) -> None:
        super().flush()
        self._output.flush()

    def clear_buffer(self) -> None:
        self._output.clear_buffer()

    def _stop(self, _: object) -> None:
        for session in self._sessions:
            session.stop_playing()


def _barge_in(session: AgentSession) -> None:
    """LiveKit would wait for the first word of a transcript."""
    if (speech := session.current_speech) and speech.allow_interruptions:
        speech.interrupt(source="audio_activity")
