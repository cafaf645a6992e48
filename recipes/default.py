"""Train a default model, by distillation from a large Whisper.

    python -m recipes.default CORPORA SYNTHETIC WORK OUT.brogue

SYNTHETIC is the folder that `recipes.synthesize` filled. Run the command again to resume. WORK
keeps the trained network, so a later run only fits the confidence again. Training needs a GPU to
end in minutes, not days.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from brogue.cli.output import log_progress
from brogue.corpus import Utterance
from brogue.lexicon import Lexicon
from brogue.lexicon.lexicon import Pronunciation
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model, load_model
from brogue.train.augment import Telephone
from brogue.train.neural.examples import Source
from brogue.train.neural.fit import Schedule
from brogue.train.neural.trainer import Settings, Teacher, train_neural
from brogue.train.workspace import Workspace
from brogue.util.parallel import prefer_processes
from recipes.calibration import calibrated_on_calls
from recipes.corpora import is_digits, read_corpora
from recipes.cutting import single_words
from recipes.prompts import COMMANDS
from recipes.stops import VOICED, VOICELESS, unaspirated

SETTINGS = Settings(
    schedule=Schedule(8000, rate=3e-4, output_rate=1e-3, batch_seconds=320, seed=1),
    fine_layers=0,
    teacher=Teacher(
        "openai/whisper-large-v3-turbo", Schedule(1200, 2.5e-5, 1e-3, 200), fine_layers=16
    ),
    line=Telephone(signal_to_noise_db=(-1, 28), gsm_share=0.18),
)
STRINGS_TO_CUT = 1500  # of the synthetic ones
LETTERS = {*"bcdefghijklmnopqrstuvwxyz", "ay", "zed"}
DIGITS = STRING_WORDS - {"double", "triple"}
NATIVE = ("unknown", "us", "united states", "england", "canad", "australia", "mix of")
WEAK_TO = "to (weak)"

# T R IY for "three" is left out: it would make "tree" a number.
ACCENTED = {
    "zero": ["JH IY R OW"],
    "one": ["V AH N"],
    "three": ["S R IY"],
    "four": ["F OW", "F AO"],
}
ACCENT_COST = 1.0
OH_COST = 1.0  # one phone long, it is inside many other words


def sources(train: dict[str, list[Utterance]], aligner: Model) -> list[Source]:
    """Shares are of the audio. Digits and letters are heard far more often than they occur."""

    def digits(name: str, wanted: bool = True) -> list[Utterance]:
        return [utterance for utterance in train[name] if is_digits(utterance) == wanted]

    def among(words: set[str] | frozenset[str], clips: list[Utterance]) -> list[Utterance]:
        return [clip for clip in clips if words.issuperset(clip.words)]

    symbols = LETTERS | DIGITS
    synthetic = single_words(aligner, among(symbols, train["synthetic"])[:STRINGS_TO_CUT])
    real = single_words(aligner, among(symbols, train["an4"]) + digits("speechocean"))
    lists = [one for one in train["synthetic"] if one.fields["kind"] in ("words", "corrected")]
    others = [
        word
        for word in single_words(aligner, lists[: STRINGS_TO_CUT // 5])
        if word.words[0] in COMMANDS
    ]
    others += [clip for clip in train["speech-commands"] if clip.words[0] in COMMANDS][::4]
    foreign = [word for word in synthetic if word.accent in ("indian", "spanish", "european")]
    accented = [one for one in train["crowd"] if not (one.accent or "us").startswith(NATIVE)]
    return [
        Source(train["synthetic"], 14),
        Source(among(DIGITS, synthetic), 3, joined=True),
        Source(among(LETTERS, synthetic), 2, joined=True),
        Source(among(DIGITS, real), 2, joined=True),
        Source(among(LETTERS, real), 2, joined=True),
        Source(among(LETTERS, real + foreign), 3, joined=True, respeak=unaspirated),
        Source(among(VOICED | VOICELESS | {*"ev"}, real + foreign), 1.5, True, respeak=unaspirated),
        Source(among(DIGITS, real + foreign), 1.5, joined=True, respeak=unaspirated),
        Source(digits("an4"), 1),
        Source(digits("an4", False), 4),
        Source(digits("speechocean"), 2),
        Source(digits("speechocean", False), 8),
        Source(list(map(_with_weak_to, train["crowd"])), 14, babbles=True),
        Source(train["untranscribed"], 17),
        Source(list(map(_with_weak_to, accented)), 3),
        Source(list(map(_with_weak_to, train["librispeech"][::3])), 3, babbles=True),
        Source(train["speech-commands"], 4),
        # Amid digits, "no" must not be heard as "oh", nor "wait" as "eight".
        Source(others + among(DIGITS, real + synthetic), 3, joined=True),
        Source(digits("speech-commands"), 3, joined=True),
        Source(train["audiomnist"], 1.5, joined=True),
        Source(train["noise"], 2.5),
    ]


def _with_weak_to(sentence: Utterance) -> Utterance:
    """Within a sentence "to" is "tuh". Taught as "two", it makes a digit of any released stop."""
    words = [WEAK_TO if word == "to" else word for word, _ in pairwise(sentence.words)]
    return replace(sentence, words=(*words, sentence.words[-1]))


def trained(train: dict[str, list[Utterance]], workspace: Workspace) -> Model:
    lexicon = Lexicon({WEAK_TO: (_said("T AH", 0.0),)}, english=True)
    model = train_neural(sources(train, load_model("default")), lexicon, workspace, SETTINGS)
    return replace(model, lexicon=Lexicon(english=True))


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
    for name in ("corpora", "synthetic", "work", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    log_progress()
    prefer_processes()
    corpora = read_corpora(options.corpora, options.synthetic)
    workspace = Workspace(options.work)
    model = workspace.step("trained.brogue", partial(trained, corpora.train, workspace))
    calibrated_on_calls(with_accents(model), corpora).save(options.out)


if __name__ == "__main__":
    main()
