"""Load `brogue serve` with live calls among bad clients, and then with many calls in a row.

python -m benchmarks.calls CORPORA [--calls 300] [--seconds 40] [--in-a-row 10000]

The callers say the real digit strings. They and the server share two cores.
"""

import asyncio
import random
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer
import uvloop
from prometheus_client.parser import text_string_to_metric_families
from typer import Option

from benchmarks import sets
from benchmarks.callers import RATE, Clip, Clock, Outcome, bad_call, brief_call, live_call
from benchmarks.measuring import cpu_seconds, on_cores, serving
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.evaluation.report import Table
from brogue.server.limits import Limits
from brogue.util.parallel import each

RAMP_SECONDS = 10  # over which the lines open
CALLS_FOR_EACH_BAD_CLIENT = 20
GOAL_SECONDS = 0.3

Rows = list[tuple[str, str]]


async def keep_calling(
    address: str, clips: Iterator[Clip], clock: Clock, wait: float, stop: float
) -> list[Outcome]:
    """One line, on which a new call starts as soon as the last has its result."""
    await asyncio.sleep(wait)
    outcomes = []
    while time.monotonic() < stop:
        outcomes.append(await live_call(address, next(clips), clock))
    return outcomes


async def keep_misbehaving(address: str, seed: int, stop: float) -> int:
    chance, count = random.Random(seed), 0
    while time.monotonic() < stop:
        await bad_call(address, chance)
        count += 1
    return count


async def live_calls(
    server: psutil.Process, address: str, clips: list[Clip], calls: int, seconds: float
) -> Rows:
    queue, stop = cycle(clips), time.monotonic() + RAMP_SECONDS + seconds
    server_before, own_before = cpu_seconds(server), time.process_time()
    waits = np.linspace(0, RAMP_SECONDS, calls, endpoint=False).tolist()
    seeds, clock = range(max(calls // CALLS_FOR_EACH_BAD_CLIENT, 1)), Clock()
    lines, bad_calls = await asyncio.gather(
        asyncio.gather(*(keep_calling(address, queue, clock, wait, stop) for wait in waits)),
        asyncio.gather(*(keep_misbehaving(address, seed, stop) for seed in seeds)),
    )
    outcomes = [outcome for line in lines for outcome in line]
    sent = sum(outcome.seconds for outcome in outcomes)
    heard = seconds_heard(address)  # less than was sent, if the server fell behind
    return [
        *summary(outcomes),
        ("calls that stalled, then dropped or sent rubbish", str(sum(bad_calls))),
        ("server, of a core for each call", f"{(cpu_seconds(server) - server_before) / heard:.2%}"),
        ("callers, of a core for each call", f"{(time.process_time() - own_before) / sent:.2%}"),
        ("memory", megabytes(server)),
    ]


def summary(outcomes: list[Outcome]) -> Rows:
    def share(holds: Iterator[bool]) -> str:
        return sets.share(sum(holds), len(outcomes))

    delays = np.percentile([1000 * outcome.delay for outcome in outcomes], [50, 90, 99, 100])
    return [
        ("same value as the file", share(o.value == o.clip.file_value for o in outcomes)),
        ("as `Recognizer.stream`", share(o.value == o.clip.stream_value for o in outcomes)),
        ("within 300 ms of the end-point", share(o.delay <= GOAL_SECONDS for o in outcomes)),
        ("delay: median, 90%, 99%, longest", ", ".join(f"{ms:.0f}" for ms in delays) + " ms"),
    ]


async def calls_in_a_row(
    server: psutil.Process, address: str, recordings: list[np.ndarray], count: int
) -> Rows:
    """Ten at a time, of which one drops without a word."""
    queue, rows = cycle(recordings), []
    for done in range(10, count + 1, 10):
        await asyncio.gather(*(brief_call(address, next(queue), n == 0) for n in range(10)))
        if done % max(count // 100 * 10, 10) == 0:
            rows.append((f"after {done:,} calls", megabytes(server)))
    return rows


def seconds_heard(address: str) -> float:
    with closing(HTTPConnection(address)) as connection:
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    samples = (sample for family in families for sample in family.samples)
    return sum(one.value for one in samples if one.name == "brogue_audio_seconds_total")


def megabytes(process: psutil.Process) -> str:
    """Of the server and its workers, with each page that they share counted once."""
    processes = [process, *process.children()]
    return f"{sum(one.memory_full_info().pss for one in processes) / 2**20:.0f} MB"


@on_cores(2)
def main(
    corpora: Path,
    model: str = "default",
    grammar: str = "digits",
    calls: Annotated[int, Option(min=0, help="Live at once. 0 skips this part.")] = 300,
    seconds: Annotated[float, Option(min=0, help="For which they are all live.")] = 40,
    in_a_row: Annotated[int, Option(min=0, help="Calls to watch memory over.")] = 10_000,
    every: Annotated[int, Option(min=1, help="Use one recording in so many.")] = 1,
) -> None:
    strings = sets.digit_clips(corpora, *sets.STRINGS)[::every]
    random.Random(0).shuffle(strings)
    scaled = (string.samples(RATE) * 32768 for string in strings)
    recordings = [samples.clip(-32768, 32767).astype("<i2") for samples in scaled]
    options: tuple[str, ...] = ("--model", model, "--grammar", grammar)
    if calls > 0.9 * Limits().calls:
        options += ("--max-calls", str(2 * calls))
    if calls:
        clips = list(each(partial(Clip.of, Recognizer(model, grammar)), recordings))
        with serving(*options) as server:
            rows = uvloop.run(live_calls(*server, clips, calls, seconds))
        print_table(Table(f"{calls} live calls in 20 ms frames", ("", model), rows))
    if in_a_row:
        # On a new server, where what the live calls have freed cannot hide a leak.
        with serving(*options) as server:
            rows = uvloop.run(calls_in_a_row(*server, recordings, in_a_row))
        print_table(Table("Calls in a row", ("", "memory"), rows))


if __name__ == "__main__":
    typer.run(main)
