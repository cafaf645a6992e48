"""`brogue adapt` and `brogue enroll`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brogue import audio
from brogue.acoustic.network import Network
from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.cli.output import print_line, print_table
from brogue.errors import BrogueError, some
from brogue.evaluation.report import Table, check_report, write_report
from brogue.model import load_model
from brogue.util.files import check_output
from brogue.util.kinds import Kind
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.adapt import Adaptation

TERMS = {
    "held out": "Speakers whom no method learnt from before it was tested on them. The best of "
    "several methods on so few words is flattered: test it again with brogue evaluate.",
    "words": "Word error rate (WER): substitutions, deletions and insertions for each word said.",
    "strings": "Clips with any word wrong. Nothing is refused.",
    "MAP": "Maximum a posteriori adaptation, in which the old model counts as tau frames.",
    "MLLR": "Maximum likelihood linear regression: one transform for each class of sounds.",
    "PDTS": "Polyphone decision tree specialization, with new pronunciations.",
}


def adapt(
    manifests: options.Corpora,
    out: options.OutModel,
    model: options.ModelName = "default",
    method: Annotated[
        str, typer.Option(metavar="auto|map|pdts|mllr", help="`auto` tries all.")
    ] = "auto",
    grammar: Annotated[
        list[str] | None,
        typer.Option(
            help="To count held-out errors with.", show_default="digits, or the words said"
        ),
    ] = None,
    lm: options.NGram = None,
    report: options.Report = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Fit a model to your own speakers. It is written only if it does better on held-out ones."""
    from brogue.adapt import adapt
    from brogue.corpus import read_corpus
    from brogue.train.workspace import workspace_for

    original = load_model(model)
    utterances, chosen = read_corpus(*manifests, needs="audio"), _only(grammar)
    inputs = files_read(model, chosen, lm, *manifests, corpus=utterances)
    check_output(out, Kind.MODEL, inputs)
    check_report(report, inputs)
    # A cluster needs a folder that its workers see, and a network one to resume from.
    beside = out if scheduler or isinstance(original.scorer, Network) else None
    with cluster(scheduler), workspace_for(beside) as workspace:
        outcome = adapt(original, utterances, method, grammar=chosen, lm=lm, workspace=workspace)
        print_table(_table(outcome))
        if outcome.model:
            outcome.model.save(out)
    if report:
        facts = {
            "speech": some(manifests, 20),
            "left out": f"{len(outcome.left_out)} of {len(utterances)} clips",
            "model": model,
            "outcome": f"{outcome.best}, in {out}" if outcome.model else "no method helped",
        }
        write_report(report, "Adaptation", [_table(outcome)], facts, TERMS)
    if outcome.model is None:
        raise BrogueError(
            f"adapting did not help, so {out} was not written: keep {model}, or add more speech"
        )
    print_line(f"Wrote {out}: {outcome.model.about['adapted by']}")


def enroll(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Audio of one speaker.")],
    out: options.OutModel,
    model: options.ModelName = "gmm",
    grammar: Annotated[
        list[str] | None, typer.Option(help="One that covers the speech.", show_default="digits")
    ] = None,
    lm: options.NGram = None,
    channel: Annotated[
        int | None, typer.Option(help="The speaker's channel, counted from 1.")
    ] = None,
    sample_rate: Annotated[
        int | None, typer.Option(metavar="HZ", help="As for `brogue recognize`.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="As for `brogue recognize`.")] = None,
) -> None:
    """Fit a Gaussian model to one speaker, with no transcripts (fMLLR)."""
    from brogue.adapt.fmllr import for_speaker

    original = load_model(model)
    check_output(out, Kind.MODEL, files_read(model, _only(grammar), lm, *files))
    (compiled,) = options.recognizer(model, grammar, lm, threshold=0).grammars.values()
    if (graph := compiled.graph) is None:
        raise BrogueError(f"{_only(grammar)} takes only keys: give a --grammar of speech")
    rate = original.front_end.sample_rate
    layout = {"channel": channel, "sample_rate": sample_rate, "encoding": encoding}
    recordings = (audio.load(file, rate, **layout) for file in files)
    for_speaker(original, graph, recordings).save(out)
    print_line(f"Wrote {out}")


def _only(grammars: list[str] | None) -> str | None:
    if grammars and len(grammars) > 1:
        raise BrogueError("adapting takes one --grammar: give the one that covers the speech")
    return grammars[0] if grammars else None


def _table(outcome: Adaptation) -> Table:
    rows = [
        [name, f"{errors.token_error:.1f}", f"{errors.string_error:.1f}"]
        for name, errors in {"before": outcome.before, **outcome.after}.items()
    ]
    speakers = len({utterance.speaker for utterance in outcome.held_out})
    note = (
        f"Pooled over the {outcome.before.tokens} words of {speakers} held-out "
        f"speaker{'s' * (speakers > 1)}."
    )
    return Table(
        "Percent wrong, before adapting and after", ["method", "words", "strings"], rows, note
    )
