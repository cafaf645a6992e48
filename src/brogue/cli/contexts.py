"""`brogue contexts`"""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brogue.cli import options
from brogue.cli.output import print_json, print_table
from brogue.errors import BrogueError
from brogue.evaluation.report import Plot, Table, write_report
from brogue.model import Model, load_model
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.studies.polyphones.coverage import Coverage, Usage
    from brogue.train.workspace import Workspace


def contexts(
    manifests: options.Corpora,
    model: Annotated[str, typer.Option(help="A model from `brogue train phones`.")],
    as_json: options.AsJson = False,
    report: options.Report = None,
    tree: Annotated[
        list[str] | None,
        typer.Option(metavar="PHONE:STATE", help="Draw this tree in the report, such as OW:2."),
    ] = None,
    adapted: Annotated[
        Path | None, typer.Option(help="An adapted model, whose trees are drawn beside them.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Compare each corpus's polyphones with those that the model was trained on."""
    from brogue.studies.polyphones.coverage import Coverage, training_usage
    from brogue.studies.polyphones.pictures import coverage_plot, usage_plot
    from brogue.train.workspace import workspace_for

    if (tree and not report) or (adapted and not tree):
        raise BrogueError("to draw trees, give both --tree PHONE:STATE and --report FILE.html")
    native = load_model(model)
    training = training_usage(native)
    trees = [_tree(native, adapted, name) for name in tree or ()]
    # A cluster needs a folder that its workers see.
    with cluster(scheduler), workspace_for(Path("brogue-contexts") if scheduler else None) as space:
        usages = {str(manifest): _usages(native, manifest, space) for manifest in manifests}
    sets = {
        name: {way: Coverage.of(usage, training) for way, usage in ways.items()}
        for name, ways in usages.items()
    }
    if as_json:
        print_json(
            {name: {way: asdict(one) for way, one in ways.items()} for name, ways in sets.items()}
        )
    else:
        print_table(_table(sets))
    if report:
        spoken = {name: ways["spoken"] for name, ways in usages.items()} | {"training": training}
        parts: list[Table | Plot] = [_table(sets), coverage_plot(sets), usage_plot(spoken), *trees]
        write_report(report, f"Polyphones against the model {Path(model).name}", parts)


def _usages(model: Model, manifest: Path, workspace: Workspace) -> dict[str, Usage]:
    from brogue.corpus import read_corpus
    from brogue.studies.polyphones.coverage import listed_and_spoken
    from brogue.train.checks import with_known_words
    from brogue.train.estimate.shard import prepare

    utterances = with_known_words(model.lexicon, read_corpus(manifest))
    usages = listed_and_spoken(model, prepare(utterances, model.front_end, workspace))
    return dict(zip(("dictionary", "spoken"), usages, strict=True))


def _tree(model: Model, adapted: Path | None, name: str) -> Plot:
    from brogue.studies.polyphones.pictures import tree_plot

    phone, _, state = name.rpartition(":")
    if not (phone and state.isdecimal()):
        raise BrogueError(f"--tree takes a phone and a state, such as OW:2, not {name}")
    return tree_plot(model.tree, load_model(adapted).tree if adapted else None, phone, int(state))


def _table(sets: Mapping[str, Mapping[str, Coverage]]) -> Table:
    rows = [
        [
            name,
            way,
            str(one.phones),
            str(one.polyphones),
            f"{one.coverage:.1f}",
            f"{one.running_coverage:.1f}",
            f"{one.likeness:.2f}",
        ]
        for name, ways in sets.items()
        for way, one in ways.items()
    ]
    columns = ["corpus", "pronounced", "phones", "polyphones", "coverage", "running", "likeness"]
    return Table("Percent of polyphones that training also had", columns, rows)
