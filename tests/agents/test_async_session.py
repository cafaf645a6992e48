"""The timing of prompts, which both frameworks leave to `AsyncSession`."""

import asyncio

import numpy as np
import pytest

from brogue import Result, Timeouts
from brogue.recognition.async_session import AsyncSession, frames_of
from brogue.recognition.question import Question
from tests.agents.callers import PROMPT, SIX, at_rate, packets
from tests.fixtures.calls import RATE, pcm, quiet


def events_of(session):
    async def main():
        return [event async for event in session.events()]

    session.close()
    return asyncio.run(main())


@pytest.mark.parametrize("rate", [22050, 48000])
def test_an_early_echo_of_a_prompt_that_comes_frame_by_frame_is_no_turn(rate):
    session = AsyncSession(Question(grammar=SIX))
    echo = 0.056 * np.pad(PROMPT, (RATE // 12, 0))
    for sent, heard in zip(packets(PROMPT, rate), packets(echo), strict=False):
        session.play(frames_of(sent, 1), rate)
        session.feed(frames_of(heard, 1), RATE)
    assert events_of(session) == []


@pytest.mark.parametrize(("is_stopped", "reasons"), [(False, []), (True, ["no_speech"])])
def test_the_wait_for_the_caller_runs_from_where_the_prompt_ends(is_stopped, reasons):
    session = AsyncSession(Question(timeouts=Timeouts(no_input=1)))
    session.play(frames_of(at_rate(PROMPT, 24000), 1), 24000)
    if is_stopped:
        session.stop_playing()
    session.feed(frames_of(pcm(quiet(1.5)), 1), RATE)
    assert [event.reason for event in events_of(session) if isinstance(event, Result)] == reasons
