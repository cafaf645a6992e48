"""The corpora that a bundled model may train on, less the speakers kept out to check it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from brogue.corpus import Utterance, hold_out, read_corpus
from brogue.lexicon.cmudict import stressed_pronunciations
from brogue.lexicon.numbers import STRING_WORDS

SPEECH = ("librispeech", "speechocean", "an4", "speech-commands", "audiomnist")
KEPT_OUT = {"speechocean": 0.08, "an4": 0.08, "speech-commands": 0.08, "noise": 0.15}
CROWD_KEPT_OUT = 0.15  # of the quarter of its clips whose speakers are known


@dataclass(frozen=True)
class Corpora:
    train: dict[str, list[Utterance]]
    check: dict[str, list[Utterance]]


def read_corpora(corpora: Path, synthetic: Path) -> Corpora:
    train, check = {}, {}
    for name in (*SPEECH, "noise"):
        train[name] = read_corpus(corpora / name / "train.jsonl")
        if name in KEPT_OUT:
            train[name], check[name] = hold_out(train[name], KEPT_OUT[name])
    train["an4"] = [_with_letter_a(utterance) for utterance in train["an4"]]
    train["crowd"], check["crowd"] = _crowd(corpora / "crowd" / "train.jsonl")
    train["untranscribed"] = read_corpus(corpora / "crowd" / "untranscribed.jsonl", needs="audio")
    train["synthetic"] = read_corpus(synthetic / "train.jsonl")
    check["synthetic"] = read_corpus(synthetic / "check.jsonl")
    return Corpora(train, check)


def is_digits(utterance: Utterance) -> bool:
    return bool(utterance.words) and STRING_WORDS.issuperset(utterance.words)


def lone_digits(words: Iterable[Utterance], shortest_seconds: float) -> list[Utterance]:
    """Those of the words cut from strings that can stand alone. Shorter ones are too slurred."""
    digits = STRING_WORDS - {"double", "triple"}
    return [one for one in words if one.words[0] in digits and one.duration >= shortest_seconds]


def _crowd(manifest: Path) -> tuple[list[Utterance], list[Utterance]]:
    """Without the sentences that have a word which the dictionary lacks."""
    clips = [one for one in read_corpus(manifest) if all(map(stressed_pronunciations, one.words))]
    _, held = hold_out([one for one in clips if one.speaker.startswith("cv")], CROWD_KEPT_OUT)
    speakers = {one.speaker for one in held}
    return [one for one in clips if one.speaker not in speakers], held


def _with_letter_a(utterance: Utterance) -> Utterance:
    """AN4's "a" is the letter, which CMUdict spells "ay"."""
    return replace(
        utterance, words=tuple("ay" if word == "a" else word for word in utterance.words)
    )
