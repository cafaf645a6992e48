"""Real Pipecat pipelines."""

import asyncio
from contextlib import asynccontextmanager

import pytest

pytest.importorskip("pipecat")

from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import (
    EndFrame,
    ErrorFrame,
    InputAudioRawFrame,
    InputDTMFFrame,
    InterimTranscriptionFrame,
    InterruptionFrame,
    STTMuteFrame,
    STTUpdateSettingsFrame,
    TranscriptionFrame,
    TTSAudioRawFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.tests.utils import run_test
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from brogue import BrogueError, Timeouts
from brogue.pipecat import BrogueSTTService
from tests.agents.callers import (
    ECHO,
    OUTSIDE,
    PAUSED,
    PROMPT,
    SIX,
    SUPPORT,
    Witness,
    at_rate,
    packets,
    soon,
    streamed,
)
from tests.fixtures.calls import RATE, digits, quiet


def audio(samples, rate=RATE):
    return [InputAudioRawFrame(packet, rate, 1) for packet in packets(samples, rate)]


def keys(string):
    return [InputDTMFFrame(KeypadEntry(key)) for key in string]


def update(**settings):
    return STTUpdateSettingsFrame(delta=BrogueSTTService.Settings(**settings))


def of_kind(frames, kind):
    return [frame for frame in frames if isinstance(frame, kind)]


def pushed(service, frames):
    return asyncio.run(run_test(service, frames_to_send=frames, start_timeout=60))[0]


class Earpiece(BaseOutputTransport):
    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        return True


class Call:
    """A pipeline with Pipecat's own user aggregator and an output transport."""

    def __init__(self, service, **aggregator):
        self.turns, self.errors, self.results = asyncio.Queue(), asyncio.Queue(), asyncio.Queue()
        self.interruptions = []
        pair = LLMContextAggregatorPair(
            LLMContext(),
            user_params=LLMUserAggregatorParams(user_turn_stop_timeout=1000, **aggregator),
        )
        self.worker = PipelineWorker(
            Pipeline([service, pair.user(), Earpiece()]),
            params=PipelineParams(audio_in_sample_rate=RATE),
            enable_rtvi=False,
        )
        self.worker.set_reached_downstream_filter((InterruptionFrame,))
        self.worker.set_reached_upstream_filter((ErrorFrame,))
        for source, event, note in [
            (pair.user(), "on_user_turn_stopped", lambda turn: self.turns.put_nowait(turn.content)),
            (service, "on_result", self.results.put_nowait),
            (self.worker, "on_frame_reached_upstream", self.errors.put_nowait),
            (self.worker, "on_frame_reached_downstream", self.interruptions.append),
        ]:
            source.add_event_handler(event, lambda *given, note=note: note(given[-1]))

    async def send(self, *frames):
        await self.worker.queue_frames(frames)
        assert await self.worker.flush_pipeline(timeout=60)

    async def turn(self, frames):
        await self.send(*frames)
        return await soon(self.turns.get())


@asynccontextmanager
async def calling(service, **aggregator):
    call, runner, started = Call(service, **aggregator), WorkerRunner(), asyncio.Event()
    call.worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    await runner.add_workers(call.worker)
    running = asyncio.create_task(runner.run())
    await soon(started.wait())
    try:
        yield call
    finally:
        await call.worker.queue_frame(EndFrame())
        await soon(running)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_the_result_is_that_of_a_stream(rate):
    frames = pushed(BrogueSTTService(grammar=SIX), audio(PAUSED, rate))
    [final] = of_kind(frames, TranscriptionFrame)
    assert (final.text, final.finalized) == ("415926", True)
    assert final.result == streamed(PAUSED, rate)
    assert "four one five" in [one.text for one in of_kind(frames, InterimTranscriptionFrame)]
    assert len(of_kind(frames, InputAudioRawFrame)) == len(packets(PAUSED))


def test_the_end_of_the_pipeline_ends_the_turn():
    [final] = of_kind(pushed(BrogueSTTService(), audio(digits("415"))), TranscriptionFrame)
    assert final.text == "415"


def test_a_refusal_can_be_put_in_words():
    service = BrogueSTTService(grammar=SIX, transcript=lambda result: f"({result.reason})")
    [final] = of_kind(pushed(service, audio(OUTSIDE)), TranscriptionFrame)
    assert final.text == f"({streamed(OUTSIDE).reason})"


def test_a_muted_service_takes_no_keys():
    frames = [STTMuteFrame(True), *keys("12"), STTMuteFrame(False), *keys("34#")]
    [final] = of_kind(pushed(BrogueSTTService(), frames), TranscriptionFrame)
    assert (final.text, final.result.mode) == ("34", "dtmf")


def test_the_users_turn_is_ours_whatever_pipecats_detector_hears():
    async def main():
        service = BrogueSTTService(grammar=SIX)
        async with calling(service, vad_analyzer=SileroVADAnalyzer()) as call:
            assert await call.turn(audio(PAUSED)) == "415926"
            assert len(call.interruptions) == 1
            assert not await call.turn(audio(OUTSIDE))
            assert await call.turn(keys("123456")) == "123456"
            assert call.turns.empty()

    asyncio.run(main())


def test_the_grammar_changes_between_turns_and_off_the_loop():
    witness = Witness()

    async def main():
        async with calling(BrogueSTTService(grammar="digits?length=1")) as call:
            assert await call.turn(keys("7")) == "7"
            await call.send(update(grammars={"pin": SIX, "team": witness}, check=witness.check))
            assert await call.turn(audio(SUPPORT)) == "technical support"
            assert [(await call.results.get()).grammar for _ in range(2)] == [None, "team"]
            await call.send(update(grammar="no-such-grammar"))
            assert "no-such-grammar" in (await soon(call.errors.get())).error
            assert await call.turn(audio(PAUSED)) == "415926"

    asyncio.run(main())
    assert witness.was_off_the_loop()


def test_a_first_grammar_that_is_wrong_is_reported_and_can_be_replaced():
    with pytest.raises(BrogueError, match="no-such-grammar"):
        BrogueSTTService(grammar="no-such-grammar")

    async def main():
        async with calling(BrogueSTTService(grammar="no-such-grammar")) as call:
            assert "no-such-grammar" in (await soon(call.errors.get())).error
            await call.send(update(grammar=SIX))
            assert await call.turn(audio(PAUSED)) == "415926"

    asyncio.run(main())


def test_silence_is_reported_but_is_no_turn():
    async def main():
        async with calling(BrogueSTTService(timeouts=Timeouts(no_input=1))) as call:
            await call.send(*audio(quiet(1.5)))
            assert (await soon(call.results.get())).reason == "no_speech"
        assert call.turns.empty() and not call.interruptions

    asyncio.run(main())


def test_the_echo_of_what_the_transport_sent_is_not_the_caller():
    async def main():
        async with calling(BrogueSTTService(grammar=SIX)) as call:
            await call.send(TTSAudioRawFrame(at_rate(PROMPT, 24000), 24000, 1))
            assert await call.turn(audio(ECHO) + audio(PAUSED)) == "415926"
            assert len(call.interruptions) == 1

    asyncio.run(main())
