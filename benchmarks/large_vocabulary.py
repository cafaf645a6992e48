"""The polyphone recognizer against Kaldi's recorded figures, part by part, and at scale.

python -m benchmarks.large_vocabulary kaldi CORPORA --out MODEL [--mfcc compute-mfcc-feats]
python -m benchmarks.large_vocabulary parts CORPORA --work DIR [--an4]
python -m benchmarks.large_vocabulary scale CORPORA --model MODEL
"""

import os
import resource
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
import typer
from typer import Option

from benchmarks.inputs import Inputs
from benchmarks.measuring import Cost, Work, at_command_line, in_python
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation import metrics
from brogue.evaluation.enrolling import with_enrolment
from brogue.evaluation.report import Table
from brogue.evaluation.trials import Evaluation, evaluate
from brogue.language.kneser_ney import estimate_ngram
from brogue.language.ngram import read_arpa
from brogue.model import Model, load_model
from brogue.train.phones import Settings, train_phones
from brogue.train.workspace import Workspace

RATE = 16000
TRIGRAM = "language/trigram.arpa.gz"
TEST_SETS = ("librispeech", "speechocean")
# CPU seconds of Kaldi 5.5's mini_librispeech recipe up to LDA+MLLT, and of its front end alone.
KALDI_TRAINING, KALDI_GRAPH, KALDI_YARDSTICK = 533, 79, 19
KALDI_TIMES_REAL_TIME = 12  # without lattices
PARTS = {
    "default": Settings(),
    "triphones": Settings(polyphones=False),
    "no VTLN": Settings(vtln=False),
    "no LDA or MLLT": Settings(lda=False, mllt=False),
    "no smoothing": Settings(smoothing=False),
}

app = typer.Typer(help=__doc__, pretty_exceptions_enable=False)


@app.command()
def kaldi(
    corpora: Path,
    out: Annotated[Path, Option(help="Where to leave the LibriSpeech model.")],
    mfcc: Annotated[
        Path | None, Option(help="Kaldi's compute-mfcc-feats, to scale its times to this machine.")
    ] = None,
) -> None:
    """Train with the defaults, build the graph and decode, from WAV files as Kaldi did."""
    with _inputs(corpora) as inputs:
        speech = inputs.as_wav(read_corpus(corpora / "librispeech/train.jsonl"))
        yardstick = _yardstick(mfcc, speech, inputs) if mfcc else KALDI_YARDSTICK
        slowness = yardstick / KALDI_YARDSTICK
        training = at_command_line("train", "phones", inputs.manifest(speech), "--out", out)
        graph = in_python(partial(_compiling, out, corpora / TRIGRAM), repeat=False)
        recognizer = Recognizer(out, lm=corpora / TRIGRAM)
        native, accented = (read_corpus(corpora / name / "dev.jsonl") for name in TEST_SETS)
        tested = _evaluated(recognizer, native)
        speed, kaldi_speed = tested.summary()["times_real_time"], KALDI_TIMES_REAL_TIME / slowness

        def beside_kaldi(cost: Cost, seconds: float) -> list[str]:
            seconds *= slowness
            return [str(cost), f"{seconds:.0f} CPU s", f"{seconds / cost.cpu_seconds:.1f}×"]

        rows = [
            ["word error, LibriSpeech", _word_error(tested), "40.8", ""],
            ["  enrolled", _word_error(_enrolled(recognizer, native)), "", ""],
            ["word error, speechocean", _word_error(_evaluated(recognizer, accented)), "80.7", ""],
            ["  enrolled", _word_error(_enrolled(recognizer, accented)), "", ""],
            ["word error, AN4", _word_error(_on_an4(inputs)), "10.5, published", ""],
            ["training", *beside_kaldi(training, KALDI_TRAINING)],
            ["trigram graph", *beside_kaldi(graph, KALDI_GRAPH)],
            ["× real time", f"{speed:.0f}", f"{kaldi_speed:.1f}", f"{speed / kaldi_speed:.1f}×"],
        ]
    title = f"Kaldi's times scaled by {slowness:.2f}" if mfcc else "Kaldi's times as recorded"
    print_table(Table(title, ["", "Brogue", "Kaldi", "speed"], rows))


