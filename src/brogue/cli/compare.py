"""`brogue compare`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.cli.output import print_json, print_table
from brogue.cli.train_digits import Epochs
from brogue.errors import some
from brogue.evaluation.report import check_report
from brogue.util.files import check_output
from brogue.util.kinds import Kind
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
        list[Path], Argument(metavar="TRAIN", help="Manifests with an `accent` in every row.")
    ],
    test: Annotated[list[Path], Option(metavar="MANIFEST", help="The same, to test on.")],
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
    from brogue.studies.accents.systems import by_accent, system_paths
    from brogue.train.digits import Settings
    from brogue.train.workspace import workspace_for

    corpora, settings = (read_corpus(*train), read_corpus(*test)), Settings(epochs=epochs)
    inputs = files_read(*train, *test, corpus=[*corpora[0], *corpora[1]])
    check_report(report, inputs)
    for path in system_paths(by_accent(corpora[0]), out).values() if out else ():
        check_output(path, Kind.MODEL, inputs)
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
        facts = {
            "training": some(train, 20),
            "test": some(test, 20),
            "models": f"whole words at {sample_rate} Hz, with --epochs {epochs}"
            + f", in {out}" * bool(out),
        }
        presentation.write_comparison(report, summary, facts)
