"""`brogue adapt` and `brogue enroll`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brogue import audio
from brogue.acoustic.network import Network
from brogue.cli import options
from brogue.cli.output import print_line, print_table
from brogue.errors import BrogueError
from brogue.evaluation.report import Table
from brogue.model import BUNDLED, load_model
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.adapt import Adaptation


def adapt(
    manifests: options.Corpora,
    out: options.OutModel,
    model: options.ModelName = "default",
    method: Annotated[
        str, typer.Option(metavar="auto|map|pdts|mllr", help="`auto` tries all.")
    ] = "auto",
    grammar: Annotated[
        str | None,
        typer.Option(help="The grammar to judge by.", show_default="digits, or the words said"),
    ] = None,
    lm: options.NGram = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Fit a model to your own speakers. It is written only if it does better on held-out ones."""
    from brogue.adapt import adapt
    from brogue.corpus import read_corpus
    from brogue.train.workspace import workspace_for

    original = load_model(model)
    _check_output(out, model, *manifests)
    utterances = read_corpus(*manifests)
    # A cluster needs a folder that its workers see, and a network one to resume from.
    beside = out if scheduler or isinstance(original.scorer, Network) else None
    with cluster(scheduler), workspace_for(beside) as workspace:
        outcome = adapt(original, utterances, method, grammar=grammar, lm=lm, workspace=workspace)
        print_table(_table(outcome))
        if outcome.model:
            outcome.model.save(out)
    if outcome.model is None:
        raise BrogueError(
            f"adapting did not help, so {out} was not written: keep {model}, or add more speech"
        )
    print_line(f"Wrote {out}: {outcome.model.about['adapted by']}")


def enroll(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Audio of one speaker.")],
    out: options.OutModel,
    model: options.ModelName = "gmm",
    grammar: options.GrammarName = None,
    lm: options.NGram = None,
) -> None:
    """Fit a Gaussian model to one speaker, with no transcripts (fMLLR)."""
    from brogue.adapt.fmllr import for_speaker

    original = load_model(model)
    _check_output(out, model, *files)
    graph = options.recognizer(model, grammar, lm, threshold=0).engine.decoders[0].graph
    recordings = (audio.load(file, original.front_end.sample_rate) for file in files)
    for_speaker(original, graph, recordings).save(out)
    print_line(f"Wrote {out}")


def _check_output(out: Path, model: str, *inputs: Path) -> None:
    if out.is_dir():
        raise BrogueError(f"{out} is a folder: give --out a file name")
    for path in (BUNDLED.get(model, Path(model)), *inputs):
        if out.exists() and path.exists() and out.samefile(path):
            raise BrogueError(f"{out} is an input, and inputs never change: give another --out")


def _table(outcome: Adaptation) -> Table:
    rows = [
        [name, f"{errors.token_error:.1f}", f"{errors.string_error:.1f}"]
        for name, errors in {"before": outcome.before, **outcome.after}.items()
    ]
    speakers = len({utterance.speaker for utterance in outcome.held_out})
    held = f"{outcome.before.tokens} held-out words of {speakers} speaker{'s' * (speakers > 1)}"
    return Table("Percent wrong", [held, "words", "strings"], rows)
