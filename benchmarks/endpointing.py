"""How soon a live call with a known length gets its result, and whether it is ever cut short.

python -m benchmarks.endpointing CORPORA [--model M]

The last digit ends where the `gmm` model, aligned to the transcript, says that it does.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer, Result
from brogue.cli.output import print_table
from brogue.corpus import Utterance
from brogue.evaluation.report import Table
from brogue.train.augment import RATE
from brogue.util.parallel import each
from recipes.faults import line_noise

PAUSE_SECONDS = 1.5


class Timing(NamedTuple):
    wait: float
    is_changed: bool  # from the file's value
    is_cut: bool  # by a long pause in the middle


def call(recognizer: Recognizer, samples: np.ndarray) -> tuple[Result, float]:
    """The result, and the seconds of audio that it took."""
    stream = recognizer.stream(RATE)
    stream.feed(np.concatenate([samples, line_noise(samples, 3)]))
    return stream.finish(), stream.seconds


def timing(recognizer: Recognizer, clip: Utterance) -> Timing | None:
    samples, value = clip.samples(RATE), sets.digits_of(clip)
    words = Recognizer("gmm", [" ".join(clip.words)], threshold=0).recognize(samples, RATE).words
    if not words or recognizer.recognize(samples, RATE).value != value:
        return None
    middle = len(words) // 2
    start, end = int(words[middle - 1].end * RATE), int(words[middle].start * RATE)
    paused = np.concatenate([samples[:start], line_noise(samples, PAUSE_SECONDS), samples[end:]])
    last_start = words[-1].start + (len(paused) - len(samples)) / RATE
    result, seconds = call(recognizer, samples)
    is_cut = call(recognizer, paused)[1] < last_start
    return Timing(seconds - words[-1].end, result.value != value, is_cut)


def main(corpora: Path, model: str = "default") -> None:
    of_length = cache(lambda length: Recognizer(model, f"digits?length={length}"))
    clips = sets.digit_clips(corpora, *sets.STRINGS)
    timings = each(lambda clip: timing(of_length(len(sets.digits_of(clip))), clip), clips)
    waits, changed, cuts = np.array([one for one in timings if one]).T
    longer = [clip for clip in clips if len(sets.digits_of(clip)) > 10]
    taken = list(each(lambda clip: bool(call(of_length(10), clip.samples(RATE))[0].value), longer))
    rows = [
        ["median wait after a right answer", f"{1000 * np.median(waits):.0f} ms"],
        ["90th percentile", f"{1000 * np.percentile(waits, 90):.0f} ms"],
        ["not the file's value", sets.share(int(changed.sum()), len(changed))],
        [f"cut by a pause of {PAUSE_SECONDS} s", sets.share(int(cuts.sum()), len(cuts))],
        ["longer numbers taken for ten digits", sets.share(sum(taken), len(taken))],
    ]
    print_table(Table("Digit strings, streamed with their length", ["", model], rows))


if __name__ == "__main__":
    typer.run(main)
