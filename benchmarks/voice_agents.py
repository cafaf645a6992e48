"""Phone numbers through Pipecat and LiveKit, beside `Recognizer.stream`.

    python -m benchmarks.voice_agents CORPORA

Each clip of `phone-numbers` is a call of its own in 20 ms frames, followed by silence.
"""

import argparse
import asyncio
import gc
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import numpy as np
from livekit import rtc
from livekit.agents.stt import SpeechEventType
from loguru import logger
from pipecat.frames.frames import InputAudioRawFrame, TranscriptionFrame
from pipecat.tests.utils import run_test

import brogue
from benchmarks.sets import digit_clips, digits_of
from brogue.corpus import Utterance
from brogue.livekit import STT
from brogue.pipecat import BrogueSTTService

FRAMES_PER_SECOND = 50
SILENCE_SECONDS = 3
TICK_SECONDS = 0.005

type Packets = Sequence[bytes]
type Way = Callable[[brogue.CompiledGrammar, Packets, int], Awaitable[str]]


def packets_of(clip: Utterance, rate: int) -> Packets:
    samples = np.pad(clip.samples(rate), (0, SILENCE_SECONDS * rate))
    pcm, size = (samples * 32767).astype("<i2").tobytes(), 2 * rate // FRAMES_PER_SECOND
    return [pcm[start : start + size] for start in range(0, len(pcm), size)]


async def stream(grammar: brogue.CompiledGrammar, packets: Packets, rate: int) -> str:
    turn = brogue.Recognizer(grammar=grammar).stream(rate)
    result = next(filter(None, map(turn.feed, packets)), None) or turn.finish()
    return result.value or ""


async def pipecat(grammar: brogue.CompiledGrammar, packets: Packets, rate: int) -> str:
    frames = [InputAudioRawFrame(packet, rate, 1) for packet in packets]
    service = BrogueSTTService(grammar=grammar)
    pushed, _ = await run_test(service, frames_to_send=frames, start_timeout=60)
    return next((frame.text for frame in pushed if isinstance(frame, TranscriptionFrame)), "")


async def livekit(grammar: brogue.CompiledGrammar, packets: Packets, rate: int) -> str:
    async with STT(grammar=grammar).stream() as line:
        for packet in packets:
            line.push_frame(rtc.AudioFrame(packet, rate, 1, len(packet) // 2))
        line.end_input()
        finals = [event async for event in line if event.type == SpeechEventType.FINAL_TRANSCRIPT]
    return finals[0].alternatives[0].text if finals else ""


async def longest_stall(grammar: str, packets: Packets, rate: int) -> float:
    """How late a timer can fire while a call's grammar is compiled and its audio is heard."""
    call, longest = asyncio.create_task(livekit(grammar, packets, rate)), 0.0
    await asyncio.sleep(0)
    while not call.done():
        before = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        longest = max(longest, time.perf_counter() - before - TICK_SECONDS)
    return longest


async def compare(clips: Sequence[Utterance], name: str, rate: int) -> None:
    grammar = brogue.compile_grammar(name)
    calls = [packets_of(clip, rate) for clip in clips]
    seconds = sum(map(len, calls)) / FRAMES_PER_SECOND
    values: dict[Way, list[str]] = {}
    for way in (stream, pipecat, livekit):
        await way(grammar, calls[0], rate)
        started = time.process_time()
        values[way] = [await way(grammar, packets, rate) for packets in calls]
        cost = 1000 * (time.process_time() - started) / seconds
        same = sum(map(str.__eq__, values[way], values[stream], strict=True))
        right = sum(map(str.__eq__, values[way], map(digits_of, clips), strict=True))
        print(
            f"| {way.__name__} | {name} | {rate} | {same} of {len(clips)} | {right} | {cost:.0f} |"
        )


async def main(corpora: Path) -> None:
    clips = digit_clips(corpora, "phone-numbers")
    print("| through | grammar | Hz | same as `stream` | right | CPU ms a second of call |")
    print("|---|---|---|---|---|---|")
    await compare(clips, "digits", 8000)
    await compare(clips, "phone", 16000)
    gc.freeze()
    stall = await longest_stall("date", packets_of(clips[0], 8000), 8000)
    print(
        f"\nThe event loop's longest stall while `date` is built and heard: {1000 * stall:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    logger.disable("pipecat")
    asyncio.run(main(parser.parse_args().corpora))
