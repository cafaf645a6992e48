"""Adapt the network where it has errors to lose, and test it on other speakers.

    python -m recipes.study_network CORPORA [MODEL]

It has heard neither corpus in training.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

from brogue import Recognizer
from brogue.adapt import adapt
from brogue.align import Aligned, align_corpus
from brogue.cli.output import log_progress, print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.metrics import paired_p_value
from brogue.evaluation.report import Table, p_value
from brogue.evaluation.trials import evaluate
from brogue.model import Model, load_model
from brogue.train.augment import RATE, reverberate, through_codec

TOP_HERTZ = 1600
FIRST_HALF = 35  # words of the paragraph


def on_a_bad_line(calls: Sequence[Utterance], folder: Path) -> list[Utterance]:
    """One speakerphone in one room, far more muffled than any line in training, and then GSM."""
    folder.mkdir()
    damaged = [replace(call, audio=folder / f"{number}.wav") for number, call in enumerate(calls)]
    for call, copy in zip(calls, damaged, strict=True):
        samples = reverberate(call.samples(RATE), np.random.default_rng(0))
        samples = soxr.resample(soxr.resample(samples, RATE, 2 * TOP_HERTZ), 2 * TOP_HERTZ, RATE)
        soundfile.write(copy.audio, through_codec(samples, "GSM610"), RATE)
    return damaged


def halves(model: Model, readings: Sequence[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """The start of the paragraph from three folds of speakers, and its end from the fourth."""
    learnt, tested = [], []
    for aligned in align_corpus(model, readings):
        if isinstance(aligned, Aligned):
            one, (before, after) = aligned.utterance, aligned.words[FIRST_HALF - 1 :][:2]
            cut = (before.end + after.start) / 2
            if one.fields["fold"]:
                learnt.append(replace(one, words=one.words[:FIRST_HALF], end=cut, duration=cut))
            else:
                words, rest = one.words[FIRST_HALF:], one.duration - cut
                tested.append(replace(one, words=words, start=cut, duration=rest))
    return learnt, tested


def row(
    model: Model, learnt: list[Utterance], tested: list[Utterance], lm: Path | None = None
) -> list[str]:
    def errors(one: Model) -> list:
        recognizer = Recognizer(one, lm=lm, threshold=0)
        trials = evaluate(tested, lambda _: recognizer).trials
        return [trial.words if lm else trial.digits for trial in trials]

    before, after = errors(model), errors(adapt(model, learnt, lm=lm).model or model)
    minutes = round(sum(one.duration for one in learnt) / 60)
    counts = [
        sum(one.tokens for one in before),
        *(sum(e.edits for e in s) for s in (before, after)),
    ]
    return [*map(str, [minutes, *counts]), p_value(paired_p_value(before, after))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", nargs="?", default="default")
    options = parser.parse_args()
    log_progress()
    corpora, model = options.corpora, load_model(options.model)
    with TemporaryDirectory() as folder:
        learnt, tested = (
            on_a_bad_line(read_corpus(corpora / "ivr-india" / f"{part}.jsonl"), Path(folder, part))
            for part in ("train", "dev-digits")
        )
        line = row(model, learnt, tested)
    readings = read_corpus(corpora / "accent-archive/non-native.jsonl")
    accents = row(model, *halves(model, readings), corpora / "language/trigram.arpa.gz")
    columns = ["", "minutes", "words", "errors before", "after", "p"]
    rows = [["a bad line", *line], ["non-native readers", *accents]]
    print_table(Table("Adapting the network", columns, rows))


if __name__ == "__main__":
    main()
