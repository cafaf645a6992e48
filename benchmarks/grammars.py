"""What grammars cost to build and to run, and whether damaged ones can crash the parsers.

python -m benchmarks.grammars build
python -m benchmarks.grammars names CORPORA [--count 100000]
python -m benchmarks.grammars orders CORPORA [--threshold 0.5]
python -m benchmarks.grammars fuzz [--count 5000] [--seed 0]
"""

import logging
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import typer

from benchmarks.inputs import Inputs
from brogue import BrogueError, Recognizer, compile_grammar
from brogue.corpus import read_corpus
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from brogue.model import load_system
from tests.fixtures.mutations import NEIGHBOURS, SEEDS, mutated

PARAMETERS = {"postcode": "?country=gb"}
CLIPS = 30

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def build() -> None:
    """The CPU time to compile each builtin, once the model is open."""
    model = load_system("default")
    compile_grammar(["warm up"], model)
    for name in ENGLISH.builtins:
        if name != "words":
            start = time.process_time()
            compile_grammar(name + PARAMETERS.get(name, ""), model)
            print(f"{name}: {time.process_time() - start:.2f} s")


@app.command()
def names(corpora: Path, count: int = 100_000) -> None:
    """A list of names, each two random words of the dictionary, with an empty graph cache."""
    model = load_system("default")
    compile_grammar(["warm up"], model)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        phrases = Inputs(corpora, Path(scratch)).names(count)
        start = time.process_time()
        recognizer = Recognizer(model, phrases)
        print(f"{count:,} names built in {time.process_time() - start:.1f} CPU s")
    clips = read_corpus(corpora / "speechocean" / "dev.jsonl")[:CLIPS]
    audio = [clip.samples(recognizer.sample_rate) for clip in clips]
    recognizer.recognize(audio[0], recognizer.sample_rate)
    start = time.process_time()
    for samples in audio:
        recognizer.recognize(samples, recognizer.sample_rate)
    seconds = sum(map(len, audio)) / recognizer.sample_rate
    print(f"{seconds / (time.process_time() - start):.0f} times real time, on other sentences")


@app.command()
def orders(corpora: Path, threshold: float = 0.5) -> None:
    """How many coffee orders have every slot right."""
    folder = corpora / "coffee-orders"
    recognizer = Recognizer(grammar=folder / "orders.abnf", threshold=threshold)
    outcomes: Counter[str] = Counter()
    for clip in read_corpus(folder / "dev.jsonl", needs="answer"):
        result = recognizer.recognize(clip.audio)
        is_right = result.slots == clip.slots
        outcomes["right" if is_right else result.reason or "wrong"] += 1
        if not is_right:
            print(clip.id, result.reason or "wrong", repr(result.heard), clip.slots)
    print(f"{outcomes['right'] / outcomes.total():.1%} right: {dict(outcomes)}")


@app.command()
def fuzz(count: int = 5000, seed: int = 0) -> None:
    """Load and use damaged grammars. Any error but a BrogueError ends the run."""
    logging.getLogger("brogue").setLevel(logging.ERROR)
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in NEIGHBOURS.items():
            Path(folder, name).write_text(text)
        for name, text in SEEDS.items():
            refused, slowest = 0, 0.0
            for _ in range(count):
                (path := Path(folder, "fuzzed")).write_bytes(content := mutated(text, chance))
                start = time.process_time()
                try:
                    grammar = load_grammar(path, ENGLISH.lexicon)
                    assert grammar.automaton.vocabulary
                    grammar.sample(2)
                except BrogueError:
                    refused += 1
                except Exception as error:
                    error.add_note(repr(content))
                    raise
                slowest = max(slowest, time.process_time() - start)
            print(f"{name}: {count} tried, {refused} refused, the slowest in {slowest:.2f} CPU s")


if __name__ == "__main__":
    app()
