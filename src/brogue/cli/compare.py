"""`brogue compare`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from brogue.cli import options
from brogue.cli.output import print_json, print_table
from brogue.cli.train_digits import Epochs
from brogue.util.parallel import cluster


class CompareCommand(TyperCommand):
    """Reads `--test A B` as two tests. Left alone, the parser would train on B."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        testing = False
        for word in args:
            if word.startswith("-"):
                testing = word.partition("=")[0] == "--test"
            elif testing and spelled[-1] != "--test":
                spelled.append("--test")
            spelled.append(word)
        return super().parse_args(ctx, spelled)


def compare(
    train: Annotated[
        list[Path], Argument(metavar="TRAIN...", help="Manifests with an `accent` in every row.")
    ],
    test: Annotated[list[Path], Option(metavar="MANIFEST...", help="The same, to test on.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Save each system here. A stopped run then resumes."),
    ] = None,
    sample_rate: Annotated[int, Option(metavar="HZ", help="To listen at.")] = 8000,
    epochs: Epochs = 6,
    as_json: options.AsJson = False,
    report: options.Report = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model for each accent and four ways to hear them all, and test them side by side."""
    from brogue.corpus import read_corpus
    from brogue.studies.accents import comparison, presentation
    from brogue.studies.accents.summary import summarize
    from brogue.train.digits import Settings
    from brogue.train.workspace import workspace_for

    corpora, settings = (read_corpus(*train), read_corpus(*test)), Settings(epochs=epochs)
    with cluster(scheduler), workspace_for(out and out / "systems") as workspace:
        compared = comparison.compare(
            *corpora, workspace, settings=settings, sample_rate=sample_rate, models=out
        )
    summary = summarize(compared)
    if as_json:
        print_json(summary)
    else:
        for table in presentation.tables(summary):
            print_table(table)
    if report:
        presentation.write_comparison(report, summary)
