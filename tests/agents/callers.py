"""What the callers of both frameworks' tests say, and what a `Stream` makes of it."""

import asyncio
import threading

import numpy as np
import soxr

from tests.fixtures.calls import RATE, call, digits, pcm, quiet, recognizer, said

PATIENCE = 60  # seconds
SIX = "digits?length=6"
# A voice detector would end the turn at this pause.
PAUSED = call(quiet(0.3), digits("415"), quiet(1.2), digits("926"), quiet(2.6))
OUTSIDE = call(quiet(0.3), said("can-i-speak-to-an-agent-please"), quiet(2.6))
SUPPORT = call(quiet(0.3), said("technical-support"), quiet(2.6))
# A prompt that is itself in the grammar, and what comes back of it down the line.
PROMPT = digits("730258")
ECHO = 0.056 * np.pad(PROMPT, (RATE // 5, RATE))


def at_rate(samples, rate):
    return pcm(samples if rate == RATE else soxr.resample(samples, RATE, rate))


def packets(samples, rate=RATE):
    audio, size = at_rate(samples, rate), 2 * rate // 50
    return [audio[start : start + size] for start in range(0, len(audio), size)]


def streamed(samples, rate=RATE, grammar=SIX):
    stream = recognizer(grammar=grammar).stream(rate)
    return stream.feed(at_rate(samples, rate)) or stream.finish()


def soon(awaitable):
    return asyncio.wait_for(awaitable, PATIENCE)


class Witness:
    """Phrases and a check that note the threads on which they are compiled and called."""

    def __init__(self):
        self.compiled_on, self.checked_on = set(), set()

    def __iter__(self):
        self.compiled_on.add(threading.current_thread())
        return iter(["technical support", "billing"])

    def check(self, value):
        self.checked_on.add(threading.current_thread())
        return True

    def was_off_the_loop(self):
        threads = [self.compiled_on, self.checked_on]
        return all(seen and threading.current_thread() not in seen for seen in threads)
