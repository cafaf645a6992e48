"""Numbers said over a prompt that echoes: python -m benchmarks.barge_in CORPORA

The prompts are full of digits themselves. A caller starts 0.2 to 2 s into one, and is as loud as
it or 10 dB quieter. The line is µ-law, with noise.
"""

import argparse
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from benchmarks.sets import digit_clips, digits_of, share
from brogue import Recognizer, Result
from brogue.corpus import read_corpus

RATE, FRAME = 8000, 160
ECHOES = ((25, 200), (35, 50), (15, 100), (25, 600))  # dB down, and ms late
STARTS, LEVELS = (0.2, 0.5, 1.0, 2.0), (-20, -20, -30)  # s, and dB below full scale
PROMPT_LEVEL, NOISE_LEVEL, PROMPT_SECONDS = -20, -66, 12


class Turn(NamedTuple):
    result: Result
    speaking: float | None  # when `stream.speaking` turned true


def at_level(samples: np.ndarray, decibels: float) -> np.ndarray:
    energies = np.square(samples[: len(samples) // FRAME * FRAME]).reshape(-1, FRAME).mean(axis=1)
    active = energies[energies > energies.max() / 100].mean()
    return samples * 10 ** (decibels / 20) / np.sqrt(active)


def ulaw(samples: np.ndarray) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), RATE, "ULAW", format="RAW")
    return file.getvalue()


def prompts(corpora: Path) -> Iterator[np.ndarray]:
    clips = read_corpus(corpora / "joined-words" / "dev.jsonl")
    for first in range(len(clips)):
        parts = [clips[(7 * first + 41 * step) % len(clips)].samples(RATE) for step in range(5)]
        yield at_level(np.concatenate(parts)[: PROMPT_SECONDS * RATE], PROMPT_LEVEL)


def turn(recognizer: Recognizer, line: np.ndarray, prompt: np.ndarray | None, whole: bool) -> Turn:
    """The prompt is given `whole` beforehand, or frame by frame as it goes out."""
    stream, speaking = recognizer.stream(sample_rate=RATE, encoding="ulaw"), None
    noise = np.random.default_rng(0).normal(0, 10 ** (NOISE_LEVEL / 20), len(line))
    heard, played = ulaw(line + noise), b"" if prompt is None else ulaw(prompt)
    if played and whole:
        stream.play(played)
    for at in range(0, len(heard), FRAME):
        if at < len(played) and not whole:
            stream.play(played[at : at + FRAME])
        result = stream.feed(heard[at : at + FRAME])
        if stream.speaking and speaking is None:
            speaking = (at + FRAME) / RATE
        if result:
            return Turn(result, speaking)
    return Turn(stream.finish(), speaking)


def row(name: str, right: int, waits: list[float], count: int, false: str) -> str:
    median, slow = np.percentile(1000 * np.array(waits), [50, 90])
    in_time = f"{sum(round(wait, 3) <= 0.3 for wait in waits)} of {count}"
    return f"| {name} | {share(right, count)} | {false} | {median:.0f}, {slow:.0f} | {in_time} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sets", nargs="+", default=["phone-numbers", "an4"])
    parser.add_argument("--echoes", type=int, default=len(ECHOES), help="how many to try")
    options = parser.parse_args()
    recognizer, calls, waits = Recognizer(), [], []
    clips = digit_clips(options.corpora, *options.sets)
    for index, (clip, prompt) in enumerate(zip(clips, prompts(options.corpora), strict=False)):
        said = at_level(clip.samples(RATE), LEVELS[index % len(LEVELS)])
        line = np.pad(said, (round(STARTS[index % len(STARTS)] * RATE), 2 * RATE))
        result, speaking = turn(recognizer, line, None, True)
        if result.value == digits_of(clip) and speaking is not None:
            calls.append((line, prompt, result))
            waits.append(speaking - result.words[0].start)
    print(
        "| echo | still right | echo alone barges in | ms to `speaking`: median, 90% | in 300 ms |"
    )
    print("|---|---|---|---|---|")
    print(row("no prompt", len(calls), waits, len(calls), ""))
    for down, late in ECHOES[: options.echoes]:
        right, false, waits = 0, 0, []
        for index, (line, prompt, clean) in enumerate(calls):
            echo = np.pad(prompt * 10 ** (-down / 20), (late * RATE // 1000, len(line)))
            result, speaking = turn(recognizer, line + echo[: len(line)], prompt, index % 2 == 0)
            right += result.value == clean.value
            waits += [] if speaking is None else [speaking - clean.words[0].start]
            false += turn(recognizer, echo[: 4 * RATE], prompt, index % 2 == 0).speaking is not None
        name = f"{down} dB down, {late} ms late"
        print(row(name, right, waits, len(calls), f"{false} of {len(calls)}"), flush=True)


if __name__ == "__main__":
    main()
