"""Train the bundled Gaussian model: one universal model, on every accent's digits pooled.

    python -m recipes.gmm CORPORA SYNTHETIC OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from brogue.cli.output import log_progress
from brogue.corpus import Utterance
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model
from brogue.train.digits import Settings, train_digits
from brogue.train.digits.background import with_background
from brogue.train.digits.speech import fit_mixture
from brogue.train.digits.trainer import without_rare_words
from brogue.train.estimate.shard import prepare
from brogue.train.recordings import Recordings
from brogue.train.workspace import Workspace, workspace_for
from recipes.calibration import calibrated_on_calls
from recipes.calls import Line, Script, joined, place_calls, retakes
from recipes.corpora import Corpora, is_digits, lone_digits, read_corpora
from recipes.excerpts import Timed, timed

Clips = dict[str, list[Utterance]]

LINE = Line(signal_to_noise_db=(10, 40))
QUIET_LINE = Line(noisy_share=0, reverberant_share=0, child_share=0, gsm_share=0, gated_share=0)
CROPPED_LINE = replace(QUIET_LINE, is_cropped=True, gated_share=0.5)
OTHER_SPEECH = {"librispeech": 30, "speechocean": 12, "speech-commands": 2}  # one clip in so many
BACKGROUND_GAUSSIANS = 512
WORD_COST = 2.0  # evens out insertions and deletions on real calls
SHORTEST_SINGLE = 0.25  # seconds
COMMAND_TAKES = 200  # of each digit in Speech Commands, which has 40 times as many of some
# A recording comes several times, so it takes more examples to show that a context is common.
SETTINGS = Settings(
    body_gaussians=12,
    edge_gaussians=8,
    frames_per_gaussian=100,
    context_examples=110,
    perceptual=True,
)


def digit_scripts(train: Clips, workspace: Workspace) -> list[Script]:
    """Real voices teach far more than synthetic ones, so each is heard over more lines."""
    an4 = [one for one in train["an4"] if STRING_WORDS.intersection(one.words)]
    real = timed(without_rare_words([*an4, *filter(is_digits, train["speechocean"])]), workspace)
    runs = [run for one in real for run in one.runs(STRING_WORDS.__contains__)]
    synthetic = list(filter(is_digits, train["synthetic"]))
    british = [one for one in synthetic if {"nought", "double", "triple"}.intersection(one.words)]
    # The British and Australian "oh" is close to "eight", and no real speaker here has it.
    fronted = [one for one in synthetic if "oh" in one.words and one.accent in ("uk", "au")]
    return [
        *retakes([run for run in runs if len(run.words) > 1], 5, LINE),
        *joined(_singles(real), 2, LINE),
        *retakes(_singles(real) + train["audiomnist"][::2], 1, CROPPED_LINE),
        *joined(train["audiomnist"], 1, LINE),
        *_evened(list(filter(is_digits, train["speech-commands"]))),
        *retakes(synthetic, 1, LINE),
        *retakes(synthetic, 1, QUIET_LINE),
        *retakes(british, 1, replace(QUIET_LINE, filtered_share=0)),
        *retakes(fronted, 6, replace(QUIET_LINE, filtered_share=0.5)),
        # Callers pause between digits, and Kokoro does not.
        *joined(_singles(timed(synthetic[::2], workspace)), 1, LINE),
        *retakes(train["noise"][::2], 1, LINE),
    ]


def _singles(strings: list[Timed]) -> list[Utterance]:
    return lone_digits((word for string in strings for word in string.singles()), SHORTEST_SINGLE)


def _evened(singles: list[Utterance]) -> list[Script]:
    """A word heard from far more microphones than the others would claim every odd sound."""
    scripts = []
    for word in sorted({single.words for single in singles}):
        clips = [single for single in singles if single.words == word]
        scripts += retakes(clips, COMMAND_TAKES // len(clips) + 1, LINE)[:COMMAND_TAKES]
    return scripts


def other_scripts(train: Clips) -> list[Script]:
    clips = [clip for name, step in OTHER_SPEECH.items() for clip in train[name][::step]]
    return retakes([clip for clip in clips if not is_digits(clip)], 1, LINE)


def train_gmm(corpora: Corpora, settings: Settings, workspace: Workspace) -> Model:
    noises = Recordings.of(corpora.train["noise"], workspace)
    calls = place_calls(digit_scripts(corpora.train, workspace), noises, workspace)
    model = train_digits(calls, workspace, settings=settings)
    model = replace(model, decoder_options=replace(model.decoder_options, word_cost=WORD_COST))
    others = place_calls(other_scripts(corpora.train), noises, workspace)
    speech = fit_mixture(prepare(others, model.front_end, workspace), BACKGROUND_GAUSSIANS)
    return calibrated_on_calls(with_background(model, speech), corpora)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=SETTINGS.epochs)
    options = parser.parse_args()
    log_progress()
    corpora = read_corpora(options.corpora, options.synthetic)
    with workspace_for(options.out) as workspace:
        train_gmm(corpora, replace(SETTINGS, epochs=options.epochs), workspace).save(options.out)


if __name__ == "__main__":
    main()
