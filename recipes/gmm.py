"""Train the bundled Gaussian model: one universal model, on every accent's digits pooled.

    python -m recipes.gmm CORPORA SYNTHETIC OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from brogue.corpus import Utterance
from brogue.estimate.shard import prepare
from brogue.model import Model
from brogue.train.augment import Telephone
from brogue.train.calibrate import calibrated
from brogue.train.digits import Settings, train_digits
from brogue.train.digits.background import with_background
from brogue.train.digits.speech import fit_mixture
from brogue.train.recordings import recordings
from brogue.workspace import Workspace, workspace_for
from recipes.calls import Script, joined, place_calls, retakes
from recipes.corpora import Corpora, is_digits, read_corpora

LINE = Telephone(signal_to_noise_db=(10, 40))
# Real voices teach far more than synthetic ones, so each is heard over more lines.
TAKES = {"an4": 6, "speechocean": 8, "speech-commands": 1, "synthetic": 2}
OTHER_SPEECH = {"librispeech": 30, "speechocean": 12, "speech-commands": 2}  # one clip in so many
BACKGROUND_GAUSSIANS = 640
# A recording comes several times, so it takes more examples to show that a context is common.
SETTINGS = Settings(context_examples=200, frames_per_gaussian=100)


def digit_scripts(train: dict[str, list[Utterance]]) -> list[Script]:
    scripts = joined(train["audiomnist"], takes=1) + retakes(train["noise"][::2], takes=1)
    for name, takes in TAKES.items():
        scripts += retakes(list(filter(is_digits, train[name])), takes)
    return scripts


def other_scripts(train: dict[str, list[Utterance]]) -> list[Script]:
    clips = [clip for name, step in OTHER_SPEECH.items() for clip in train[name][::step]]
    return retakes([clip for clip in clips if not is_digits(clip)], takes=1)


def train_gmm(corpora: Corpora, settings: Settings, workspace: Workspace) -> Model:
    noises, folder = recordings(corpora.train["noise"], workspace), workspace.folder / "calls"
    calls = place_calls(digit_scripts(corpora.train), LINE, noises, folder)
    model = train_digits(calls, workspace, settings=settings)
    others = place_calls(other_scripts(corpora.train), LINE, noises, folder)
    speech = fit_mixture(prepare(others, model.front_end, workspace), BACKGROUND_GAUSSIANS)
    check = [clip for clips in corpora.check.values() for clip in clips if is_digits(clip)]
    return calibrated(with_background(model, speech), check)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=SETTINGS.epochs)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    corpora = read_corpora(options.corpora, options.synthetic)
    with workspace_for(options.out) as workspace:
        train_gmm(corpora, replace(SETTINGS, epochs=options.epochs), workspace).save(options.out)


if __name__ == "__main__":
    main()
