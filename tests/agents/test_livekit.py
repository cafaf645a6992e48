"""Real LiveKit streams and agent sessions, with no server."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import asdict

import pytest

pytest.importorskip("livekit.agents")

from livekit import rtc
from livekit.agents import Agent, AgentSession, StopResponse
from livekit.agents.stt import SpeechEventType
from livekit.agents.voice import io, room_io
from livekit.rtc._proto.participant_pb2 import OwnedParticipant

from brogue import BrogueError
from brogue.livekit import STT
from tests.agents.callers import (
    ECHO,
    OUTSIDE,
    PAUSED,
    PROMPT,
    SIX,
    SUPPORT,
    Witness,
    packets,
    soon,
    streamed,
)
from tests.fixtures.calls import RATE, digits, quiet

START, INTERIM, FINAL, END = (
    SpeechEventType.START_OF_SPEECH,
    SpeechEventType.INTERIM_TRANSCRIPT,
    SpeechEventType.FINAL_TRANSCRIPT,
    SpeechEventType.END_OF_SPEECH,
)


def audio(samples, rate=RATE):
    return [rtc.AudioFrame(packet, rate, 1, len(packet) // 2) for packet in packets(samples, rate)]


def events_of(stt, *steps):
    """A step is a frame, or a function to call at that point of the audio."""

    async def main():
        async with stt.stream() as stream:
            for step in steps:
                step() if callable(step) else stream.push_frame(step)
            stream.end_input()
            return [event async for event in stream]

    return asyncio.run(main())


def transcripts(events, kind=FINAL):
    return [event.alternatives[0] for event in events if event.type == kind]


class Mouthpiece(io.AudioInput):
    def __init__(self):
        super().__init__(label="caller")
        self.frames = asyncio.Queue()

    async def __anext__(self):
        return await self.frames.get()

    def say(self, samples):
        for frame in audio(samples):
            self.frames.put_nowait(frame)


class Earpiece(io.AudioOutput):
    """It plays each prompt until that is interrupted."""

    def __init__(self):
        super().__init__(label="caller", capabilities=io.AudioOutputCapabilities(pause=False))
        self.has_prompt = asyncio.Event()

    async def capture_frame(self, frame):
        await super().capture_frame(frame)

    def flush(self):
        super().flush()
        self.on_playback_started(created_at=0.0)
        self.has_prompt.set()

    def clear_buffer(self):
        self.on_playback_finished(playback_position=0.0, interrupted=True)


class Clerk(Agent):
    def __init__(self):
        super().__init__(instructions="")
        self.turns = asyncio.Queue()

    async def on_user_turn_completed(self, turn_ctx, new_message):
        self.turns.put_nowait(new_message.text_content)
        raise StopResponse


@asynccontextmanager
async def calling(session, **start):
    mouth, ear, clerk = Mouthpiece(), Earpiece(), Clerk()
    session.input.audio, session.output.audio = mouth, ear
    await session.start(clerk, **start)
    try:
        yield mouth, ear, clerk
    finally:
        await session.aclose()


async def prompt_frames():
    for frame in audio(PROMPT, 24000):
        yield frame


@pytest.mark.parametrize("rate", [8000, 48000])
def test_the_result_is_that_of_a_stream(rate):
    events = events_of(STT(grammar=SIX), *audio(PAUSED, rate))
    assert [event.type for event in events if event.type != INTERIM] == [START, FINAL, END]
    [final], result = transcripts(events), streamed(PAUSED, rate)
    assert (final.text, final.confidence) == ("415926", result.confidence)
    assert final.metadata == asdict(result)
    assert final.words == result.text.split()
    assert "four one five" in [one.text for one in transcripts(events, INTERIM)]


def test_the_end_of_the_input_ends_the_turn_and_silence_is_none():
    assert [final.text for final in transcripts(events_of(STT(), *audio(digits("415"))))] == ["415"]
    assert events_of(STT(), *audio(quiet(1))) == []


def test_a_refusal_has_a_reason_and_leaves_no_words_standing():
    events = events_of(STT(grammar=SIX), *audio(digits("415")))
    [final] = transcripts(events)
    assert (final.text, final.metadata["reason"]) == ("", "too_short")
    assert transcripts(events, INTERIM)[-1].text == ""


def test_a_whole_recording_is_recognized():
    event = asyncio.run(STT(grammar=SIX).recognize(audio(PAUSED)))
    assert event.alternatives[0].text == "415926"


def test_the_grammar_changes_at_its_place_in_the_audio_and_off_the_loop():
    stt, witness, errors = STT(grammar=SIX), Witness(), []
    stt.on("error", errors.append)
    events = events_of(
        stt,
        *audio(PAUSED),
        lambda: stt.update_options(grammar=witness, check=witness.check),
        *audio(SUPPORT),
        lambda: stt.update_options(grammar="no-such-grammar"),
        *audio(SUPPORT),
        lambda: stt.update_options(grammar="digits?length=1"),
        lambda: stt.press("7"),
    )
    assert [final.text for final in transcripts(events)] == [
        "415926",
        "technical support",
        "technical support",
        "7",
    ]
    assert ["no-such-grammar" in str(error.error) for error in errors] == [True]
    assert witness.was_off_the_loop()


def test_a_turn_that_a_new_grammar_drops_is_closed():
    stt = STT()
    events = events_of(
        stt, *audio(PAUSED[: 2 * RATE]), lambda: stt.update_options(grammar="boolean")
    )
    assert [event.type for event in events if event.type != INTERIM] == [START, END]


def test_mistakes_are_named():
    with pytest.raises(BrogueError, match="no-such-grammar"):
        STT(grammar="no-such-grammar")
    with pytest.raises(BrogueError, match="no setting gramar"):
        STT().update_options(gramar="date")

    async def main():
        async with STT(grammar="no-such-grammar").stream() as stream:
            await anext(stream)

    with pytest.raises(BrogueError, match="no-such-grammar"):
        asyncio.run(main())


def test_livekits_own_voice_detector_does_not_cut_a_number():
    async def main():
        session = AgentSession(stt=STT(grammar=SIX), turn_handling={"turn_detection": "vad"})
        async with calling(session) as (mouth, _, clerk):
            mouth.say(PAUSED)
            assert await soon(clerk.turns.get()) == "415926"

    asyncio.run(main())


def test_a_refused_turn_is_reported_and_never_reaches_the_agent():
    async def main():
        stt, results = STT(grammar=SIX), asyncio.Queue()
        stt.on("result", results.put_nowait)
        async with calling(stt.agent_session()) as (mouth, _, clerk):
            mouth.say(OUTSIDE)
            assert (await soon(results.get())).status == "nomatch"
            mouth.say(PAUSED)
            assert await soon(clerk.turns.get()) == "415926"

    asyncio.run(main())


def test_the_caller_barges_in_and_the_echo_does_not():
    async def main():
        stt, starts = STT(grammar=SIX), asyncio.Queue()
        stt.on("speech_started", starts.put_nowait)
        session = stt.agent_session()
        async with calling(session) as (mouth, ear, clerk):
            prompt = session.say("", audio=prompt_frames())
            await soon(ear.has_prompt.wait())
            mouth.say(ECHO)
            mouth.say(PAUSED[: 2 * RATE])
            assert (await soon(starts.get())).time > len(ECHO) / RATE
            assert prompt.interrupted
            mouth.say(PAUSED[2 * RATE :])
            assert await soon(clerk.turns.get()) == "415926"

    asyncio.run(main())


def test_only_the_callers_sip_keys_count():
    def participant(identity):
        owned = OwnedParticipant(info={"identity": identity, "kind": "PARTICIPANT_KIND_SIP"})
        return rtc.RemoteParticipant(owned)

    async def main():
        room, caller, other = rtc.Room(), participant("caller"), participant("other")
        options = room_io.RoomOptions(
            participant_identity="caller",
            audio_input=False,
            audio_output=False,
            text_input=False,
            text_output=False,
        )
        stt, results = STT(), asyncio.Queue()
        stt.on("result", results.put_nowait)
        async with calling(stt.agent_session(), room=room, room_options=options) as (
            mouth,
            _,
            clerk,
        ):
            room.emit("participant_connected", caller)
            mouth.say(PAUSED)
            await soon(clerk.turns.get())
            for code, key, who in [(4, "4", caller), (9, "9", other), (11, "#", caller)]:
                room.emit("sip_dtmf_received", rtc.SipDTMF(code, key, who))
            assert await soon(clerk.turns.get()) == "4"

    asyncio.run(main())
