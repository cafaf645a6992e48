"""How well `brogue align` places words, what it refuses, and what a long recording costs.

python -m benchmarks.alignment CORPORA POLYPHONE_MODEL [--clips 40] [--minutes 30]

No corpus here has times marked by hand, so the polyphone model's times are the reference.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
import typer

from benchmarks.inputs import Inputs
from benchmarks.measuring import at_command_line
from brogue.align import Aligned, align_corpus
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.report import Table
from brogue.model import Model, load_model

RATE = 16000
SENTENCES = ("librispeech/dev", "speechocean/dev", "common-voice/dev")
DIGITS = ("an4/dev-digits", "ivr-india/dev-digits")
NEAR = 0.05  # seconds


def with_wrong_words(clips: Sequence[Utterance]) -> list[Utterance]:
    """Each clip with the transcript of the next shorter one, so that length gives nothing away."""
    ordered = sorted(clips, key=lambda clip: len(clip.words))
    pairs = zip(ordered[1:], ordered, strict=False)
    return [replace(clip, words=other.words) for clip, other in pairs if other.words != clip.words]


def aligned(model: Model, clips: Sequence[Utterance], force: bool = False) -> dict[str, Aligned]:
    outcomes = align_corpus(model, clips, force=force)
    return {one.utterance.id: one for one in outcomes if isinstance(one, Aligned)}


def agreement(times: np.ndarray, reference: np.ndarray) -> str:
    gaps = abs(times - reference)
    return f"{1000 * np.median(gaps):.0f} ms, {100 * np.mean(gaps <= NEAR + 1e-6):.0f}%"


def word_times(outcomes: Sequence[Aligned]) -> np.ndarray:
    return np.array([word[:2] for outcome in outcomes for word in outcome.words])


def short_recordings(inputs: Inputs, polyphones: str, count: int) -> Table:
    rows = []
    for corpus in (*SENTENCES, *DIGITS):
        clips = read_corpus(inputs.corpora / f"{corpus}.jsonl")
        clips = clips[:: max(1, len(clips) // count)][:count]
        wrong = with_wrong_words(clips)
        reference = aligned(load_model(polyphones), clips, force=True)
        for name in (polyphones, "default", *(["gmm"] if corpus in DIGITS else [])):
            model = load_model(name)
            found = aligned(model, clips)
            both = [key for key in found if key in reference]
            times = (word_times([side[key] for key in both]) for side in (found, reference))
            rows.append(
                [
                    f"{corpus}, {Path(name).name}",
                    f"{len(clips) - len(found)} of {len(clips)}",
                    f"{len(wrong) - len(aligned(model, wrong))} of {len(wrong)}",
                    agreement(*times) if both and name != polyphones else "",
                ]
            )
    columns = ["", "right ones refused", "wrong ones refused", f"median gap, within {NEAR} s"]
    return Table("Transcripts, and word edges against the polyphone model's", columns, rows)


def long_recording(inputs: Inputs, polyphones: str, minutes: float) -> Table:
    """Clips joined end to end, against the same clips aligned one by one."""
    clips = read_corpus(inputs.corpora / "librispeech/dev.jsonl")
    count = round(len(clips) * 60 * minutes / sum(clip.duration for clip in clips))
    order = list(islice(cycle(clips), count))
    samples = {clip.id: clip.samples(RATE) for clip in clips[:count]}
    pieces = [samples[clip.id] for clip in order]
    starts = np.cumsum([0, *map(len, pieces)]) / RATE
    soundfile.write(audio := inputs.scratch / "long.wav", np.concatenate(pieces), RATE)
    words = tuple(word for clip in order for word in clip.words)
    manifest = inputs.manifest([Utterance("long", audio, words, starts[-1], "all")])

    rows = []
    for name in (polyphones, "default"):
        out = inputs.new_path()
        cost = at_command_line("align", manifest, "--model", name, "--out", out)
        times = np.loadtxt(out / "words.ctm", usecols=(2, 3)).cumsum(axis=1)
        apart = aligned(load_model(name), clips[:count], force=True)
        pairs = zip(order, starts, strict=False)
        reference = np.concatenate([word_times([apart[clip.id]]) + start for clip, start in pairs])
        costs = [f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:.0f}"]
        rows.append([Path(name).name, *costs, agreement(times, reference)])
    columns = ["", "CPU s", "MB", f"median gap, within {NEAR} s"]
    return Table(f"One recording of {starts[-1] / 60:.0f} minutes", columns, rows)


def main(corpora: Path, polyphone_model: str, clips: int = 40, minutes: float = 30) -> None:
    with tempfile.TemporaryDirectory(prefix="brogue-benchmark-") as scratch:
        inputs = Inputs(corpora.resolve(), Path(scratch))
        if clips:
            print_table(short_recordings(inputs, polyphone_model, clips))
        if minutes:
            print_table(long_recording(inputs, polyphone_model, minutes))


if __name__ == "__main__":
    typer.run(main)
