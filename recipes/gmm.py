"""Train the bundled Gaussian model: one universal model, on every accent's digits pooled.

    python -m recipes.gmm CORPORA SYNTHETIC OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from brogue.cli.output import log_progress
from brogue.corpus import Utterance
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model, load_model
from brogue.search import DecoderOptions
from brogue.train.digits import Settings, train_digits
from brogue.train.digits.background import with_background
from brogue.train.digits.speech import fit_mixture
from brogue.train.estimate.shard import prepare
from brogue.train.recordings import Recordings
from brogue.train.workspace import Workspace, workspace_for
from recipes.calibration import calibrated_on_calls
from recipes.calls import Line, Script, SlowLine, joined, place_calls, retakes
from recipes.corpora import Corpora, is_digits, lone_digits, read_corpora
from recipes.excerpts import Timed, timed

Clips = dict[str, list[Utterance]]

NOISY = Line(signal_to_noise_db=(10, 40))
CLEAR = Line(signal_to_noise_db=(25, 45), noisy_share=0.5, reverberant_share=0.05, lossy_share=0)
QUIET = Line(noisy_share=0, reverberant_share=0, child_share=0, gsm_share=0, gated_share=0)
LINES = (NOISY, CLEAR)
SLOW = tuple(SlowLine(**asdict(line)) for line in LINES)
CROPPED = (replace(QUIET, is_cropped=True, gated_share=0.5),)
OTHER_SPEECH = {"crowd": 3000, "speechocean": 1000, "speech-commands": 3000}  # words of each
BACKGROUND_GAUSSIANS = 512
SHORTEST_SINGLE = 0.22  # seconds
COMMAND_TAKES = 500  # of each digit in Speech Commands, which has 40 times as many of some
WORD_COST = 4.0  # evens out insertions and deletions on real calls
SETTINGS = Settings(
    body_gaussians=24,
    edge_gaussians=24,
    frames_per_gaussian=60,
    context_examples=None,
    epochs=3,
    held_out=0.1,
    # A third of these calls are misheard, so only the close ones should count.
    sigmoid_slope=0.8,
    step=4.0,
    perceptual=True,
    verifies=False,  # a call that fits badly has been damaged on purpose
    stride=2,
    states=(2, 4, 2),
    decoder_options=DecoderOptions(0.1, duration_scale=0.18, word_cost=WORD_COST, beam=18.0),
)


def digit_scripts(train: Clips, workspace: Workspace) -> list[Script]:
    """Each source has a number of words, so that no accent takes the Gaussians of the others."""

    def cut(name: str) -> list[Timed]:
        clips = [one for one in train[name] if sum(w in STRING_WORDS for w in one.words) > 1]
        return timed(load_model("default"), clips, workspace)

    american, mandarin, synthetic = map(cut, ("an4", "speechocean", "synthetic"))
    indian = [one for one in synthetic if one.utterance.accent == "indian"]
    strings = _runs(synthetic)
    british = [one for one in strings if {"nought", "double", "triple"}.intersection(one.words)]
    # The British and Australian "oh" is close to "eight", and no real speaker here has it.
    fronted = [one for one in strings if "oh" in one.words and one.accent in ("uk", "au")]
    commands = list(filter(is_digits, train["speech-commands"]))
    return [
        *retakes(_runs(american), 2500, LINES),
        *retakes(_runs(mandarin), 3000, LINES),
        *joined(_singles(american), 1500, LINES),
        *joined(_singles(mandarin), 1200, LINES),
        *joined(train["audiomnist"], 1500, LINES),
        *retakes(_singles(american + mandarin) + train["audiomnist"], 4000, CROPPED),
        *_evened(commands),
        *retakes(strings, 7000, (*SLOW, CLEAR, QUIET)),
        *retakes(_runs(indian), 6000, (*SLOW, *SLOW, CLEAR)),
        *retakes(british, 3000, (CLEAR, QUIET)),
        *retakes(fronted, 1500, (QUIET,)),
        # Callers pause between digits, and Kokoro does not.
        *joined(_singles(synthetic), 2500, SLOW),
        *joined(_singles(indian), 2500, SLOW),
        *retakes(train["noise"], 150, (NOISY,)),
    ]


def _runs(clips: list[Timed]) -> list[Utterance]:
    runs = (run for clip in clips for run in clip.runs(STRING_WORDS.__contains__))
    return [run for run in runs if len(run.words) > 1]


def _singles(clips: list[Timed]) -> list[Utterance]:
    return lone_digits((word for clip in clips for word in clip.singles()), SHORTEST_SINGLE)


def _evened(singles: list[Utterance]) -> list[Script]:
    """A word heard from far more microphones than the others would claim every odd sound."""
    words = sorted({single.words for single in singles})
    by_word = ([single for single in singles if single.words == word] for word in words)
    return [script for clips in by_word for script in retakes(clips, COMMAND_TAKES, LINES)]


def other_scripts(train: Clips) -> list[Script]:
    return [
        script
        for name, words in OTHER_SPEECH.items()
        for script in retakes([one for one in train[name] if not is_digits(one)], words, LINES)
    ]


def train_gmm(corpora: Corpora, settings: Settings, workspace: Workspace) -> Model:
    noises = Recordings.of(corpora.train["noise"], workspace)
    calls = place_calls(digit_scripts(corpora.train, workspace), noises, workspace)
    model = train_digits(calls, workspace, settings=settings)
    others = place_calls(other_scripts(corpora.train), noises, workspace)
    speech = fit_mixture(prepare(others, model.front_end, workspace), BACKGROUND_GAUSSIANS)
    return with_background(model, speech)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "synthetic", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=SETTINGS.epochs)
    options = parser.parse_args()
    log_progress()
    corpora = read_corpora(options.corpora, options.synthetic)
    with workspace_for(options.out) as workspace:
        model = train_gmm(corpora, replace(SETTINGS, epochs=options.epochs), workspace)
        calibrated_on_calls(model, corpora).save(options.out)


if __name__ == "__main__":
    main()
