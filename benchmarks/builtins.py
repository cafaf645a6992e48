"""How often each builtin gets the value right, and what it costs to build and to run.

python -m benchmarks.builtins CORPORA [--also MANIFEST]... [--model M] [--threshold T] [--errors]
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import sets
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.metrics import Errors, count_errors
from brogue.evaluation.report import Table
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.language.english.dates import MONTHS
from brogue.language.grammar import load_grammar
from brogue.model import Model, load_system

KINDS = ("date", "time", "currency", "number", "alphanumeric", "postcode", "spelling", "boolean")
SIX_SYMBOLS = "alphanumeric?pattern=[A-Z0-9]{6}"
TIMED_CLIPS, ROUNDS = 20, 3


def an4(corpora: Path) -> Iterator[Utterance]:
    """Its dates and spelled words, which have a transcript but no value."""
    dates = load_grammar("date", ENGLISH.lexicon)
    for clip in read_corpus(corpora / "an4/dev.jsonl"):
        if all(len(word) == 1 for word in clip.words):
            yield replace(clip, grammar="spelling", value="".join(clip.words).upper())
        elif clip.words[0] in " ".join(MONTHS).split() and (date := dates.interpret(clip.words)):
            yield replace(clip, grammar="date", value=date.value)


def by_kind(clips: list[Utterance]) -> dict[str, list[Utterance]]:
    groups = defaultdict(list)
    for clip in clips:
        groups[kind_of(str(clip.grammar))].append(clip)
    return {kind: groups[kind] for kind in KINDS if kind in groups}


def accuracy(model: Model, clips: list[Utterance], threshold: float, errors: bool) -> list[str]:
    """A refusal has no letters, so the letter error is of the best guess."""
    names = {str(clip.grammar) for clip in clips}
    recognizers = {name: Recognizer(model, name, threshold=threshold) for name in names}
    right, wrong, symbols = 0, 0, Errors()
    for clip in clips:
        recognizer = recognizers[str(clip.grammar)]
        result = recognizer.recognize(clip.audio)
        guess = result.value
        if guess is None:
            guess = (
                Recognizer(model, recognizer.grammars[None], threshold=0)
                .recognize(clip.audio)
                .value
            )
        right += result.value == clip.value
        wrong += result.value not in (clip.value, None)
        symbols += count_errors(clip.value or "", guess or "")
        if errors and result.value != clip.value:
            print(
                clip.value,
                guess,
                result.reason,
                f"{result.confidence:.2f}",
                result.heard,
                sep=" | ",
            )
    return [sets.share(right, len(clips)), str(wrong), f"{symbols.token_error:.1f}%"]


def answers(corpora: Path, clips: list[Utterance]) -> dict[str, list[Utterance]]:
    """For each grammar, clips that it holds."""
    found = defaultdict(list)
    for group in by_kind(clips).values():
        for clip in group:
            found[str(clip.grammar)].append(clip)
    words = read_corpus(corpora / "speech-commands/dev-words.jsonl")
    found["boolean"] += [clip for clip in words if clip.words[0] in ("yes", "no")]
    found["phone"] = sets.digit_clips(corpora, "phone-numbers")
    return {**found, SIX_SYMBOLS: found["alphanumeric"]}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(model: Model, name: str, clips: list[Utterance]) -> list[str]:
    """Against `digits` on the same clips, taking turns so that both meet the same load."""
    built: list[Recognizer] = []
    build = cpu_seconds(lambda: built.append(Recognizer(model, name)))
    samples = [clip.samples(built[0].sample_rate) for clip in clips[:TIMED_CLIPS]]

    def run(recognizer: Recognizer) -> float:
        return cpu_seconds(lambda: [recognizer.hear([one]) for one in samples])

    pair = built[0], Recognizer(model, "digits")
    own, digits = map(min, zip(*([run(one) for one in pair] for _ in range(ROUNDS)), strict=True))
    return [name, f"{build:.2f} s", f"{digits / own:.2f}"]


def main(
    corpora: Path,
    also: Annotated[
        list[Path] | None, typer.Option(help="A manifest with grammars and values.")
    ] = None,
    model: str = "default",
    threshold: float = 0.5,
    errors: Annotated[bool, typer.Option(help="List the clips that are not right.")] = False,
    timing: bool = True,
) -> None:
    system = load_system(model)
    assert isinstance(system, Model)
    Recognizer(system).warm_up()
    corpus = {
        name: read_corpus(corpora / name / "dev.jsonl")
        for name in ("joined-words", "spelled-names")
    }
    corpus |= {"an4": list(an4(corpora)), **{path.stem: read_corpus(path) for path in also or ()}}
    rows = [
        [name, kind, *accuracy(system, group, threshold, errors)]
        for name, clips in corpus.items()
        for kind, group in by_kind(clips).items()
    ]
    print_table(Table("Values", ["set", "builtin", "right", "wrong", "symbol error"], rows))
    if timing:
        timed = answers(corpora, [clip for clips in corpus.values() for clip in clips])
        rows = [speed(system, name, clips) for name, clips in timed.items()]
        print_table(Table("Cost", ["builtin", "to build", "speed, as a share of digits'"], rows))


if __name__ == "__main__":
    typer.run(main)
