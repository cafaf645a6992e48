"""Train the bundled neural model.

    python -m recipes.default CORPORA SYNTHETIC OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from brogue.align import Aligned, align_corpus
from brogue.cli.output import log_progress
from brogue.corpus import Utterance
from brogue.lexicon import Lexicon
from brogue.lexicon.lexicon import Pronunciation
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model, load_model
from brogue.train.neural.examples import Source
from brogue.train.neural.trainer import train_neural
from brogue.train.workspace import workspace_for
from recipes.calibration import calibrated_on_calls
from recipes.corpora import is_digits, lone_digits, read_corpora

STEPS = 5500
RETREAT = 0.3
SHORTEST_DIGIT = 0.2  # seconds

# T R IY for "three" is left out: it would make "tree" a number.
ACCENTED = {
    "zero": ["JH IY R OW"],
    "one": ["V AH N"],
    "three": ["S R IY"],
    "four": ["F OW", "F AO"],
}
ACCENT_COST = 1.0
OH_COST = 1.0  # one phone long, it is inside many other words


def single_digits(strings: list[Utterance]) -> list[Utterance]:
    """The digits of strings, cut out where the Gaussian model hears them.

    Callers pause between digits and Kokoro does not, and the real strings are few enough to
    learn by heart. Joining their digits in new orders cures both.
    """
    aligned = (one for one in align_corpus(load_model("gmm"), strings) if isinstance(one, Aligned))
    words = (
        replace(one.utterance, words=(word,), start=start, end=end, duration=end - start)
        for one in aligned
        for start, end, word in one.words
    )
    return lone_digits(words, SHORTEST_DIGIT)


def sources(train: dict[str, list[Utterance]]) -> list[Source]:
    """Shares are in percent. Digits are heard far more often than they occur."""

    def digits(name: str) -> list[Utterance]:
        return [utterance for utterance in train[name] if is_digits(utterance)]

    def others(name: str) -> list[Utterance]:
        return [utterance for utterance in train[name] if not is_digits(utterance)]

    return [
        Source(train["synthetic"], 20),
        Source(single_digits(digits("synthetic")), 12, joined=True),
        Source(single_digits(digits("an4") + digits("speechocean")), 6, joined=True),
        Source(digits("an4"), 3),
        Source(others("an4"), 4),
        Source(digits("speechocean"), 4),
        Source(others("speechocean"), 19),
        Source(train["librispeech"], 9),
        Source(train["speech-commands"], 12),
        Source(digits("speech-commands"), 4, joined=True),
        Source(train["audiomnist"], 1),
        Source(train["audiomnist"], 3, joined=True),
        Source(train["noise"], 3),
    ]


def with_accents(model: Model) -> Model:
    entries = {
        word: (*model.lexicon.pronunciations(word), *(_said(way, ACCENT_COST) for way in ways))
        for word, ways in ACCENTED.items()
    }
    entries["oh"] = (_said("OW", OH_COST),)
    return replace(model, lexicon=replace(model.lexicon, entries=entries).resolved(STRING_WORDS))


def _said(phones: str, cost: float) -> Pronunciation:
    return Pronunciation(tuple(phones.split()), cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    log_progress()
    corpora = read_corpora(options.corpora, options.synthetic)
    with workspace_for(options.out) as workspace:
        english = Lexicon(english=True)
        model = train_neural(sources(corpora.train), english, workspace, STEPS, retreat=RETREAT)
        calibrated_on_calls(with_accents(model), corpora).save(options.out)


if __name__ == "__main__":
    main()
