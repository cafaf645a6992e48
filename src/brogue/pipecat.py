"""Brogue as the speech-to-text service of a Pipecat pipeline."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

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

with needs_extra("pipecat", "brogue.pipecat"):
    from pipecat.frames.frames import (
        CancelFrame,
        EndFrame,
        Frame,
        InputAudioRawFrame,
        InputDTMFFrame,
        InterimTranscriptionFrame,
        OutputAudioRawFrame,
        ProposedUserStartedSpeakingFrame,
        ProposedUserStoppedSpeakingFrame,
        StartFrame,
        STTMetadataFrame,
        TranscriptionFrame,
    )
    from pipecat.observers.base_observer import BaseObserver, FramePushed
    from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
    from pipecat.services.settings import STTSettings
    from pipecat.services.stt_service import STTService
    from pipecat.transcriptions.language import Language
    from pipecat.transports.base_output import BaseOutputTransport
    from pipecat.turns.user_stop import ExternalUserTurnStopStrategy
    from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
    from pipecat.utils.time import time_now_iso8601
    from pipecat.utils.types import NOT_GIVEN, NotGiven

# Prompts are timed by the caller's audio, so they would pile up once that has stopped.
STALLED_SECONDS = 5.0


@dataclass
class BrogueSTTSettings(STTSettings):
    """What an `STTUpdateSettingsFrame` can change. Each update starts a new turn."""

    grammar: GrammarSource | NotGiven | None = NOT_GIVEN
    grammars: Mapping[str, GrammarSource] | NotGiven | None = NOT_GIVEN
    lm: FilePath | NotGiven | None = NOT_GIVEN
    check: Check | Mapping[str, Check] | NotGiven | None = NOT_GIVEN
    threshold: float | NotGiven = NOT_GIVEN
    timeouts: Timeouts | NotGiven | None = NOT_GIVEN


class BrogueSTTService(STTService):
    """Hears one caller's speech and keys, and decides when each of their turns starts and ends.

    A turn ends in one `TranscriptionFrame`, with the value as its `text` and the whole `Result`
    as its `result`. The event `on_result(service, result)` gives that too, and each `noinput`.

    Args:
        model: As for `Recognizer`, and so are `grammar`, `lm`, `threshold`, `grammars` and `check`.
        timeouts: When a turn ends.
        transcript: Writes the text for a result. By default it is the value, or "" if refused.
        should_interrupt: Whether a caller who begins to speak or key stops the bot (barge-in).
        settings: Pipecat's way to give the arguments above. It overrides them.
        **kwargs: For Pipecat's `STTService`.
    """

    Settings = BrogueSTTSettings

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
        should_interrupt: bool = True,
        settings: BrogueSTTSettings | None = None,
        **kwargs: Any,
    ) -> None:
        question = Question(model, grammar, lm, threshold, grammars, check, timeouts)
        self._question = _changed(question, settings) if settings else question
        build_unless_on_loop(self._question)
        super().__init__(settings=_settings_of(self._question), **kwargs)
        self._transcript, self._should_interrupt = transcript, should_interrupt
        self._session = AsyncSession(self._question)
        self._receiver: asyncio.Task | None = None
        self._audio_format = (0, 1)  # rate and channels
        self._register_event_handler("on_result")

    def can_generate_metrics(self) -> bool:
        return True

    @property
    def supports_ttfs(self) -> bool:
        """No transcript comes after the end of its turn, so Pipecat need not wait for one."""
        return False

    def service_metadata_frame(self) -> STTMetadataFrame:
        """Ask the user aggregator to follow our turns, since its own would end at each pause."""
        strategies = ExternalUserTurnStrategies(enable_interruptions=self._should_interrupt)
        # A refused turn has no text to wait for.
        strategies.stop = [ExternalUserTurnStopStrategy(wait_for_transcript=False)]
        frame = super().service_metadata_frame()
        frame.user_turn_strategies = strategies
        return frame

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        setup.pipeline_worker.add_observer(_PromptObserver(self._play))

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        self._last_audio_time = time.monotonic()
        self._receiver = self.create_task(self._receive())

    async def stop(self, frame: EndFrame) -> None:
        self._session.finish()
        self._session.close()
        if self._receiver:
            await self._receiver
        await super().stop(frame)

    async def cancel(self, frame: CancelFrame) -> None:
        await super().cancel(frame)
        await self._stop_receiving()

    async def cleanup(self) -> None:
        await super().cleanup()
        await self._stop_receiving()

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        if isinstance(frame, InputAudioRawFrame):
            self._audio_format = (frame.sample_rate, frame.num_channels)
        elif isinstance(frame, InputDTMFFrame) and not self.is_muted:
            self._session.press(frame.button.value)
        await super().process_frame(frame, direction)

    async def run_stt(self, audio: bytes) -> AsyncGenerator[Frame | None]:
        sample_rate, channels = self._audio_format
        self._session.feed(frames_of(audio, channels), sample_rate or self.sample_rate)
        yield None

    async def _update_settings(self, delta: STTSettings) -> dict[str, Any]:  # type: ignore[override]
        self._question = _changed(self._question, delta)
        if self._receiver and self._receiver.done():  # the last question could not be built
            self._session = AsyncSession(self._question)
            self._receiver = self.create_task(self._receive())
        else:
            self._session.listen_for(self._question)
        return await super()._update_settings(
            replace(_settings_of(self._question), model=delta.model)
        )

    def _play(self, frame: OutputAudioRawFrame) -> None:
        if not self.is_muted and time.monotonic() - self._last_audio_time < STALLED_SECONDS:
            self._session.play(frames_of(frame.audio, frame.num_channels), frame.sample_rate)

    async def _stop_receiving(self) -> None:
        if self._receiver:
            await self.cancel_task(self._receiver)
            self._receiver = None

    async def _receive(self) -> None:
        try:
            async for event in self._session.events():
                await self._pass_on(event)
        except Exception as error:  # a user's `check` may raise anything
            await self.push_error(str(error), error, force_treat_as_permanent=True)

    async def _pass_on(self, event: TurnEvent) -> None:
        source = (self._user_id, time_now_iso8601(), Language.EN)
        match event:
            case SpeechStarted():
                await self.broadcast_frame(ProposedUserStartedSpeakingFrame)
            case Partial(text):
                await self.push_frame(InterimTranscriptionFrame(text, *source))
            case Result():
                if event.status != "noinput":
                    await self.emit_stt_usage_metrics()
                    text = self._transcript(event)
                    await self.push_frame(_kept(TranscriptionFrame(text, *source, event, True)))
                await self._call_event_handler("on_result", event)
            case SpeechEnded():
                await self.broadcast_frame_instance(_kept(ProposedUserStoppedSpeakingFrame()))
            case BrogueError():
                await self.push_error(str(event), event)


class _PromptObserver(BaseObserver):
    """An output transport passes each piece of audio on once it has sent it to the caller."""

    def __init__(self, play: Callable[[OutputAudioRawFrame], None]) -> None:
        super().__init__()
        self._play = play

    async def on_push_frame(self, data: FramePushed) -> None:
        is_sent = isinstance(data.source, BaseOutputTransport)
        if is_sent and isinstance(data.frame, OutputAudioRawFrame):
            self._play(data.frame)


def _kept(frame: Frame) -> Frame:
    """One key can start and end a turn, and the barge-in that it causes must not drop its end."""
    frame.interruptible = False
    return frame


def _changed(question: Question, delta: STTSettings) -> Question:
    changes = delta.given_fields()
    if not str(language := changes.pop("language", None) or "en").lower().startswith("en"):
        raise BrogueError(f"Brogue hears only English, not {language}")
    return question.changed(**changes)


def _settings_of(question: Question) -> BrogueSTTSettings:
    values = {field.name: getattr(question, field.name) for field in fields(question)}
    return BrogueSTTSettings(language=Language.EN, **values)
