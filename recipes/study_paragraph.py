"""Compare the accent systems on American, British and Australian readings of one paragraph.

    python -m recipes.study_paragraph CORPORA OUT

Each reading is aligned and cut into strings. Each fold of speakers is tested in turn, on systems
trained on the other folds. Run the command again to resume.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path
from random import Random

import soundfile

from brogue.corpus import Utterance, read_corpus
from brogue.studies.accents.comparison import Comparison, compare
from brogue.train.digits import Settings
from brogue.train.workspace import Workspace, workspace_for
from brogue.util.files import replacing
from brogue.util.parallel import each
from recipes import study
from recipes.excerpts import Timed, timed

RATE = 8000
MAX_STRING_WORDS = 16
# A speaker says most words once, which is too little for more than four Gaussians an accent.
# Sixteen models are trained, and two epochs for each keep the study short.
SETTINGS = Settings(body_gaussians=4, edge_gaussians=8, epochs=2)


def cut(folder: Path, reading: Timed) -> list[Utterance]:
    """Strings of 1 to 16 words, each in a WAV file, so that decoding Opus is not timed."""
    whole, strings = reading.utterance, []
    samples = whole.samples(RATE)
    for first, last in pairwise(_cuts(len(whole.words), Random(whole.speaker))):
        string = reading.excerpt(first, last)
        path = folder / f"{string.id}.wav"
        if not path.exists():
            start, end = (round(reading.cuts[place] * RATE) for place in (first, last))
            with replacing(path) as unfinished:
                soundfile.write(unfinished, samples[start:end], RATE)
        strings.append(replace(string, audio=path, start=0.0, end=None))
    return strings


def _cuts(words: int, rng: Random) -> Iterator[int]:
    position = 0
    while position < words:
        yield position
        position += rng.randint(1, MAX_STRING_WORDS)
    yield words


def strings_of(readings: Sequence[Utterance], workspace: Workspace) -> list[Utterance]:
    cutting = each(partial(cut, workspace.folder / "strings"), timed(readings, workspace))
    return [string for strings in cutting for string in strings]


def compare_fold(strings: Sequence[Utterance], workspace: Workspace, fold: object) -> Comparison:
    train = [string for string in strings if string.fields["fold"] != fold]
    test = [string for string in strings if string.fields["fold"] == fold]
    return compare(train, test, workspace, settings=SETTINGS)


def main() -> None:
    corpora, out = study.arguments(__doc__)
    readings = read_corpus(corpora / "accent-archive" / "us-uk-au.jsonl")
    folds = dict.fromkeys(reading.fields["fold"] for reading in readings)
    with workspace_for(out / "study") as workspace:
        comparisons = map(partial(compare_fold, strings_of(readings, workspace), workspace), folds)
        study.publish(reduce(operator.add, comparisons), "accent-archive", out)


if __name__ == "__main__":
    main()
