"""Compare the accent systems on American, British and Australian readings of one paragraph.

    python -m recipes.study_paragraph CORPORA OUT

Each reading is aligned and cut into strings. Each fold of speakers is tested in turn, on systems
trained on the other folds.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path
from random import Random

import soundfile

from brogue.accents.comparison import Comparison, compare
from brogue.corpus import Utterance, read_corpus
from brogue.errors import BrogueError
from brogue.estimate.alignment import forced_paths
from brogue.files import replacing
from brogue.graph.graph import NO_WORD
from brogue.model import Model
from brogue.parallel import each
from brogue.ragged import Ragged
from brogue.train.digits import Settings, train_digits
from brogue.workspace import Workspace, workspace_for
from recipes import study

LONGEST_STRING = 16
# It gives nothing but the times to cut at, so a small model will do.
ALIGNER = Settings(body_gaussians=4, edge_gaussians=4, epochs=0)


def cut(aligner: Model, folder: Path, reading: Utterance) -> list[Utterance]:
    """Write the reading as strings of 1 to 16 words, cut half way through the gaps between."""
    rate = aligner.front_end.sample_rate
    samples = reading.samples(rate)
    features = Ragged.from_rows([aligner.front_end(samples)])
    (path,) = forced_paths(aligner, features, [reading.words])
    if path is None:
        raise BrogueError(f"{reading.origin} cannot be aligned with its words: leave it out")
    spoken = path.segments.word != NO_WORD
    times = aligner.seconds(
        path.segments.start[spoken], path.segments.end[spoken], reading.duration
    )
    gaps = [0, *((times[:-1, 1] + times[1:, 0]) / 2 * rate).astype(int), len(samples)]
    strings = []
    for first, last in pairwise(_cuts(len(reading.words), Random(reading.speaker))):
        name, piece = f"{reading.speaker}-{first}", samples[gaps[first] : gaps[last]]
        audio, words = folder / f"{name}.wav", reading.words[first:last]
        if not audio.exists():
            with replacing(audio) as unfinished:
                soundfile.write(unfinished, piece, rate)
        strings.append(
            replace(reading, id=name, audio=audio, words=words, duration=len(piece) / rate)
        )
    return strings


def _cuts(words: int, rng: Random) -> Iterator[int]:
    position = 0
    while position < words:
        yield position
        position += rng.randint(1, LONGEST_STRING)
    yield words


def strings_of(readings: Sequence[Utterance], workspace: Workspace) -> list[Utterance]:
    aligner = train_digits(readings, workspace, settings=ALIGNER)
    cutting = each(partial(cut, aligner, workspace.folder / "strings"), readings, label="Cutting")
    return [string for strings in cutting for string in strings]


def compare_fold(strings: Sequence[Utterance], workspace: Workspace, fold: object) -> Comparison:
    train = [string for string in strings if string.fields["fold"] != fold]
    test = [string for string in strings if string.fields["fold"] == fold]
    return compare(train, test, workspace)


def main() -> None:
    corpora, out = study.arguments(__doc__)
    readings = read_corpus(corpora / "accent-archive" / "us-uk-au.jsonl")
    folds = dict.fromkeys(reading.fields["fold"] for reading in readings)
    with workspace_for(out / "study") as workspace:
        comparisons = map(partial(compare_fold, strings_of(readings, workspace), workspace), folds)
        study.publish(reduce(operator.add, comparisons), out)


if __name__ == "__main__":
    main()