@app.command()
def parts(
    corpora: Path,
    work: Annotated[Path, Option(help="A folder for the steps that the models share.")],
    an4: Annotated[bool, Option("--an4", help="On AN4, not LibriSpeech.")] = False,
) -> None:
    """Word error with each part left out, and the chance of such a gap from the default."""
    folder = corpora / ("an4" if an4 else "librispeech")
    speech, rows, default = read_corpus(folder / "train.jsonl"), [], None
    lm = _unigram(speech, work / "an4.arpa") if an4 else corpora / TRIGRAM
    for name, settings in PARTS.items():
        model = train_phones(
            speech, Workspace(work.absolute()), settings=replace(settings, sat=False)
        )
        tested = _tested(model, lm, folder / "dev.jsonl")
        errors = [trial.words for trial in tested.trials]
        chance = f"{metrics.paired_p_value(default, errors):.3f}" if default else ""
        default = default or errors
        size = f"{model.tree.state_count} / {len(model.mixtures.weights)}"
        speed = f"{tested.summary()['times_real_time']:.0f}"
        rows.append([name, size, _word_error(tested), chance, speed])
        typer.echo(rows[-1], err=True)
    columns = ["", "states / Gaussians", "word error", "p", "× real time"]
    print_table(Table("What each part buys", columns, rows))


@app.command()
def scale(corpora: Path, model: Annotated[Path, Option(help="As `kaldi` leaves it.")]) -> None:
    """Time and memory for long recordings and long phrase lists."""
    rows = []
    with _inputs(corpora) as inputs:
        clips = read_corpus(corpora / "librispeech/dev.jsonl")
        recognize = partial(at_command_line, "recognize", "--model", model, "--threshold", 0)
        speech = np.concatenate([clip.samples(RATE) for clip in clips])
        recognize(clips[0].audio, "--lm", corpora / TRIGRAM)  # leaves the graph in the cache
        for minutes in (6, 60):
            path = inputs.scratch / "long.wav"
            soundfile.write(path, np.resize(speech, 60 * minutes * RATE), RATE)
            cost = recognize(path, "--lm", corpora / TRIGRAM)
            rows.append([f"{minutes} minutes with the trigram", str(cost)])
        for count in (5000, 50_000):
            cost = recognize(inputs.short_files(1)[0], "--grammar", inputs.names(count))
            rows.append([f"one clip with {count:,} names", str(cost)])
    print_table(Table("Commands, from start to exit", ["", "cost"], rows))


@contextmanager
def _inputs(corpora: Path) -> Iterator[Inputs]:
    with tempfile.TemporaryDirectory(prefix="brogue-benchmark-") as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch  # no graph is compiled yet
        yield Inputs(corpora.resolve(), Path(scratch))


def _yardstick(program: Path, clips: Sequence[Utterance], inputs: Inputs) -> float:
    """The CPU seconds that Kaldi's front end takes over the clips."""
    listing = inputs.new_path()
    listing.write_text("".join(f"{clip.audio.stem} {clip.audio}\n" for clip in clips))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [program, "--use-energy=false", f"scp:{listing}", f"ark:{os.devnull}"]
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _compiling(model_path: Path, lm: Path) -> Work:
    model = load_model(model_path)
    return lambda: model.compile(read_arpa(lm).automaton(model.lexicon))


def _on_an4(inputs: Inputs) -> Evaluation:
    speech = read_corpus(inputs.corpora / "an4/train.jsonl")
    model = train_phones(speech, Workspace(inputs.new_path()))
    return _tested(model, _unigram(speech, inputs.new_path()), inputs.corpora / "an4/dev.jsonl")


def _unigram(speech: Sequence[Utterance], path: Path) -> Path:
    """Kaldi's published figures for AN4 use one."""
    estimate_ngram([clip.words for clip in speech], order=1).write(path)
    return path


def _tested(model: Model, lm: Path, manifest: Path) -> Evaluation:
    return _evaluated(Recognizer(model, lm=lm), read_corpus(manifest))


def _evaluated(recognizer: Recognizer, clips: Sequence[Utterance]) -> Evaluation:
    return evaluate(clips, lambda _: recognizer)


def _enrolled(recognizer: Recognizer, clips: Sequence[Utterance]) -> Evaluation:
    """Each speaker after fMLLR on the same clips, without their transcripts, as Kaldi does it."""
    return evaluate(clips, with_enrolment(lambda _: recognizer, clips))


def _word_error(tested: Evaluation) -> str:
    summary = tested.summary()
    return "{:.1f} ({:.1f}–{:.1f})".format(summary["word_error"], *summary["word_error_interval"])


if __name__ == "__main__":
    app()
