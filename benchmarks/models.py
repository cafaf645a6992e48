"""Accuracy and speed of neural models side by side: what a new default model has to win.

python -m benchmarks.models CORPORA MODEL... [--every N]

Each clip goes through every model in turn, so all of them meet the same load on the machine.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer, Result
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation import metrics
from brogue.evaluation.report import Table
from brogue.train.augment import RATE, add_noise, babble, kitchen

PACKET = RATE // 50
WAIT_SECONDS = 1.0  # of quiet line before a live caller speaks

Noise = Callable[[int, np.random.Generator], np.ndarray]  # so many samples of it


@dataclass(frozen=True)
class Bench:
    models: list[str]
    every: int

    def hear(
        self,
        clips: list[Utterance],
        grammar: str | Path | None = None,
        threshold: float = 0.5,
        noise: tuple[Noise, float] | None = None,
    ) -> list[list[tuple[Utterance, Result]]]:
        """For each model, its results with this grammar or each row's own, in noise at an SNR."""
        heard: list[list[tuple[Utterance, Result]]] = [[] for _ in self.models]
        for number, clip in list(enumerate(clips))[:: self.every]:
            samples = clip.samples(RATE)
            if noise:
                sound = noise[0](len(samples), np.random.default_rng(number))
                samples = add_noise(samples, sound, noise[1])
            for results, model in zip(heard, self.models, strict=True):
                listener = recognizer(model, grammar or clip.grammar, threshold)
                results.append((clip, listener.recognize(samples, RATE)))
        return heard

    def print(self, title: str, rows: dict[str, list[str]]) -> None:
        print_table(Table(title, ["", *self.models], [[name, *row] for name, row in rows.items()]))


@cache
def recognizer(model: str, grammar: str | Path, threshold: float) -> Recognizer:
    built = Recognizer(model, grammar, threshold=threshold)
    built.warm_up()
    return built


def digits(bench: Bench, corpora: Path) -> None:
    def row(clips: list[Utterance], noise: tuple[Noise, float] | None = None) -> list[str]:
        return [
            sets.string_and_digit_error(
                sets.errors([clip for clip, _ in heard], [result.value for _, result in heard])
            )
            for heard in bench.hear(clips, "digits", 0, noise)
        ]

    def recorded(_: int, rng: np.random.Generator) -> np.ndarray:
        return noises[rng.integers(len(noises))]

    noises, voices = (
        [clip.samples(RATE) for clip in read_corpus(corpora / name / "dev.jsonl")]
        for name in ("noise", "common-voice")
    )
    strings = sets.digit_clips(corpora, *sets.STRINGS)
    rows = {"strings": row(strings)}
    rows |= {name: row(sets.digit_clips(corpora, name)) for name in (*sets.STRINGS, "an4")}
    rows["singles"] = row(sets.digit_clips(corpora, *sets.SINGLES))
    rows["strings, noise at 10 dB"] = row(strings, (recorded, 10))
    rows["strings, babble at 10 dB"] = row(strings, (lambda n, rng: babble(n, voices, 6, rng), 10))
    bench.print("String / digit error in percent, with nothing refused", rows)


def answers(bench: Bench, corpora: Path) -> None:
    def right(heard: list[tuple[Utterance, Result]]) -> str:
        count = sum(r.slots == c.slots if c.slots else r.value == c.value for c, r in heard)
        return sets.share(count, len(heard))

    def wrong(heard: list[tuple[Utterance, Result]]) -> str:
        return sets.share(sum(r.value not in (None, c.value) for c, r in heard), len(heard))

    def letter_error(heard: list[tuple[Utterance, Result]]) -> str:
        errors = [metrics.count_errors(c.value or "", r.value or "") for c, r in heard]
        return f"{metrics.capped_error(errors):.1f}%"

    names, joined, orders = (
        read_corpus(corpora / name / "dev.jsonl", needs="answer")
        for name in ("spelled-names", "joined-words", "coffee-orders")
    )
    spelled, menu = bench.hear(names), corpora / "coffee-orders" / "orders.abnf"
    rows = {"letter error, nothing refused": [*map(letter_error, bench.hear(names, threshold=0))]}
    rows |= {"names right": [*map(right, spelled)], "wrong and accepted": [*map(wrong, spelled)]}
    for name, is_code in {"codes right": True, "dates, times and amounts right": False}.items():
        clips = [clip for clip in joined if (clip.grammar == "alphanumeric") == is_code]
        rows[name] = [*map(right, bench.hear(clips))]
    rows["orders right"] = [*map(right, bench.hear(orders, menu))]
    for ratio in (18, 12, 6):
        heard = bench.hear(orders, menu, noise=(kitchen, ratio))
        rows[f"in a simulated kitchen at {ratio} dB"] = [*map(right, heard)]
    bench.print("Answers at the default threshold", rows)


def speed(bench: Bench, corpora: Path) -> None:
    def as_file(listener: Recognizer, clip: Utterance) -> float:
        listener.recognize(clip.audio)
        return clip.duration

    def as_call(listener: Recognizer, clip: Utterance) -> float:
        """Packets until the result, and so a pause at each end."""
        samples = np.pad(clip.samples(RATE), (int(WAIT_SECONDS * RATE), 3 * RATE))
        stream = listener.stream(RATE)
        for start in range(0, len(samples), PACKET):
            if stream.feed(samples[start : start + PACKET]):
                break
        return start / RATE

    def row(clips: list[Utterance], hear: Callable[[Recognizer, Utterance], float]) -> list[str]:
        audio, taken = np.zeros((2, len(bench.models)))
        for clip in clips[:: bench.every]:
            for number, model in enumerate(bench.models):
                listener, began = recognizer(model, "digits", 0.5), time.process_time()
                audio[number] += hear(listener, clip)
                taken[number] += time.process_time() - began
        return [f"{ratio:.0f}" for ratio in audio / taken]

    strings, singles = (sets.digit_clips(corpora, *one) for one in (sets.STRINGS, sets.SINGLES))
    rows = {"strings as files": row(strings, as_file), "singles as files": row(singles, as_file)}
    bench.print("Times real time on one core", rows | {"strings as calls": row(strings, as_call)})


def main(corpora: Path, models: list[str], every: int = 1) -> None:
    for table in (digits, answers, speed):
        table(Bench(models, every), corpora)


if __name__ == "__main__":
    typer.run(main)
