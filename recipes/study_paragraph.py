"""Compare the accent systems on American, British and Australian readings of one paragraph.

    python -m recipes.study_paragraph CORPORA OUT

Each reading is aligned and cut into strings. Two of the four folds of speakers are tested in turn,
on systems trained on the other three. UNIV is tested again on the same words in a new order, which
shows what it has learnt of the one text. Run the command again to resume.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import soundfile

from brogue.corpus import Utterance, read_corpus
from brogue.studies.accents.ablations import CONTEXTS, MCE, QUICK
from brogue.studies.accents.comparison import Comparison, compare
from brogue.train.digits import Settings, train_digits
from brogue.train.workspace import Workspace, workspace_for
from brogue.util.files import replacing
from brogue.util.parallel import each
from recipes import study
from recipes.excerpts import Timed, timed

RATE = 8000
MAX_STRING_WORDS = 16
FADE_SAMPLES = 24
TESTED_FOLDS = ("0", "1")
# A speaker says most words once, which is too little for more than four Gaussians an accent.
# Ten models are trained, and two epochs for each keep the study short.
SETTINGS = Settings(body_gaussians=4, edge_gaussians=8, epochs=2)
# It gives nothing but the times to cut at, so a small model will do.
ALIGNER = Settings(body_gaussians=4, edge_gaussians=4, context_examples=None, epochs=0)


def cut(folder: Path, is_shuffled: bool, reading: Timed) -> list[Utterance]:
    """Strings of 1 to 16 words, each in a WAV file, so that decoding Opus is not timed."""
    whole, strings = reading.utterance, []
    samples = whole.samples(RATE)
    pieces = [samples[round(a * RATE) : round(b * RATE)] for a, b in pairwise(reading.cuts)]
    words = list(zip(whole.words, map(_faded, pieces) if is_shuffled else pieces, strict=True))
    if is_shuffled:
        Random(whole.id).shuffle(words)
    for first, last in pairwise(_cuts(len(words), Random(whole.speaker))):
        said, sounds = zip(*words[first:last], strict=True)
        name, audio = f"{whole.id}-{first}-{last}", np.concatenate(sounds)
        if not (path := folder / f"{name}.wav").exists():
            with replacing(path) as unfinished:
                soundfile.write(unfinished, audio, RATE)
        strings.append(replace(whole, id=name, audio=path, words=said, duration=len(audio) / RATE))
    return strings


def _faded(samples: np.ndarray) -> np.ndarray:
    """So that a new join does not click."""
    places = np.arange(len(samples), dtype=np.float32)
    return samples * np.minimum(np.minimum(places, places[::-1]) / FADE_SAMPLES, 1)


def _cuts(words: int, rng: Random) -> Iterator[int]:
    position = 0
    while position < words:
        yield position
        position += rng.randint(1, MAX_STRING_WORDS)
    yield words


def strings_of(readings: Sequence[Timed], folder: Path, is_shuffled: bool) -> list[Utterance]:
    cutting = each(partial(cut, folder, is_shuffled), readings)
    return [string for strings in cutting for string in strings]


def compare_folds(
    train: Sequence[Utterance], test: Sequence[Utterance], workspace: Workspace, **which: Any
) -> Comparison:
    def compare_fold(fold: str) -> Comparison:
        others = [string for string in train if str(string.fields["fold"]) != fold]
        own = [string for string in test if str(string.fields["fold"]) == fold]
        return compare(others, own, workspace, settings=SETTINGS, **which)

    return reduce(operator.add, map(compare_fold, TESTED_FOLDS))


def main() -> None:
    corpora, out = study.arguments(__doc__)
    with workspace_for(out / "study") as workspace:
        whole = read_corpus(corpora / "accent-archive" / "us-uk-au.jsonl")
        readings = timed(train_digits(whole, workspace, settings=ALIGNER), whole, workspace)
        strings = strings_of(readings, workspace.folder / "strings", is_shuffled=False)
        compared = compare_folds(strings, strings, workspace, without=(*QUICK, CONTEXTS))
        study.publish(compared, "accent-archive", out)
        shuffled = strings_of(readings, workspace.folder / "shuffled", is_shuffled=True)
        compared = compare_folds(
            strings, shuffled, workspace, without=(MCE, CONTEXTS), only=["UNIV"]
        )
        study.publish(compared, "accent-archive, with its words shuffled", out / "shuffled")


if __name__ == "__main__":
    main()
