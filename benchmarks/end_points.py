"""How soon a live call with a known length gets its result, and whether a pause cuts it short.

python -m benchmarks.end_points CORPORA [--model M]

The last digit ends where the `gmm` model, aligned to the transcript, says that it does.
"""

from functools import cache
from pathlib import Path

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer, Result
from brogue.cli.output import print_table
from brogue.corpus import Utterance
from brogue.evaluation.report import Table
from brogue.train.augment import RATE
from brogue.util.parallel import each

PAUSE_SECONDS = 1.5
FRAME = RATE // 50


def line_noise(samples: np.ndarray, seconds: float) -> np.ndarray:
    """White noise as loud as the quietest tenth of the recording."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    level = np.percentile(frames.std(axis=1), 10)
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)


def call(recognizer: Recognizer, samples: np.ndarray) -> tuple[Result, float]:
    """The result, and the seconds of audio that it took."""
    stream = recognizer.stream(RATE)
    stream.feed(np.concatenate([samples, line_noise(samples, 3)]))
    return stream.finish(), stream.seconds


def main(corpora: Path, model: str = "default") -> None:
    of_length = cache(lambda length: Recognizer(model, f"digits?length={length}"))

    def trial(clip: Utterance) -> tuple[float, bool, bool] | None:
        recognizer, samples = of_length(len(sets.digits_of(clip))), clip.samples(RATE)
        words = (
            Recognizer("gmm", [" ".join(clip.words)], threshold=0).recognize(samples, RATE).words
        )
        if not words or recognizer.recognize(samples, RATE).value != sets.digits_of(clip):
            return None
        middle = len(words) // 2
        start, end = int(words[middle - 1].end * RATE), int(words[middle].start * RATE)
        paused = np.concatenate(
            [samples[:start], line_noise(samples, PAUSE_SECONDS), samples[end:]]
        )
        last_start = words[-1].start + (len(paused) - len(samples)) / RATE
        result, seconds = call(recognizer, samples)
        is_cut = call(recognizer, paused)[1] < last_start
        return seconds - words[-1].end, result.value != sets.digits_of(clip), is_cut

    trials = [one for one in each(trial, sets.digit_clips(corpora, *sets.STRINGS)) if one]
    delays, changed, cuts = np.array(trials).T
    rows = [
        ["median delay", f"{1000 * np.median(delays):.0f} ms"],
        ["90th percentile", f"{1000 * np.percentile(delays, 90):.0f} ms"],
        ["within 600 ms", sets.share(int((delays <= 0.6).sum()), len(delays))],
        ["not the file's value", sets.share(int(changed.sum()), len(changed))],
        [f"cut by a pause of {PAUSE_SECONDS} s", sets.share(int(cuts.sum()), len(cuts))],
    ]
    print_table(Table("Strings that are right as files", ["", model], rows))


if __name__ == "__main__":
    typer.run(main)
