"""`brogue contexts`"""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brogue.cli import options
from brogue.cli.inputs import files_read
from brogue.cli.output import print_json, print_table
from brogue.errors import BrogueError, some
from brogue.evaluation.report import Plot, Table, check_report, write_report
from brogue.model import Model, load_model
from brogue.util.parallel import cluster

if TYPE_CHECKING:
    from brogue.corpus import Utterance
    from brogue.studies.polyphones.coverage import Coverage, Usage
    from brogue.train.workspace import Workspace

TERMS = {
    "polyphone": "A phone with up to two neighbours on each side.",
    "pronounced": "As the dictionary has each word, or as spoken: in the variant that fits best.",
    "phones, polyphones": "How many phones were said, and in how many distinct polyphones.",
    "coverage": "The percentage of those distinct polyphones that training also had. It falls as "
    "a corpus grows, so compare corpora of like size.",
    "running": "The same, counting a polyphone each time that it is said.",
    "likeness": "The cosine between the corpus's counts of polyphones and training's.",
    "context tree": "The questions that tie polyphones to states. -1 asks about the phone before, "
    "and +1 about the phone after.",
}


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
    from brogue.corpus import read_corpus
    from brogue.studies.polyphones.coverage import Coverage, training_usage
    from brogue.studies.polyphones.pictures import coverage_plot, usage_plot
    from brogue.train.workspace import workspace_for

    if (tree and not report) or (adapted and not tree):
        raise BrogueError("to draw trees, give both --tree PHONE:STATE and --report FILE.html")
    native = load_model(model)
    training = training_usage(native)
    corpora = {str(manifest): read_corpus(manifest) for manifest in manifests}
    rows = chain.from_iterable(corpora.values())
    check_report(report, files_read(model, adapted, *manifests, corpus=rows))
    trees = [_tree(native, adapted, name) for name in tree or ()]
    # A cluster needs a folder that its workers see.
    with cluster(scheduler), workspace_for(Path("brogue-contexts") if scheduler else None) as space:
        usages = {name: _usages(native, corpus, space) for name, corpus in corpora.items()}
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
        spoken = [(name, ways["spoken"]) for name, ways in usages.items()]
        plots = [coverage_plot(sets), usage_plot([*spoken, ("the model's training", training)])]
        facts = {"speech": some(manifests, 20), "model": model}
        facts |= {"adapted model": str(adapted)} if adapted else {}
        write_report(report, "Polyphone coverage", [_table(sets), *plots, *trees], facts, TERMS)


def _usages(model: Model, corpus: list[Utterance], workspace: Workspace) -> dict[str, Usage]:
    from brogue.studies.polyphones.coverage import listed_and_spoken
    from brogue.train.checks import with_known_words
    from brogue.train.estimate.shard import prepare

    utterances = with_known_words(model.lexicon, corpus)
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
    note = "Each row pools all the speakers of its corpus."
    return Table("Percent of polyphones that training also had", columns, rows, note, 2)
