"""String error on damaged lines, and accuracy on words that are not plain digits.

python -m benchmarks.robustness CORPORA SYNTHETIC [--model M]

SYNTHETIC holds the `check` part of `recipes.synthesize`: voices that no bundled model has heard.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import typer

from benchmarks import sets
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.report import Table
from brogue.train.augment import RATE, add_noise, through_codec
from brogue.util.parallel import each
from recipes.corpora import is_digits

SPEECH_COMMANDS = """backward bed bird cat dog down eight five follow forward four go happy house
    learn left marvin nine no off on one right seven sheila six stop three tree two up visual wow
    yes zero""".split()
BRITISH_WORDS = {"nought", "double", "triple"}

Damage = Callable[[np.ndarray, int], np.ndarray]  # of a clip's samples, given its number


def damages(noises: list[np.ndarray]) -> dict[str, Damage]:
    return {
        "as recorded": lambda samples, _: samples,
        "noise at 10 dB": lambda samples, n: add_noise(samples, noises[n % len(noises)], 10),
        "GSM": lambda samples, _: through_codec(samples, "GSM610"),
        "30 dB quieter": lambda samples, _: through_codec(samples * 10 ** (-30 / 20), "PCM_16"),
    }


def values(recognizer: Recognizer, clips: list[Utterance], damage: Damage) -> list[str | None]:
    def value(number: int) -> str | None:
        return recognizer.recognize(damage(clips[number].samples(RATE), number), RATE).value

    return list(each(value, range(len(clips))))


def main(corpora: Path, synthetic: Path, model: str = "default") -> None:
    digits = Recognizer(model, threshold=0)
    strings = sets.digit_clips(corpora, *sets.STRINGS)
    noises = [clip.samples(RATE) for clip in read_corpus(corpora / "noise" / "dev.jsonl")]
    rows = [
        [name, sets.string_and_digit_error(sets.errors(strings, values(digits, strings, damage)))]
        for name, damage in damages(noises).items()
    ]
    print_table(Table("The strings", ["line", "string / digit error"], rows))

    def right(recognizer: Recognizer, clips: list[Utterance], expected: list[str]) -> str:
        heard = values(recognizer, clips, lambda samples, _: through_codec(samples, "ULAW"))
        return sets.share(sum(a == b for a, b in zip(heard, expected, strict=True)), len(clips))

    check = read_corpus(synthetic / "check.jsonl")
    british = [clip for clip in check if is_digits(clip) and BRITISH_WORDS & set(clip.words)]
    rows = [["nought, double, triple", right(digits, british, list(map(sets.digits_of, british)))]]
    if digits.model.lexicon.english:
        words = read_corpus(corpora / "speech-commands" / "dev-words.jsonl")
        commands = Recognizer(model, SPEECH_COMMANDS, threshold=0)
        rows.append(["35 commands", right(commands, words, [clip.words[0] for clip in words])])
    print_table(Table("Other words", ["set", "right"], rows))


if __name__ == "__main__":
    typer.run(main)
