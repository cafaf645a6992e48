"""Train the bundled neural model.

    python -m recipes.default CORPORA SYNTHETIC OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume.
"""

import argparse
import logging
from pathlib import Path

from brogue.corpus import Utterance
from brogue.lexicon import Lexicon
from brogue.train.neural.examples import Source
from brogue.train.neural.trainer import train_neural
from brogue.workspace import workspace_for
from recipes.corpora import is_digits, read_corpora

STEPS = 6000


def sources(train: dict[str, list[Utterance]]) -> list[Source]:
    """Shares are in percent. Digits are heard far more often than they occur."""

    def digits(name: str) -> list[Utterance]:
        return [utterance for utterance in train[name] if is_digits(utterance)]

    def others(name: str) -> list[Utterance]:
        return [utterance for utterance in train[name] if not is_digits(utterance)]

    return [
        Source(train["synthetic"], 30),
        Source(digits("an4"), 4),
        Source(others("an4"), 5),
        Source(digits("speechocean"), 5),
        Source(others("speechocean"), 20),
        Source(train["librispeech"], 11),
        Source(train["speech-commands"], 13),
        Source(digits("speech-commands"), 5, joined=True),
        Source(train["audiomnist"], 1),
        Source(train["audiomnist"], 3, joined=True),
        Source(train["noise"], 3),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    corpora = read_corpora(options.corpora, options.synthetic)
    with workspace_for(options.out) as workspace:
        model = train_neural(sources(corpora.train), Lexicon(english=True), workspace, STEPS)
        model.save(options.out)


if __name__ == "__main__":
    main()
