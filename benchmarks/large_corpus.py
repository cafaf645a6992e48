"""The time and peak memory of training on a large corpus, made by repeating a small one.

python -m benchmarks.large_corpus CORPORA [digits] [phones] [neural] [--hours 100]
"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.inputs import Inputs, repeated
from benchmarks.measuring import at_command_line
from brogue.corpus import Utterance, read_corpus
from recipes.corpora import is_digits

# More epochs or steps repeat the same work in the same memory.
OPTIONS = {"digits": ("--epochs", 1), "phones": (), "neural": ("--steps", 200)}


def speech_for(trainer: str, corpora: Path) -> list[Utterance]:
    if trainer != "digits":
        return read_corpus(corpora / "librispeech/train.jsonl")
    manifests = (corpora / name / "train.jsonl" for name in ("an4", "speechocean"))
    return list(filter(is_digits, read_corpus(*manifests)))


def main(
    corpora: Path,
    trainers: Annotated[list[str] | None, typer.Argument(show_default="all")] = None,
    hours: float = 100,
) -> None:
    for trainer in trainers or OPTIONS:
        with tempfile.TemporaryDirectory(prefix="brogue-benchmark-") as scratch:
            inputs = Inputs(corpora.resolve(), Path(scratch))
            clips = repeated(inputs.as_wav(speech_for(trainer, corpora)), 3600 * hours)
            command = ["train", trainer, *OPTIONS[trainer]]
            cost = at_command_line(*command, inputs.manifest(clips), "--out", inputs.new_path())
            print(*command, f"on {hours:g} hours in {len(clips):,} clips: {cost}", flush=True)


if __name__ == "__main__":
    typer.run(main)
